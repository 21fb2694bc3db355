package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/access/sentry"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

func sentryClient(clients accessClients) (*sentry.Client, error) { return clients.sentry() }

func newSentryRoleResource() resource.Resource { return sentryRole() }

func newSentryRoleDataSource() datasource.DataSource {
	return sentryRole().dataSource("Reads a role in Apache Sentry, with its groups and privileges. A missing role is an error.")
}

func newSentryRolesDataSource() datasource.DataSource {
	return accessNamesDataSource("sentry_roles", "Lists the roles in Apache Sentry that match a pattern.", nil,
		sentryClient, func(ctx context.Context, client *sentry.Client, _ tfvalue.Object) ([]string, error) {
			roles, err := client.Roles(ctx)
			return convertAll(roles, func(role sentry.Role) string { return role.Name }), err
		})
}

func sentryRole() *accessResource[sentry.Client] {
	return &accessResource[sentry.Client]{
		noun: "sentry_role",
		schema: schema.Schema{
			MarkdownDescription: "A role in Apache Sentry, with all of its groups and privileges: one that is added elsewhere is drift. " +
				"It needs the provider's `sentry` block.",
			Attributes: map[string]schema.Attribute{
				"id":     importIDAttribute("the name"),
				"name":   requiredString("The role's name, in any letter case. Changing it replaces the role.", notEmpty),
				"groups": setOrEmpty("The groups that hold the role. Their letter case counts."),
			},
			Blocks: map[string]schema.Block{"privilege": repeatedBlock("Actions on an object, and on everything inside it. With no `uri` and no "+
				"`database`, the object is the whole server. The order of the blocks means nothing.", map[string]schema.Attribute{
				"server":   stringOr(sentry.DefaultServer, "The name under which Hive and Impala appear in Sentry. Defaults to `server1`."),
				"uri":      nameOrNone("A storage location, with its scheme. Its letter case counts."),
				"database": nameOrNone("A database."),
				"table":    nameOrNone("A table or view in the database."),
				"columns":  columnsOrWhole("Columns of the table."),
				"actions": requiredSet("The actions. They are `all`, `select` and `insert` and, where the server has them, `alter`, `create`, `drop`, " +
					"`index`, `lock` and `refresh`. A column takes only `select`, and a URI only `all`."),
				"with_grant_option": setting(false, "Whether the role's holders may grant these actions to other roles."),
			})},
		},
		client:  sentryClient,
		naming:  []string{"name"},
		id:      func(o tfvalue.Object) string { return access.Fold(o.Text("name")) },
		parseID: func(id string) (tfvalue.Values, error) { return tfvalue.Values{"name": access.Fold(id)}, nil },
		same: func(a, b tfvalue.Object) bool {
			x, y := sentryRoleOf(a), sentryRoleOf(b)
			return x.Name == y.Name && len(x.Diff(y)) == 0
		},
		check: func(config tfvalue.Object) (problems finding.List) {
			for i, block := range config.Objects("privilege") {
				sentryStatementOf(block).Check(&problems, finding.Path{"privilege", i})
			}
			return problems
		},
		replaced: changedAmong("name"),
		preview: func(_ context.Context, _ *sentry.Client, c accessChange) {
			if c.plan.KnownAt("privilege") {
				c.warnOfLines("Sentry role "+sentryRoleOf(c.state).Name+" will lose privileges", "The apply revokes these:",
					convertAll(sentry.Beyond(sentryRoleOf(c.state).Privileges, sentryRoleOf(c.plan).Privileges), sentry.Privilege.String))
			}
		},
		read: readSentryRole,
		write: func(ctx context.Context, client *sentry.Client, c accessChange) error {
			if c.state == nil {
				return client.Create(ctx, sentryRoleOf(c.plan))
			}
			return client.Update(ctx, sentryRoleOf(c.state), sentryRoleOf(c.plan))
		},
		remove: func(ctx context.Context, client *sentry.Client, state tfvalue.Object) error {
			return client.Drop(ctx, state.Text("name"))
		},
	}
}

func sentryStatementOf(block tfvalue.Object) sentry.Statement {
	server := sentry.DefaultServer
	if declared := block.String("server"); declared != nil {
		server = *declared
	}
	return sentry.Statement{
		Object:  sentry.Object{Server: server, URI: block.Text("uri"), Database: block.Text("database"), Table: block.Text("table")},
		Columns: block.Strings("columns"), Actions: block.Strings("actions"), GrantOption: block.Flag("with_grant_option"),
	}
}

func sentryPrivilegesOf(blocks ...tfvalue.Object) []sentry.Privilege {
	return sentry.PrivilegesOf(convertAll(blocks, sentryStatementOf)...)
}

func sentryRoleOf(o tfvalue.Object) sentry.Role {
	return sentry.Role{Name: access.Fold(o.Text("name")), Groups: o.Strings("groups"), Privileges: sentryPrivilegesOf(o.Objects("privilege")...)}
}

// readSentryRole keeps the blocks that still hold in their place and spelling, and puts what else the role has after them.
func readSentryRole(ctx context.Context, client *sentry.Client, state tfvalue.Object) (tfvalue.Values, error) {
	role, err := client.Role(ctx, state.Text("name"))
	held := sentry.Holding(role.Privileges)
	kept := slices.DeleteFunc(state.Objects("privilege"), func(block tfvalue.Object) bool {
		return slices.ContainsFunc(sentryPrivilegesOf(block), held.Lacks)
	})
	others := convertAll(sentry.Statements(sentry.Beyond(role.Privileges, sentryPrivilegesOf(kept...))), func(s sentry.Statement) tfvalue.Values {
		return tfvalue.Values{
			"server": s.Server, "uri": s.URI, "database": s.Database, "table": s.Table,
			"columns": listed(s.Columns), "actions": s.Actions, "with_grant_option": s.GrantOption,
		}
	})
	return tfvalue.Values{"groups": listed(role.Groups), "privilege": append(convertAll(kept, blockValues), others...)}, err
}
