package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-metastore/internal/access/ranger"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

func newRangerRoleResource() resource.Resource { return rangerRole() }

func newRangerRoleDataSource() datasource.DataSource {
	return rangerRole().dataSource("Reads a role in Apache Ranger. A missing role is an error.")
}

func newRangerRolesDataSource() datasource.DataSource {
	return accessNamesDataSource("ranger_roles", "Lists the roles in Apache Ranger that match a pattern.", nil,
		rangerClient, func(ctx context.Context, client *ranger.Client, _ tfvalue.Object) ([]string, error) {
			roles, err := client.Roles(ctx)
			return convertAll(roles, func(role ranger.Role) string { return role.Name }), err
		})
}

func rangerRoleOf(o tfvalue.Object) ranger.Role {
	members := func(kind string) []ranger.Member { return ranger.Members(o.Strings(kind), o.Strings("admin_"+kind)) }
	return ranger.Role{Name: o.Text("name"), Description: o.Text("description"), Users: members("users"), Groups: members("groups"), Roles: members("roles")}
}

func rangerRole() *accessResource[ranger.Client] {
	attributes := map[string]schema.Attribute{
		"id":          importIDAttribute("the name"),
		"name":        requiredString("The role's name. Changing it renames the role in place, which Ranger refuses while a policy or role refers to it."),
		"description": rangerDescription(),
	}
	for _, kind := range []string{"users", "groups", "roles"} {
		attributes[kind] = setOrEmpty("The " + kind + " that are ordinary members.")
		attributes["admin_"+kind] = setOrEmpty("The " + kind + " that are members and may also change who else is.")
	}
	return &accessResource[ranger.Client]{
		noun: "ranger_role",
		schema: schema.Schema{
			MarkdownDescription: "A role in Apache Ranger, with all of its members: one that is added elsewhere is drift. It needs the provider's " +
				"`ranger` block, and a user with Ranger's admin role.",
			Attributes: attributes,
		},
		client:    rangerClient,
		naming:    []string{"name"},
		id:        func(o tfvalue.Object) string { return o.Text("name") },
		parseID:   func(id string) (tfvalue.Values, error) { return tfvalue.Values{"name": id}, nil },
		same:      func(a, b tfvalue.Object) bool { return len(rangerRoleOf(a).Diff(rangerRoleOf(b))) == 0 },
		unmanaged: []string{"description"},
		check:     func(config tfvalue.Object) finding.List { return rangerRoleOf(config).Check() },
		read: func(ctx context.Context, client *ranger.Client, state tfvalue.Object) (tfvalue.Values, error) {
			role, err := client.Role(ctx, state.Text("name"))
			values := tfvalue.Values{"description": role.Description}
			for kind, members := range role.MembersByKind() {
				ordinary, admins := ranger.SplitMembers(members)
				values[kind], values["admin_"+kind] = listed(ordinary), listed(admins)
			}
			return values, err
		},
		write: func(ctx context.Context, client *ranger.Client, c accessChange) error {
			if c.state == nil {
				return client.CreateRole(ctx, rangerRoleOf(c.plan))
			}
			return client.UpdateRole(ctx, rangerRoleOf(c.state), rangerRoleOf(c.plan), c.left("description")...)
		},
		remove: func(ctx context.Context, client *ranger.Client, state tfvalue.Object) error {
			return client.DeleteRole(ctx, state.Text("name"))
		},
	}
}
