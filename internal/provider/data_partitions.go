package provider

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

func newPartitionsDataSource() datasource.DataSource {
	return &dataSource{
		noun:        "partitions",
		description: "Lists the partitions of a table that match a pattern, with their locations. It reads every name, and then the matching partitions, 100 to a call.",
		attributes: map[string]schema.Attribute{
			"database": inputString("The database that holds the table.", checked(meta.CheckDatabaseName)),
			"table":    inputString("The table's name. A missing table is an error.", checked(meta.CheckObjectName)),
			"pattern": schema.StringAttribute{
				Optional: true,
				MarkdownDescription: "The partition names to list, such as `dt=2026-01-*`: `*` is a wildcard, `|` separates alternatives, and letter " +
					"case is ignored. If omitted, all are listed.",
			},
			"names":      outputStrings("The matching names in order, with Hive's escapes."),
			"partitions": outputMap("The location of each matching partition, by name."),
		},
		read: func(ctx context.Context, data *providerData, config tfvalue.Object) (tfvalue.Values, error) {
			client, err := data.catalog()
			if err != nil {
				return nil, err
			}
			table, pattern := partitionedTableOf(config), cmp.Or(config.Text("pattern"), "*")
			names, err := client.PartitionNames(ctx, table)
			if err != nil {
				return nil, err
			}
			found, err := client.Partitions(ctx, table, slices.DeleteFunc(names, func(name string) bool { return !meta.MatchPattern(pattern, name) }))
			locations := make(map[string]string, len(found))
			for name, partition := range found {
				locations[name] = partition.Location
			}
			return tfvalue.Values{"names": append([]string{}, slices.Sorted(maps.Keys(found))...), "partitions": locations}, err
		},
	}
}
