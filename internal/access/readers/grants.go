package readers

import (
	"context"

	"terraform-provider-metastore/internal/access/hmsgrant"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
)

// GrantsName is the name of the system of Grants.
const GrantsName = "metastore grants"

// Grants is SQL-standard authorization. A grant on a database does not reach its tables.
type Grants struct {
	// Held returns the rights on a column, or on the whole table or view for an empty one.
	Held func(ctx context.Context, object meta.Name, column string) (hmsgrant.Rights, error)
	// Members lists the direct members of a role.
	Members func(ctx context.Context, role string) ([]meta.Principal, error)
}

// grantsOf asks the metastore, once for each place and each role. The result is for one goroutine.
func grantsOf(client *hmsgrant.Client) Grants {
	known := map[string][]meta.Principal{}
	return Grants{
		Held: func(ctx context.Context, object meta.Name, column string) (hmsgrant.Rights, error) {
			return client.HeldAt(ctx, object, []string{column})
		},
		Members: func(ctx context.Context, role string) ([]meta.Principal, error) {
			if _, isKnown := known[role]; !isKnown {
				members, err := client.Members(ctx, role)
				if err != nil {
					return nil, err
				}
				known[role] = attrs.Convert(members, func(m meta.RoleMember) meta.Principal { return m.Principal })
			}
			return known[role], nil
		},
	}
}

// Name is GrantsName.
func (Grants) Name() string { return GrantsName }

// Readers has the owner and the members of the role admin too, since they can grant themselves what they lack.
func (g Grants) Readers(ctx context.Context, t Target) (readers []Reader, _ error) {
	type source struct {
		meta.Principal
		rule string
	}
	var sources []source
	for _, column := range []string{"", t.Column} {
		held, err := g.Held(ctx, t.Table, column)
		if err != nil {
			return nil, err
		}
		for _, right := range held.Sorted() {
			if on := t.Table.String(); right.Privilege == "SELECT" && right.Column == "" {
				sources = append(sources, source{right.Principal, "SELECT on " + on})
			} else if right.Privilege == "SELECT" {
				sources = append(sources, source{right.Principal, "SELECT on " + on + "(" + right.Column + ")"})
			}
		}
	}
	if t.Owner.Name != "" {
		sources = append(sources, source{t.Owner, "the ownership of " + t.Table.String()})
	}
	admin, public := meta.Principal{Type: Role, Name: "admin"}, meta.Principal{Type: Role, Name: "public"}
	direct := memberships(func(role string) ([]meta.Principal, error) {
		if role == public.Name {
			return nil, nil
		}
		return g.Members(ctx, role)
	})
	for _, s := range append(sources, source{admin, "the right of admins to read everything"}) {
		holders, err := direct.holders(s.Principal)
		if err != nil {
			return nil, err
		}
		for _, holder := range holders {
			reader := Reader{System: GrantsName, Who: Who{holder.Principal}, Rule: s.rule, Roles: holder.roles}
			if holder.Principal == public {
				reader.Who = nil
			}
			if holder.Principal != admin {
				readers = append(readers, reader)
			}
		}
	}
	return readers, nil
}
