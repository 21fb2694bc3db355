package ranger

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/catalog/driver"
)

const createRolePrincipals = "createNonExistUserGroup"

// Role is a named set of users, groups and other roles, shared by all services.
type Role struct {
	ID          int64    `json:"id,omitempty"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Users       []Member `json:"users,omitempty"`
	Groups      []Member `json:"groups,omitempty"`
	Roles       []Member `json:"roles,omitempty"`
}

// Member belongs to a role. An Admin may also change who else does.
type Member struct {
	Name  string `json:"name"`
	Admin bool   `json:"isAdmin"`
}

// Members joins ordinary members and admins. A name in both is an admin.
func Members(ordinary, admins []string) []Member {
	return slices.Concat(
		each(access.Without(access.Set(ordinary), admins), func(name string) Member { return Member{Name: name} }),
		each(access.Set(admins), func(name string) Member { return Member{Name: name, Admin: true} }))
}

// SplitMembers is the inverse of Members.
func SplitMembers(members []Member) (ordinary, admins []string) {
	for _, member := range members {
		if member.Admin {
			admins = append(admins, member.Name)
		} else {
			ordinary = append(ordinary, member.Name)
		}
	}
	return access.Set(access.Without(ordinary, admins)), access.Set(admins)
}

// MembersByKind returns the users, groups and roles under those words.
func (r Role) MembersByKind() map[string][]Member {
	return map[string][]Member{"users": r.Users, "groups": r.Groups, "roles": r.Roles}
}

// Diff names the fields in which two roles differ by more than order.
func (r Role) Diff(other Role) []string {
	return diff(roleFields, r, other)
}

var roleFields = []field[Role]{
	{"name", []string{"name"}, func(r Role) any { return r.Name }},
	{"description", []string{"description"}, func(r Role) any { return r.Description }},
	{"users", []string{"users"}, func(r Role) any { return Members(SplitMembers(r.Users)) }},
	{"groups", []string{"groups"}, func(r Role) any { return Members(SplitMembers(r.Groups)) }},
	{"roles", []string{"roles"}, func(r Role) any { return Members(SplitMembers(r.Roles)) }},
}

// Roles lists every role. It needs an administrator, as every call on roles does.
func (c *Client) Roles(ctx context.Context) ([]Role, error) {
	return list(ctx, c, "roles", url.Values{}, func(r Role) int64 { return r.ID })
}

// Role reads one role.
func (c *Client) Role(ctx context.Context, name string) (Role, error) {
	stored, err := c.readRole(ctx, name)
	return stored.value, err
}

// readRole searches, because the call that reads a role by name answers the same for a missing role and a denial.
func (c *Client) readRole(ctx context.Context, name string) (document[Role], error) {
	found, err := list(ctx, c, "roles", url.Values{"roleName": {name}}, func(d document[Role]) int64 { return d.value.ID })
	if err != nil {
		return document[Role]{}, err
	}
	i := slices.IndexFunc(found, func(d document[Role]) bool { return d.value.Name == name })
	if i < 0 {
		return document[Role]{}, fmt.Errorf("role %q was %w", name, driver.ErrNotFound)
	}
	return found[i], nil
}

// CreateRole fails with policy.ErrExists if the name is taken.
func (c *Client) CreateRole(ctx context.Context, want Role) error {
	// Looking first means that a role found after a lost reply was not there before.
	_, err := c.Role(ctx, want.Name)
	if err := access.CheckFree("role "+strconv.Quote(want.Name), err); err != nil {
		return err
	}
	return c.writeRole(ctx, http.MethodPost, "roles", want, want, roleFields)
}

// UpdateRole changes the role that was last seen as prior into want, in one write. The fields named in leave stay as
// they are. Ranger refuses a new name while a policy or role refers to the old one.
func (c *Client) UpdateRole(ctx context.Context, prior, want Role, leave ...string) error {
	stored, err := c.readRole(ctx, prior.Name)
	if err != nil {
		return err
	}
	fields := except(roleFields, leave)
	body, err := stored.patched(fields, prior, want)
	if body == nil {
		return err
	}
	return c.writeRole(ctx, http.MethodPut, rolePath(stored.value.ID), body, want, fields)
}

func (c *Client) writeRole(ctx context.Context, method, path string, body any, want Role, fields []field[Role]) error {
	return c.write(ctx, method, path, c.principalQuery(createRolePrincipals), body, new(Role), func(ctx context.Context) bool {
		found, err := c.Role(ctx, want.Name)
		return err == nil && len(diff(fields, found, want)) == 0
	})
}

// DeleteRole succeeds if the role is gone already. Ranger refuses while a policy, role or zone refers to it.
func (c *Client) DeleteRole(ctx context.Context, name string) error {
	return c.remove(ctx, func(ctx context.Context) (string, error) {
		role, err := c.Role(ctx, name)
		return rolePath(role.ID), err
	})
}

func rolePath(id int64) string {
	return "roles/" + strconv.FormatInt(id, 10)
}
