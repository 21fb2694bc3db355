package export

import (
	"context"

	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
)

// addIcebergTable returns iceberg.ErrNotIceberg for any other table.
func (e *exporter) addIcebergTable(ctx context.Context, entry *meta.Table) (Expression, error) {
	if _, err := iceberg.Pointer(entry); err != nil {
		return "", err
	}
	table, err := e.client.Iceberg(e.Files).Table(ctx, entry.FullName())
	if err != nil {
		return "", err
	}
	spec := table.Adopt(e.Ignore)
	column := func(c iceberg.ColumnSpec) Object {
		var required *bool
		if c.Required {
			required = &c.Required
		}
		return Object{{"name", c.Name}, {"type", c.Type}, {"required", required}, {"comment", c.Comment}}
	}
	return e.addValid("tables.tf", spec.Problems(), Resource{
		Type: "metastore_iceberg_table", Label: table.Name, ID: spec.FullName().String(),
		Attributes: []Attribute{
			{"database", e.folder.DatabaseName()}, {"name", table.Name}, {"comment", table.Comment}, {"owner", table.Owner},
			{"location", table.Location}, {"format_version", table.FormatVersion}, {"columns", each(spec.Columns, column)},
			{"partition_by", spec.PartitionBy}, {"sort_by", spec.SortBy}, {"properties", spec.Properties},
		},
	})
}
