package catalog

import (
	"context"
	"fmt"

	"terraform-provider-metastore/internal/model/meta"
)

// GrantStore is a Backend that keeps roles and privileges. Its errors do not tell "exists" from "not found" from any
// other refusal, so a caller reads first.
type GrantStore interface {
	Backend

	RoleNames(ctx context.Context) ([]string, error)
	CreateRole(ctx context.Context, name, owner string) error
	// DropRole also removes the role's members and privileges.
	DropRole(ctx context.Context, name string) error
	RoleMembers(ctx context.Context, role string) ([]meta.RoleMember, error)
	GrantRole(ctx context.Context, member meta.RoleMember) error
	RevokeRole(ctx context.Context, member meta.RoleMember, onlyOption bool) error

	// Grants lists the rows on a database, on a table, or on one column of it. A missing object has none.
	Grants(ctx context.Context, object meta.Name, column string) ([]meta.Grant, error)
	// GrantsTo lists a principal's rows on all objects, or everyone's for the zero Principal.
	GrantsTo(ctx context.Context, principal meta.Principal) ([]meta.Grant, error)
	// Grant stores all rows or none. It succeeds and stores nothing if the table is missing.
	Grant(ctx context.Context, grants []meta.Grant) error
	// Revoke removes, for each row, the first stored one with its principal, object and privilege, whoever granted it.
	Revoke(ctx context.Context, grants []meta.Grant, onlyOption bool) error
}

// GrantStore returns the backend's roles and privileges. Write to it only inside Write.
func (c *Client) GrantStore() (GrantStore, error) {
	store, ok := c.backend.(GrantStore)
	if !ok {
		return nil, fmt.Errorf("roles and grants are %w: only a Hive Metastore keeps them", ErrUnsupported)
	}
	return store, nil
}
