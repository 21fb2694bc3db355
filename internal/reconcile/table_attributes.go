package reconcile

import (
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
)

// TableSpec reads the declarations of a table.
func TableSpec(values attrs.Object) meta.TableSpec {
	spec := meta.TableSpec{
		Database: values.Text("database"), Name: values.Text("name"), Comment: values.String("comment"), Owner: values.String("owner"),
		External: values.Bool("external"), Location: values.String("location"), Format: values.String("format"),
		Serde: values.String("serde"), InputFormat: values.String("input_format"), OutputFormat: values.String("output_format"),
		Columns: columnSpecs(values, "columns"), PartitionKeys: columnSpecs(values, "partition_keys"),
		Properties: values.Map("properties"), SerdeProperties: values.Map("serde_properties"),
		Constraints: attrs.Each(values, "constraints", constraintSpec),
	}
	if !values.IsNull("bucket_count") || !values.IsNull("bucket_columns") || !values.IsNull("sort_columns") {
		spec.Bucketing = &meta.Bucketing{
			Count: int(values.Int("bucket_count")), Columns: values.Strings("bucket_columns"),
			SortBy: attrs.Each(values, "sort_columns", func(column attrs.Object) meta.SortColumn {
				return meta.SortColumn{Name: column.Text("name"), Descending: column.Flag("descending")}
			}),
		}
	}
	return spec
}

func tableValues(t *meta.Table) attrs.Values {
	return attrs.Values{
		"database": t.Database, "name": t.Name, "comment": t.Comment, "owner": attrs.NonEmpty(t.Owner),
		"external": t.IsExternal(), "location": attrs.NonEmpty(t.Location), "format": attrs.NonEmpty(t.Storage.Format()),
		"serde": attrs.NonEmpty(t.Storage.Serde), "input_format": attrs.NonEmpty(t.Storage.InputFormat),
		"output_format": attrs.NonEmpty(t.Storage.OutputFormat),
		"columns":       valuesOfColumns(t.Columns), "partition_keys": valuesOfColumns(t.PartitionKeys),
		"bucket_count": t.Bucketing.Count, "bucket_columns": attrs.Listed(t.Bucketing.Columns),
		"sort_columns": attrs.Convert(t.Bucketing.SortBy, func(c meta.SortColumn) attrs.Values {
			return attrs.Values{"name": c.Name, "descending": c.Descending}
		}),
		"properties": attrs.Merged(t.Properties), "serde_properties": attrs.Merged(t.SerdeProperties), "constraints": valuesOfConstraints(t.Constraints),
	}
}

func columnSpecs(values attrs.Object, attribute string) []meta.ColumnSpec {
	return attrs.Each(values, attribute, func(column attrs.Object) meta.ColumnSpec {
		return meta.ColumnSpec{Name: column.Text("name"), Type: column.Text("type"), Comment: column.String("comment")}
	})
}

func valuesOfColumns(columns []meta.Column) []attrs.Values {
	return attrs.Convert(meta.ColumnSpecs(columns), func(c meta.ColumnSpec) attrs.Values {
		return attrs.Values{"name": c.Name, "type": c.Type, "comment": c.Comment}
	})
}

func constraintSpec(values attrs.Object) meta.ConstraintSpec {
	// Validation reports a malformed name.
	referenced, _ := meta.ParseName(values.Text("referenced_table"))
	return meta.ConstraintSpec{
		Type: meta.ConstraintType(strings.ToLower(values.Text("type"))), Name: values.String("name"), Columns: values.Strings("columns"),
		Expression: values.Text("expression"), ReferencedTable: referenced, ReferencedColumns: values.Strings("referenced_columns"),
		Enabled: values.Bool("enabled"), Rely: values.Bool("rely"),
	}
}

func valuesOfConstraints(constraints []meta.Constraint) []attrs.Values {
	return attrs.Convert(constraints, func(c meta.Constraint) attrs.Values {
		return attrs.Values{
			"type": c.Type, "name": attrs.NonEmpty(c.Name), "columns": c.Columns, "expression": attrs.NonEmpty(c.Expression),
			"referenced_table": attrs.NonEmpty(c.ReferencedTable.String()), "referenced_columns": c.ReferencedColumns,
			"enabled": c.Enabled, "rely": c.Rely,
		}
	})
}
