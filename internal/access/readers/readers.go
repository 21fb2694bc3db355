// Package readers says who can read a column under each system of access control. No system knows who is in which group, so
// a reader is a set of principals: whoever is all of them.
package readers

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
)

// The types of principal.
const (
	User  = "user"
	Group = "group"
	Role  = "role"
)

// Target is a column of a table or a view.
type Target struct {
	mask.Place
	// Owner has no name if there is none.
	Owner meta.Principal
	// Location is empty for an object without files.
	Location string
}

// Who is someone who is all of these principals, and nothing else that a rule names. Without any, it is everyone.
type Who []meta.Principal

func (w Who) String() string {
	return cmp.Or(strings.Join(attrs.Convert(w, meta.Principal.String), " who is also in "), "everyone")
}

// Named lists the names of one type.
func (w Who) Named(kind string) (names []string) {
	for _, p := range w {
		if p.Type == kind {
			names = append(names, p.Name)
		}
	}
	return names
}

// UserName is empty for someone whom no rule names.
func (w Who) UserName() string { return strings.Join(w.Named(User), "") }

// With reports false if the principal adds nothing, or is a second user.
func (w Who) With(p meta.Principal) (Who, bool) {
	if slices.Contains(w, p) || p.Type == User && w.UserName() != "" {
		return nil, false
	}
	return slices.SortedFunc(slices.Values(append(slices.Clone(w), p)), comparePrincipals), true
}

func comparePrincipals(a, b meta.Principal) int {
	order := []string{User, Group, Role}
	return cmp.Or(slices.Index(order, a.Type)-slices.Index(order, b.Type), strings.Compare(a.Name, b.Name))
}

// IsWithin reports whether the other is all that w is.
func (w Who) IsWithin(other Who) bool {
	return !slices.ContainsFunc(w, func(p meta.Principal) bool { return !slices.Contains(other, p) })
}

// HasAny reports whether w is one of the principals.
func (w Who) HasAny(principals []meta.Principal) bool {
	return slices.ContainsFunc(principals, func(p meta.Principal) bool { return slices.Contains(w, p) })
}

// Reader is one way to read a column.
type Reader struct {
	// System is that of System.Name, and for Trino's policies also names the catalog.
	System string
	Who    Who
	// Rule says what allows it.
	Rule string
	// Roles leads from the role that the reader is in to the one that the rule names.
	Roles []string
	// Mask is Ranger's type of mask. It is empty if the reader gets the stored values.
	Mask      string
	RowFilter string
	// Unless has the principals that take the access away from a reader who is also one of them, and MaskedFor those
	// that bring a mask.
	Unless, MaskedFor []meta.Principal
	// IsConditional is set where a condition or a schedule may give less than is said here.
	IsConditional bool
}

// Reason words the rule, and the roles that lead to it.
func (r Reader) Reason() string {
	if len(r.Roles) == 0 {
		return "by " + r.Rule
	}
	return "by " + r.Rule + ", as a member of role " + strings.Join(r.Roles, ", which is in ")
}

// System is a system of access control, as it is or as a plan would leave it.
type System interface {
	Name() string
	Readers(context.Context, Target) ([]Reader, error)
}

// memberships has the direct members of each role.
type memberships func(role string) ([]meta.Principal, error)

// member holds a role. Roles leads from the one that it is in to that role.
type member struct {
	meta.Principal
	roles []string
}

// holders lists the principal, and then all who hold it if it is a role, each once and by the shortest way.
func (direct memberships) holders(p meta.Principal) ([]member, error) {
	found, isFound := []member{{Principal: p}}, map[meta.Principal]bool{p: true}
	for i := 0; i < len(found); i++ {
		if found[i].Type != Role {
			continue
		}
		members, err := direct(found[i].Name)
		if err != nil {
			return nil, err
		}
		for _, m := range members {
			if !isFound[m] {
				isFound[m], found = true, append(found, member{m, append([]string{found[i].Name}, found[i].roles...)})
			}
		}
	}
	return found, nil
}
