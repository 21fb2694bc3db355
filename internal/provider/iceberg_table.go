package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

// icebergKind needs the provider's files beside the catalog client, and gets them once its resource is configured.
type icebergKind struct{ files catalog.Files }

var (
	_ objectKind[iceberg.Table]    = icebergKind{}
	_ planGuard[iceberg.Table]     = icebergKind{}
	_ propertyOwner[iceberg.Table] = icebergKind{}
)

type icebergResource struct {
	objectResource[iceberg.Table]
}

func newIcebergTableResource() resource.Resource {
	return &icebergResource{objectResource[iceberg.Table]{kind: icebergKind{}}}
}

func (r *icebergResource) Configure(ctx context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	r.configured.Configure(ctx, req, resp)
	r.kind = icebergKind{r.data.files}
}

func (icebergKind) noun() string { return "iceberg_table" }

func (icebergKind) serverChosen() map[string][]string {
	return map[string][]string{"owner": nil, "location": nil, "format_version": nil}
}

func icebergSpec(values tfvalue.Object) iceberg.Spec {
	return iceberg.Spec{
		Database: values.Text("database"), Name: values.Text("name"), Comment: values.String("comment"), Owner: values.String("owner"),
		Location: values.String("location"), FormatVersion: int(values.Int("format_version")),
		Columns: specsOf(values, "columns", icebergColumnSpec), Renames: values.Map("renamed_columns"),
		PartitionBy: values.Strings("partition_by"), SortBy: values.Strings("sort_by"), Properties: values.Map("properties"),
	}
}

func icebergColumnSpec(column tfvalue.Object) iceberg.ColumnSpec {
	return iceberg.ColumnSpec{Name: column.Text("name"), Type: column.Text("type"), Required: column.Flag("required"), Comment: column.String("comment")}
}

func (icebergKind) fields(values tfvalue.Object) meta.Fields[iceberg.Table] {
	return icebergSpec(values).Fields()
}

func (icebergKind) problems(config tfvalue.Object) finding.List {
	// What refers to columns cannot be checked until those are known.
	return slices.DeleteFunc(icebergSpec(config).Problems(), func(p finding.Finding) bool {
		return (p.Path[0] == "partition_by" || p.Path[0] == "sort_by") && !config.KnownAt("columns")
	})
}

func (icebergKind) values(t *iceberg.Table) tfvalue.Values {
	spec := t.Spec()
	return tfvalue.Values{
		"database": t.Database, "name": t.Name, "comment": t.Comment, "owner": spec.Owner, "location": t.Location,
		"format_version": t.FormatVersion, "columns": valuesOfIcebergColumns(spec.Columns),
		"partition_by": spec.PartitionBy, "sort_by": spec.SortBy, "properties": filled(t.Properties),
	}
}

// icebergColumnValues is a list of columns among an Iceberg table's values.
type icebergColumnValues []tfvalue.Values

func valuesOfIcebergColumns(columns []iceberg.ColumnSpec) icebergColumnValues {
	return tfvalue.List(columns, func(c iceberg.ColumnSpec) tfvalue.Values {
		return tfvalue.Values{"name": c.Name, "type": c.Type, "required": c.Required, "comment": c.Comment}
	})
}

// tracked is trackedColumns for an Iceberg table.
func (actual icebergColumnValues) tracked(prior tfvalue.Object) icebergColumnValues {
	stored := tfvalue.Object{"columns": tfvalue.Encode(prior["columns"].Type(), actual)}
	tracked := valuesOfIcebergColumns(iceberg.TrackedColumns(specsOf(prior, "columns", icebergColumnSpec), specsOf(stored, "columns", icebergColumnSpec)))
	spelt := map[any]bool{}
	for _, column := range prior.Objects("columns") {
		spelt[column.Text("name")] = column.Bool("required") != nil
	}
	for _, column := range tracked {
		if column["required"] == false && !spelt[column["name"]] {
			delete(column, "required")
		}
	}
	return tracked
}

func (icebergKind) actual(t *iceberg.Table) meta.Fields[iceberg.Table] { return t.Spec().Fields() }
func (icebergKind) created(t *iceberg.Table) int64                     { return t.CreateTime }
func (icebergKind) properties(t *iceberg.Table) *map[string]string     { return &t.Properties }

func (icebergKind) exists(ctx context.Context, client *catalog.Client, name meta.Name) (bool, error) {
	return client.HasTable(ctx, name)
}

func (k icebergKind) read(ctx context.Context, client *catalog.Client, name meta.Name, _ tfvalue.Object) (*iceberg.Table, error) {
	return client.Iceberg(k.files).Table(ctx, name)
}

func (k icebergKind) create(ctx context.Context, client *catalog.Client, config tfvalue.Object) (*iceberg.Table, error) {
	return client.Iceberg(k.files).Create(ctx, icebergSpec(config))
}

func icebergUpdate(change plannedChange[iceberg.Table]) catalog.IcebergUpdate {
	// A setting that is not known yet is judged again at the apply.
	allowed := change.plan.Flag("allow_breaking_changes") || !change.plan.KnownAt("allow_breaking_changes")
	return catalog.IcebergUpdate{
		From: nameOf(change.state), To: nameOf(change.config), Edit: change.edit,
		Options: iceberg.Options{Renames: change.config.Map("renamed_columns"), Allowed: evolve.AllowIf(allowed)},
	}
}

func (k icebergKind) update(ctx context.Context, client *catalog.Client, change plannedChange[iceberg.Table]) (*iceberg.Table, error) {
	return client.Iceberg(k.files).Update(ctx, icebergUpdate(change))
}

func (icebergKind) drop(ctx context.Context, client *catalog.Client, state tfvalue.Object, memory meta.PrivateState) error {
	return client.DropTable(ctx, nameOf(state), dropOptions(state, memory))
}
