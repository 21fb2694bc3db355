package hmsgrant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// ErrRoleInUse means that dropping a role would take members or privileges with it.
var ErrRoleInUse = errors.New("the role is in use")

// roleLock serializes all changes to roles, whose memberships depend on each other. Roles belong to no database, and
// the metastore locks any name.
var roleLock = []meta.Name{{Database: "metastore-roles"}}

// Roles lists every role, the built-in ones included.
func (c *Client) Roles(ctx context.Context) ([]string, error) {
	names, err := c.store.RoleNames(ctx)
	return access.Set(names), err
}

// CheckRole fails with policy.ErrNotFound if a role does not exist.
func (c *Client) CheckRole(ctx context.Context, name string) error {
	exists, err := c.hasRole(ctx, name)
	if err == nil && !exists {
		return fmt.Errorf("role %s was %w", name, driver.ErrNotFound)
	}
	return err
}

func (c *Client) hasRole(ctx context.Context, name string) (bool, error) {
	names, err := c.Roles(ctx)
	return slices.Contains(names, name), err
}

// checkRolesExist takes the roles among the principals, and lists the existing ones only if there are any.
func checkRolesExist(list func() ([]string, error), principals ...meta.Principal) error {
	var named []string
	for _, principal := range principals {
		if principal.Type == roleType {
			named = append(named, principal.Name)
		}
	}
	if len(named) == 0 {
		return nil
	}
	existing, err := list()
	if missing := access.Without(access.Set(named), existing); err == nil && len(missing) > 0 {
		return finding.Errorf(finding.CreateFirst.On("role"), "there is no role %s", strings.Join(missing, ", "))
	}
	return err
}

// roleList returns a function that lists the roles when it is first called.
func (c *Client) roleList(ctx context.Context) func() ([]string, error) {
	return sync.OnceValues(func() ([]string, error) { return c.Roles(ctx) })
}

// CreateRole fails with policy.ErrExists if the name is taken.
func (c *Client) CreateRole(ctx context.Context, name string) error {
	return c.catalog.Write(ctx, roleLock, func(w *catalog.Write) error {
		if err := access.CheckFree("role "+name, c.CheckRole(ctx, name)); err != nil {
			return err
		}
		ctx, err := w.Begin(ctx)
		if err != nil {
			return err
		}
		return w.Send(ctx, func() error { return c.store.CreateRole(ctx, name, c.catalog.User()) }, func() (bool, error) { return c.hasRole(ctx, name) })
	})
}

// DropRole succeeds if the role is gone already. Unless forced, it fails with ErrRoleInUse.
func (c *Client) DropRole(ctx context.Context, name string, force bool) error {
	return c.catalog.Write(ctx, roleLock, func(w *catalog.Write) error {
		if exists, err := c.hasRole(ctx, name); err != nil || !exists {
			return err
		}
		if !force {
			if err := c.checkUnused(ctx, name); err != nil {
				return err
			}
		}
		ctx, err := w.Begin(ctx)
		if err != nil {
			return err
		}
		return w.Send(ctx, func() error { return c.store.DropRole(ctx, name) }, func() (bool, error) {
			exists, err := c.hasRole(ctx, name)
			return !exists, err
		})
	})
}

func (c *Client) checkUnused(ctx context.Context, role string) error {
	members, err := c.Members(ctx, role)
	if err != nil {
		return err
	}
	rows, err := c.RowsOf(ctx, meta.Principal{Type: roleType, Name: role})
	if err != nil {
		return err
	}
	var uses []string
	for _, member := range members {
		uses = append(uses, "the member "+member.Principal.String())
	}
	for _, row := range rows {
		uses = append(uses, "privileges on "+row.Object.String())
	}
	const shown = 10
	if uses = access.Set(uses); len(uses) > shown {
		uses = append(uses[:shown], fmt.Sprintf("%d more", len(uses)-shown))
	}
	if len(uses) > 0 {
		return fmt.Errorf("%w: it has %s", ErrRoleInUse, strings.Join(uses, ", "))
	}
	return nil
}

// Members lists a role's direct members. A missing role has none.
func (c *Client) Members(ctx context.Context, role string) ([]meta.RoleMember, error) {
	members, err := c.store.RoleMembers(ctx, role)
	slices.SortFunc(members, func(a, b meta.RoleMember) int { return cmp.Compare(a.Principal.String(), b.Principal.String()) })
	return members, err
}

// Member reads one membership, or fails with policy.ErrNotFound.
func (c *Client) Member(ctx context.Context, role string, principal meta.Principal) (meta.RoleMember, error) {
	members, err := c.store.RoleMembers(ctx, role)
	if err != nil {
		return meta.RoleMember{}, err
	}
	i := slices.IndexFunc(members, func(m meta.RoleMember) bool { return m.Principal == principal })
	if i < 0 {
		return meta.RoleMember{}, fmt.Errorf("the membership of %s in role %s was %w", principal, role, driver.ErrNotFound)
	}
	return members[i], nil
}

// AddMember fails with policy.ErrExists if the principal is a member already.
func (c *Client) AddMember(ctx context.Context, want meta.RoleMember) error {
	return c.changeMember(ctx, want, func(m membership, stored *meta.RoleMember) error {
		if stored != nil {
			return fmt.Errorf("the membership of %s in role %s %w", want.Principal, want.Role, driver.ErrExists)
		}
		if err := checkRolesExist(c.roleList(ctx), meta.Principal{Type: roleType, Name: want.Role}, want.Principal); err != nil {
			return err
		}
		return m.grant(want.AdminOption, c.grantor())
	})
}

// SetAdminOption changes an existing membership. The metastore can take the option away in place, but adding it takes
// a revoke and a grant.
func (c *Client) SetAdminOption(ctx context.Context, want meta.RoleMember) error {
	return c.changeMember(ctx, want, func(m membership, stored *meta.RoleMember) error {
		switch {
		case stored == nil:
			return catalog.Conflict("the membership")
		case stored.AdminOption == want.AdminOption:
			return nil
		case stored.AdminOption:
			return m.revoke(true)
		}
		return catalog.RunSteps(
			catalog.Step{Do: func() error { return m.revoke(false) }, Undo: func() error { return m.grant(false, stored.Grantor) }},
			catalog.Step{Do: func() error { return m.grant(true, c.grantor()) }})
	})
}

// RemoveMember succeeds if the membership is gone already.
func (c *Client) RemoveMember(ctx context.Context, member meta.RoleMember) error {
	return c.changeMember(ctx, member, func(m membership, stored *meta.RoleMember) error {
		if stored == nil {
			return nil
		}
		return m.revoke(false)
	})
}

// membership has the writes to one membership, each of which is read back if its reply is lost.
type membership struct {
	grant  func(adminOption bool, grantor meta.Principal) error
	revoke func(onlyOption bool) error
}

// changeMember gives body the membership as it is stored under the lock, or nil.
func (c *Client) changeMember(ctx context.Context, member meta.RoleMember, body func(membership, *meta.RoleMember) error) error {
	return c.catalog.Write(ctx, roleLock, func(w *catalog.Write) error {
		ctx, err := w.Begin(ctx)
		if err != nil {
			return err
		}
		read := func() (*meta.RoleMember, error) {
			stored, err := c.Member(ctx, member.Role, member.Principal)
			if errors.Is(err, driver.ErrNotFound) {
				return nil, nil
			}
			return &stored, err
		}
		stored, err := read()
		if err != nil {
			return err
		}
		return body(membership{
			grant: func(adminOption bool, grantor meta.Principal) error {
				row := meta.RoleMember{Role: member.Role, Principal: member.Principal, AdminOption: adminOption, Grantor: grantor}
				return w.Send(ctx, func() error { return c.store.GrantRole(ctx, row) }, func() (bool, error) {
					now, err := read()
					return now != nil, err
				})
			},
			revoke: func(onlyOption bool) error {
				return w.Send(ctx, func() error { return c.store.RevokeRole(ctx, member, onlyOption) }, func() (bool, error) {
					now, err := read()
					return now == nil || onlyOption && !now.AdminOption, err
				})
			},
		}, stored)
	})
}
