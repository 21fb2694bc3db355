package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

type viewKind struct{}

var (
	_ objectKind[meta.View]    = viewKind{}
	_ propertyOwner[meta.View] = viewKind{}
)

func newViewResource() resource.Resource { return &objectResource[meta.View]{kind: viewKind{}} }

func (viewKind) noun() string { return "view" }

func (viewKind) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A view, stored as Hive, Spark or Trino stores its own. Neither the metastore nor this provider checks the SQL.",
		Attributes: merged(objectAttributes("view"), describedAttributes(), map[string]schema.Attribute{
			"sql": requiredString("The query, without `CREATE VIEW`. Qualify each table with its database, since Hive resolves bare names in the " +
				"reader's current one. Spacing, letter case outside quotes and a final semicolon make no difference."),
			"dialect": optionalString("The engine that the view is written for: `hive`, `spark` or `trino`. If omitted, a new view is `hive` "+
				"and an existing one is left alone.", stringvalidator.OneOfCaseInsensitive(meta.Dialects...)),
			"columns": columnsAttribute("The query's result columns, in order, with Hive's type names. They are required because the server never reads the SQL."),
		}),
	}
}

func (viewKind) serverChosen() map[string][]string {
	return map[string][]string{"owner": nil, "dialect": nil}
}

func viewSpec(values tfvalue.Object) meta.ViewSpec {
	return meta.ViewSpec{
		Database: values.Text("database"), Name: values.Text("name"), Dialect: values.String("dialect"), SQL: values.Text("sql"),
		Comment: values.String("comment"), Owner: values.String("owner"), Columns: columnSpecs(values, "columns"), Properties: values.Map("properties"),
	}
}

func (viewKind) fields(values tfvalue.Object) meta.Fields[meta.View] {
	return viewSpec(values).Fields()
}
func (viewKind) problems(config tfvalue.Object) finding.List { return viewSpec(config).Problems() }

func (viewKind) values(v *meta.View) tfvalue.Values {
	return tfvalue.Values{
		"database": v.Database, "name": v.Name, "dialect": v.Dialect, "sql": v.SQL, "comment": v.Comment,
		"owner": tfvalue.NonEmpty(v.Owner), "columns": valuesOfColumns(v.Columns), "properties": filled(v.Properties),
	}
}

func (viewKind) actual(v *meta.View) meta.Fields[meta.View] { return v.Spec().Fields() }
func (viewKind) created(v *meta.View) int64                 { return v.CreateTime }
func (viewKind) properties(v *meta.View) *map[string]string { return &v.Properties }

func (viewKind) exists(ctx context.Context, client *catalog.Client, name meta.Name) (bool, error) {
	return client.HasTable(ctx, name)
}

func (viewKind) read(ctx context.Context, client *catalog.Client, name meta.Name, _ tfvalue.Object) (*meta.View, error) {
	return client.View(ctx, name)
}

func (viewKind) create(ctx context.Context, client *catalog.Client, config tfvalue.Object) (*meta.View, error) {
	return client.CreateView(ctx, viewSpec(config))
}

func (viewKind) update(ctx context.Context, client *catalog.Client, change plannedChange[meta.View]) (*meta.View, error) {
	return client.UpdateView(ctx, nameOf(change.state), nameOf(change.config), change.edit)
}

func (viewKind) drop(ctx context.Context, client *catalog.Client, state tfvalue.Object, memory meta.PrivateState) error {
	return client.DropView(ctx, nameOf(state), memory)
}
