package provider

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

// nameLister lists sorted names, in a database if the objects are inside one.
type nameLister func(client *catalog.Client, ctx context.Context, database string) ([]string, error)

func newDatabasesDataSource() datasource.DataSource {
	return namesDataSource("databases", false, func(client *catalog.Client, ctx context.Context, _ string) ([]string, error) {
		return client.DatabaseNames(ctx)
	})
}

func newTablesDataSource() datasource.DataSource {
	return namesDataSource("tables", true, (*catalog.Client).TableNamesWithoutViews)
}

func newViewsDataSource() datasource.DataSource {
	return namesDataSource("views", true, (*catalog.Client).ViewNames)
}

func newFunctionsDataSource() datasource.DataSource {
	return namesDataSource("functions", true, (*catalog.Client).FunctionNames)
}

// namesDataSource matches the pattern here, because servers read some characters of it as a regular expression.
func namesDataSource(plural string, inDatabase bool, list nameLister) datasource.DataSource {
	attributes := map[string]schema.Attribute{
		"pattern": schema.StringAttribute{
			Optional:            true,
			MarkdownDescription: "The names to list: `*` is a wildcard, `|` separates alternatives, and letter case is ignored. If omitted, all are listed.",
		},
		"names": outputStrings("The matching names, in order."),
	}
	if inDatabase {
		attributes["database"] = inputString("The database to list. A missing one is an error.", checked(meta.CheckDatabaseName))
	}
	return &dataSource{
		noun:        plural,
		description: "Lists the names of " + plural + " that match a pattern.",
		attributes:  attributes,
		read: func(ctx context.Context, data *providerData, config tfvalue.Object) (tfvalue.Values, error) {
			client, err := data.catalog()
			// Servers list a missing database as empty.
			if err == nil && inDatabase {
				_, err = client.Database(ctx, config.Text("database"))
			}
			if err != nil {
				return nil, err
			}
			names, err := list(client, ctx, config.Text("database"))
			pattern := cmp.Or(config.Text("pattern"), "*")
			names = slices.DeleteFunc(names, func(name string) bool { return !meta.MatchPattern(pattern, name) })
			return tfvalue.Values{"names": append([]string{}, names...)}, err
		},
	}
}
