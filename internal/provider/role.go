package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-metastore/internal/access/hmsgrant"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

func grantClient(clients accessClients) (*hmsgrant.Client, error) { return clients.grants() }

func roleNameOf(o tfvalue.Object) string { return hmsgrant.RoleName(o.Text("name")) }

func newRoleResource() resource.Resource {
	return &accessResource[hmsgrant.Client]{
		noun: "role",
		schema: schema.Schema{
			MarkdownDescription: "A role of SQL-standard authorization, stored in the metastore. Give it members with `metastore_role_member`, " +
				"and privileges with `metastore_grant`.",
			Attributes: map[string]schema.Attribute{
				"id": importIDAttribute("the name"),
				"name": requiredString("The role's name. It is folded to lower case unless it is in backticks. Changing it replaces the role.",
					checked(hmsgrant.CheckNewRole)),
				"force_destroy": setting(false, "Drop the role even if it still has members or privileges, which go with it."),
			},
		},
		client: grantClient,
		naming: []string{"name"},
		id:     func(o tfvalue.Object) string { return hmsgrant.RoleText(roleNameOf(o)) },
		parseID: func(id string) (tfvalue.Values, error) {
			return tfvalue.Values{"name": hmsgrant.RoleText(hmsgrant.RoleName(id)), "force_destroy": false}, hmsgrant.CheckNewRole(id)
		},
		same: func(a, b tfvalue.Object) bool {
			return roleNameOf(a) == roleNameOf(b) && a.Flag("force_destroy") == b.Flag("force_destroy")
		},
		replaced: changedAmong("name"),
		read: func(ctx context.Context, client *hmsgrant.Client, state tfvalue.Object) (tfvalue.Values, error) {
			return nil, client.CheckRole(ctx, roleNameOf(state))
		},
		write: func(ctx context.Context, client *hmsgrant.Client, c accessChange) error {
			if c.state != nil {
				return nil
			}
			return client.CreateRole(ctx, roleNameOf(c.plan))
		},
		remove: func(ctx context.Context, client *hmsgrant.Client, state tfvalue.Object) error {
			err := client.DropRole(ctx, roleNameOf(state), state.Flag("force_destroy"))
			if errors.Is(err, hmsgrant.ErrRoleInUse) {
				return fmt.Errorf("%w. Dropping it would lose them for good. Revoke them, or set force_destroy = true and apply that first", err)
			}
			return err
		},
	}
}

func principalAttributes(whenChanged string) map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"principal": requiredString("The name of a user, role or group. A role's name is folded to lower case unless it is in backticks; "+
			"the others keep their case."+whenChanged, checked(hmsgrant.CheckName)),
		"principal_type": requiredString("`user`, `role` or `group`."+whenChanged, checked(hmsgrant.CheckType)),
	}
}

func principalOf(o tfvalue.Object) meta.Principal {
	return hmsgrant.NewPrincipal(o.Text("principal_type"), o.Text("principal"))
}

func principalValues(p meta.Principal) tfvalue.Values {
	return tfvalue.Values{"principal": hmsgrant.PrincipalText(p), "principal_type": p.Type}
}

func roleMemberOf(o tfvalue.Object) meta.RoleMember {
	return meta.RoleMember{Role: hmsgrant.RoleName(o.Text("role")), Principal: principalOf(o), AdminOption: o.Flag("with_admin_option")}
}

func roleMemberValues(m meta.RoleMember) tfvalue.Values {
	return merged(principalValues(m.Principal), tfvalue.Values{"role": hmsgrant.RoleText(m.Role), "with_admin_option": m.AdminOption})
}

func roleMemberAttributes() map[string]schema.Attribute {
	return merged(principalAttributes(" Changing it replaces the membership."), map[string]schema.Attribute{
		"with_admin_option": setting(false, "Whether the member may grant the role to others."),
	})
}

func newRoleMemberResource() resource.Resource {
	return &accessResource[hmsgrant.Client]{
		noun: "role_member",
		schema: schema.Schema{
			MarkdownDescription: "One member of a role of SQL-standard authorization. The role's other members are left alone.",
			Attributes: merged(roleMemberAttributes(), map[string]schema.Attribute{
				"id":   importIDAttribute("`role/principal_type/principal`"),
				"role": requiredString("The role to grant. Changing it replaces the membership.", checked(hmsgrant.CheckName)),
			}),
		},
		client: grantClient,
		naming: []string{"role", "principal", "principal_type"},
		id:     func(o tfvalue.Object) string { return hmsgrant.MemberID(roleMemberOf(o)) },
		parseID: func(id string) (tfvalue.Values, error) {
			member, err := hmsgrant.ParseMemberID(id)
			return roleMemberValues(member), err
		},
		same:     func(a, b tfvalue.Object) bool { return roleMemberOf(a) == roleMemberOf(b) },
		check:    func(config tfvalue.Object) finding.List { return hmsgrant.CheckMember(roleMemberOf(config)) },
		replaced: changedAmong("role", "principal", "principal_type"),
		read: func(ctx context.Context, client *hmsgrant.Client, state tfvalue.Object) (tfvalue.Values, error) {
			member, err := client.Member(ctx, roleMemberOf(state).Role, principalOf(state))
			return roleMemberValues(member), err
		},
		write: func(ctx context.Context, client *hmsgrant.Client, c accessChange) error {
			if c.state == nil {
				return client.AddMember(ctx, roleMemberOf(c.plan))
			}
			return client.SetAdminOption(ctx, roleMemberOf(c.plan))
		},
		remove: func(ctx context.Context, client *hmsgrant.Client, state tfvalue.Object) error {
			return client.RemoveMember(ctx, roleMemberOf(state))
		},
	}
}
