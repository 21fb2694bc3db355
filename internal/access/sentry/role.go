// Package sentry manages the roles of Apache Sentry, with their groups and privileges.
package sentry

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/model/finding"
)

// The actions that other code refers to.
const (
	All    = "all"
	Select = "select"
	Insert = "insert"
	// Owner follows an object's owner, and cannot be granted or revoked.
	Owner = "owner"
)

// Actions are those that can be granted. Impala on CDH adds refresh.
var Actions = []string{All, Select, Insert, "alter", "create", "drop", "index", "lock", "refresh"}

// DefaultServer is the name under which Hive and Impala usually appear in Sentry.
const DefaultServer = "server1"

// Role is a role with what it holds, and who holds it.
type Role struct {
	Name   string
	Groups []string
	// Users is filled only by Client.Site. Sentry has no cheaper way to list them, and no write touches them.
	Users      []string
	Privileges []Privilege
}

// Object is a server, or a URI, database, table or column of it.
type Object struct {
	Server, URI, Database, Table, Column string
}

// Privilege is one action on one object.
type Privilege struct {
	Object
	Action      string
	GrantOption bool
}

// Scope returns Sentry's word for the kind of object.
func (o Object) Scope() string {
	switch {
	case o.URI != "":
		return "URI"
	case o.Column != "":
		return "COLUMN"
	case o.Table != "":
		return "TABLE"
	case o.Database != "":
		return "DATABASE"
	}
	return "SERVER"
}

func (o Object) String() string {
	name := strings.TrimRight(o.Database+"."+o.Table+"."+o.Column, ".")
	return strings.ToLower(o.Scope()) + " " + cmp.Or(o.URI, name, o.Server)
}

func (p Privilege) String() string {
	text := strings.ToUpper(p.Action) + " on " + p.Object.String()
	if p.GrantOption {
		text += " with grant option"
	}
	return text
}

// Normal returns the privilege as Sentry stores it, with one spelling for all actions.
func (p Privilege) Normal() Privilege {
	p.Object = Object{access.Fold(p.Server), strings.TrimSpace(p.URI), access.Fold(p.Database), access.Fold(p.Table), access.Fold(p.Column)}
	if p.Action = access.Fold(p.Action); p.Action == "*" {
		p.Action = All
	}
	return p
}

func (p Privilege) widened() Privilege {
	p.Action = All
	return p
}

// Canonical returns privileges in normal form and in order, without those that ALL on the same object includes, which
// Sentry drops or skips, and without ownership.
func Canonical(privileges []Privilege) []Privilege {
	held := Holding(privileges)
	var canonical []Privilege
	for p := range held {
		if p.Action == All || p.Action != Owner && !held[p.widened()] {
			canonical = append(canonical, p)
		}
	}
	slices.SortFunc(canonical, func(a, b Privilege) int {
		return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.URI, b.URI), cmp.Compare(a.Database, b.Database),
			cmp.Compare(a.Table, b.Table), cmp.Compare(a.Column, b.Column), cmp.Compare(a.String(), b.String()))
	})
	return canonical
}

// Diff names the fields in which two roles differ by more than spelling.
func (r Role) Diff(other Role) []string {
	var fields []string
	if !slices.Equal(access.Set(r.Groups), access.Set(other.Groups)) {
		fields = append(fields, "groups")
	}
	if !slices.Equal(Canonical(r.Privileges), Canonical(other.Privileges)) {
		fields = append(fields, "privilege")
	}
	return fields
}

// Held is a set of privileges in normal form.
type Held map[Privilege]bool

// Holding returns the set.
func Holding(privileges []Privilege) Held {
	held := Held{}
	for _, p := range privileges {
		held[p.Normal()] = true
	}
	return held
}

// Lacks reports whether neither a privilege in normal form nor ALL on its object is held.
func (h Held) Lacks(p Privilege) bool { return !h[p] && !h[p.widened()] }

// Beyond returns those privileges, in canonical form, that others lack.
func Beyond(privileges, others []Privilege) []Privilege {
	held := Holding(others)
	return slices.DeleteFunc(Canonical(privileges), func(p Privilege) bool { return !held.Lacks(p) })
}

// Check finds what Sentry would store, though no engine could grant or enforce it.
func (p Privilege) Check(problems *finding.List, at finding.Path) {
	p = p.Normal()
	refuse := func(format string, args ...any) { problems.Refuse(at, format, args...) }
	switch {
	case p.Server == "":
		refuse("The server has no name.")
	case p.URI != "" && p.Database+p.Table+p.Column != "":
		refuse("A privilege is on a uri, or on a database, table or column, never both.")
	case p.Table != "" && p.Database == "", p.Column != "" && p.Table == "":
		refuse("A column needs its table, and a table its database.")
	case !slices.Contains(Actions, p.Action):
		refuse("%q is not an action that Sentry can grant. Use one of: %s.", p.Action, strings.Join(Actions, ", "))
	case p.Column != "" && p.Action != Select:
		refuse("Sentry enforces only select on a column, not %q.", p.Action)
	case p.URI != "" && p.Action != All:
		refuse("Sentry enforces only all on a uri, not %q.", p.Action)
	case p.URI != "" && !strings.Contains(p.URI, "://"):
		refuse("The uri %q needs a scheme, as in hdfs://nameservice/path.", p.URI)
	case strings.Contains(p.Server+p.Database+p.Table+p.Column+p.URI, "->"):
		refuse(`A name cannot hold "->", at which Sentry splits a privilege when it checks one.`)
	}
}
