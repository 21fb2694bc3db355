package masks

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/access/readers"
	"terraform-provider-metastore/internal/command/audit"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/attribute"
	"terraform-provider-metastore/internal/provider/lookup"
	"terraform-provider-metastore/internal/provider/settings"
)

func newWhoCanReadDataSource() datasource.DataSource {
	return &lookup.DataSource{
		Noun: "who_can_read",
		Description: "Lists who can read a table or a column, directly or through views, under the metastore's grants, Ranger, Sentry and " +
			"HDFS's permissions. See the [guide](../guides/masking.md).",
		Attributes: map[string]schema.Attribute{
			"database":        lookup.InputString("The database.", attribute.Checked(meta.CheckDatabaseName)),
			"table":           lookup.InputString("The table or view.", attribute.Checked(meta.CheckObjectName)),
			"column":          lookup.OptionalInput("A column, or a nested field such as `address.zip`. If omitted, every column.", attribute.NotEmpty),
			"ranger_services": inputSet(false, "The services of Ranger that guard this metastore. If omitted, all of the types `hive` and `trino`."),
			"trino_catalogs":  inputSet(false, "Trino's names for this metastore. If omitted, each catalog that Ranger's policies name."),
			"readers": lookup.Objects("One element for each way in which a principal can read a column. It is null if a read has failed, "+
				"and `not_asked` then says which.", map[string]schema.Attribute{
				"system":         lookup.String("`metastore grants`, `Ranger` with the service, `Sentry` or `HDFS`."),
				"principal_type": lookup.String("`user`, `group`, `role` or `everyone`."),
				"principal":      lookup.String("The name, or null for everyone."),
				"also_in":        lookup.Strings("The groups and roles that a reader must be in as well, such as `group fraud`."),
				"unless_in":      lookup.Strings("The principals whom a rule keeps out, even if they are this one too."),
				"masked_for":     lookup.Strings("The principals who get a mask, even if they are this one too."),
				"rule":           lookup.String("The grant, policy, privilege or ACL entry that allows it."),
				"roles":          lookup.Strings("The roles from the one that the principal is in to the one that the rule names."),
				"column":         lookup.String("The column of the table."),
				"view":           lookup.String("The view that is read, as `database.name`, or null for the table itself."),
				"view_column":    lookup.String("The view's column that shows the values."),
				"through":        lookup.Strings("The views from the table to `view`, that included."),
				"masked":         lookup.Bool("Whether a mask on the column that is read holds for the principal."),
				"mask":           lookup.String("Ranger's type of that mask."),
				"row_filter":     lookup.String("The row filter that holds for the principal."),
				"conditional":    lookup.Bool("Whether a condition or a schedule in Ranger may give less than is said here."),
				"assumed":        lookup.Bool("Whether a view on the way could not be analysed, and so may not show the values."),
			}),
			"filtering_views": lookup.Strings("The views that show none of the values, and filter, join, group or sort by them."),
			"not_asked": lookup.Objects("The systems that the answer leaves out.", map[string]schema.Attribute{
				"system": lookup.String("The system."),
				"reason": lookup.String("Why it was not asked."),
				"failed": lookup.Bool("Whether it is configured, and did not answer in full."),
			}),
		},
		Find: func(ctx context.Context, data *settings.Data, config attrs.Object) (attrs.Values, error) {
			env, err := data.Env()
			if err != nil {
				return nil, err
			}
			clients := readers.Clients{
				Grants: data.Access.Grants, Ranger: data.Access.Ranger, Sentry: data.Access.Sentry, HDFS: data.Access.HDFS,
				Services: config.Strings("ranger_services"), Catalogs: access.FoldedSet(config.Strings("trino_catalogs")),
			}
			answer, err := audit.WhoCanRead(ctx, env, clients, meta.NewName(config.Text("database"), config.Text("table")), config.Text("column"))
			values := answer.Values()
			if answer.IsPartial() {
				// A check that nobody reads the column must not pass on a part of the readers.
				values["readers"] = nil
			}
			return values, err
		},
	}
}
