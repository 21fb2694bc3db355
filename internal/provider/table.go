package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

type tableKind struct{}

var (
	_ objectKind[meta.Table]    = tableKind{}
	_ propertyOwner[meta.Table] = tableKind{}
	_ planGuard[meta.Table]     = tableKind{}
)

func newTableResource() resource.Resource { return &objectResource[meta.Table]{kind: tableKind{}} }

func (tableKind) noun() string { return "table" }

func (tableKind) serverChosen() map[string][]string {
	storage := []string{"format", "serde", "input_format", "output_format"}
	return map[string][]string{
		"owner": nil, "external": nil, "location": {"database", "name"},
		"format": storage, "serde": storage, "input_format": storage, "output_format": storage,
	}
}

func tableSpec(values tfvalue.Object) meta.TableSpec {
	spec := meta.TableSpec{
		Database: values.Text("database"), Name: values.Text("name"), Comment: values.String("comment"), Owner: values.String("owner"),
		External: values.Bool("external"), Location: values.String("location"), Format: values.String("format"),
		Serde: values.String("serde"), InputFormat: values.String("input_format"), OutputFormat: values.String("output_format"),
		Columns: columnSpecs(values, "columns"), PartitionKeys: columnSpecs(values, "partition_keys"),
		Properties: values.Map("properties"), SerdeProperties: values.Map("serde_properties"),
		Constraints: specsOf(values, "constraints", constraintSpec),
	}
	if !values["bucket_count"].IsNull() || !values["bucket_columns"].IsNull() || !values["sort_columns"].IsNull() {
		spec.Bucketing = &meta.Bucketing{
			Count: int(values.Int("bucket_count")), Columns: values.Strings("bucket_columns"),
			SortBy: specsOf(values, "sort_columns", func(column tfvalue.Object) meta.SortColumn {
				return meta.SortColumn{Name: column.Text("name"), Descending: column.Flag("descending")}
			}),
		}
	}
	return spec
}

func (tableKind) fields(values tfvalue.Object) meta.Fields[meta.Table] {
	return tableSpec(values).Fields()
}

func (tableKind) problems(config tfvalue.Object) finding.List {
	problems := tableSpec(config).Problems()
	// What refers to columns cannot be checked until those are known.
	return slices.DeleteFunc(problems, func(p finding.Finding) bool {
		refers := slices.Contains([]any{"bucket_columns", "sort_columns", "constraints"}, p.Path[0])
		return refers && (!config.KnownAt("columns") || !config.KnownAt("partition_keys"))
	})
}

func (tableKind) values(t *meta.Table) tfvalue.Values {
	return tfvalue.Values{
		"database": t.Database, "name": t.Name, "comment": t.Comment, "owner": tfvalue.NonEmpty(t.Owner),
		"external": t.IsExternal(), "location": tfvalue.NonEmpty(t.Location), "format": tfvalue.NonEmpty(t.Storage.Format()),
		"serde": tfvalue.NonEmpty(t.Storage.Serde), "input_format": tfvalue.NonEmpty(t.Storage.InputFormat),
		"output_format": tfvalue.NonEmpty(t.Storage.OutputFormat),
		"columns":       valuesOfColumns(t.Columns), "partition_keys": valuesOfColumns(t.PartitionKeys),
		"bucket_count": t.Bucketing.Count, "bucket_columns": append([]string{}, t.Bucketing.Columns...),
		"sort_columns": tfvalue.List(t.Bucketing.SortBy, func(c meta.SortColumn) tfvalue.Values {
			return tfvalue.Values{"name": c.Name, "descending": c.Descending}
		}),
		"properties": filled(t.Properties), "serde_properties": filled(t.SerdeProperties), "constraints": valuesOfConstraints(t.Constraints),
	}
}

func (tableKind) actual(t *meta.Table) meta.Fields[meta.Table] { return t.Spec().Fields() }
func (tableKind) created(t *meta.Table) int64                  { return t.CreateTime }
func (tableKind) properties(t *meta.Table) *map[string]string  { return &t.Properties }

func (tableKind) exists(ctx context.Context, client *catalog.Client, name meta.Name) (bool, error) {
	return client.HasTable(ctx, name)
}

func (tableKind) read(ctx context.Context, client *catalog.Client, name meta.Name, state tfvalue.Object) (*meta.Table, error) {
	table, err := client.Table(ctx, name)
	if err == nil && (state == nil || len(state.Objects("constraints")) > 0) {
		table.Constraints, err = client.Constraints(ctx, name)
	}
	return table, err
}

func (tableKind) create(ctx context.Context, client *catalog.Client, config tfvalue.Object) (*meta.Table, error) {
	return client.CreateTable(ctx, tableSpec(config))
}

func tableUpdate(change plannedChange[meta.Table]) catalog.TableUpdate {
	// A setting that is not known yet is judged again at the apply.
	allowed := change.plan.Flag("allow_breaking_changes") || !change.plan.KnownAt("allow_breaking_changes")
	return catalog.TableUpdate{
		From: nameOf(change.state), To: nameOf(change.config), Edit: change.edit, Allowed: evolve.AllowIf(allowed), Cascade: change.plan.Flag("cascade"),
	}
}

func (tableKind) update(ctx context.Context, client *catalog.Client, change plannedChange[meta.Table]) (*meta.Table, error) {
	return client.UpdateTable(ctx, tableUpdate(change))
}

func dropOptions(state tfvalue.Object, memory meta.PrivateState) catalog.DropOptions {
	return catalog.DropOptions{Force: state.Flag("force_destroy"), DeleteData: state.Flag("delete_data"), Location: state.Text("location"), Memory: memory}
}

func (tableKind) drop(ctx context.Context, client *catalog.Client, state tfvalue.Object, memory meta.PrivateState) error {
	return client.DropTable(ctx, nameOf(state), dropOptions(state, memory))
}
