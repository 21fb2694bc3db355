package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/diagnose"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

type catalogKind struct{}

var (
	_ objectKind[meta.Catalog] = catalogKind{}
	_ planGuard[meta.Catalog]  = catalogKind{}
)

func newCatalogResource() resource.Resource {
	return &objectResource[meta.Catalog]{kind: catalogKind{}}
}

func newCatalogDataSource() datasource.DataSource {
	return objectDataSource[meta.Catalog](catalogKind{}, nil, nil)
}

func newCatalogsDataSource() datasource.DataSource {
	return namesDataSource("catalogs", false, func(client *catalog.Client, ctx context.Context, _ string) ([]string, error) {
		return client.CatalogNames(ctx)
	})
}

func (catalogKind) noun() string { return "catalog" }

func (catalogKind) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A catalog: a separate set of databases in one metastore, on Hive 3.1 and later. The provider's `catalog` " +
			"setting chooses the one that other resources are in. The server gives each catalog a database named `default`. " +
			"Destroying a catalog never deletes files.",
		Attributes: map[string]schema.Attribute{
			"id": schema.StringAttribute{Computed: true, MarkdownDescription: "The name, in lower case."},
			"name": requiredString("The catalog's name, in any letter case. The metastore cannot rename a catalog, so changing it "+
				"replaces the catalog, which needs `force_destroy`.", checked(meta.CheckDatabaseName)),
			"location": requiredString("The default parent folder of new databases. Changing it moves no database and no file.", checked(meta.CheckLocation)),
			"comment":  optionalString("A description. The metastore cannot clear it, so if omitted it is left as the server has it."),
			"force_destroy": setting(false, "Allow dropping the catalog together with its databases and all their objects, whose files stay. "+
				"It must be applied before the destroy."),
		},
	}
}

func (catalogKind) serverChosen() map[string][]string { return nil }

func catalogSpec(values tfvalue.Object) meta.CatalogSpec {
	return meta.CatalogSpec{Name: values.Text("name"), Comment: values.String("comment"), Location: values.String("location")}
}

func (catalogKind) fields(values tfvalue.Object) meta.Fields[meta.Catalog] {
	return catalogSpec(values).Fields()
}

func (catalogKind) problems(tfvalue.Object) finding.List { return nil }

func (catalogKind) values(c *meta.Catalog) tfvalue.Values {
	return tfvalue.Values{"name": c.Name, "comment": c.Comment, "location": c.Location}
}

func (catalogKind) actual(c *meta.Catalog) meta.Fields[meta.Catalog] { return c.Spec().Fields() }
func (catalogKind) created(c *meta.Catalog) int64                    { return c.CreateTime }

func (catalogKind) exists(ctx context.Context, client *catalog.Client, name meta.Name) (bool, error) {
	return driver.Exists(client.Catalog(ctx, name.Database))
}

func (catalogKind) read(ctx context.Context, client *catalog.Client, name meta.Name, _ tfvalue.Object) (*meta.Catalog, error) {
	return client.Catalog(ctx, name.Database)
}

func (catalogKind) create(ctx context.Context, client *catalog.Client, config tfvalue.Object) (*meta.Catalog, error) {
	return client.CreateCatalog(ctx, catalogSpec(config))
}

func (catalogKind) update(ctx context.Context, client *catalog.Client, change plannedChange[meta.Catalog]) (*meta.Catalog, error) {
	return client.UpdateCatalog(ctx, nameOf(change.state).Database, change.edit)
}

func (catalogKind) drop(ctx context.Context, client *catalog.Client, state tfvalue.Object, memory meta.PrivateState) error {
	return client.DropCatalog(ctx, nameOf(state).Database, state.Flag("force_destroy"), memory)
}

func (catalogKind) guard(ctx context.Context, client *catalog.Client, change plannedChange[meta.Catalog], diags *diag.Diagnostics) path.Paths {
	name := nameOf(change.state).Database
	summary := "Cannot drop catalog " + name
	switch {
	case change.state == nil:
		if client != nil {
			addGuard(diags, "Cannot create catalog "+nameOf(change.config).Database, client.CheckHasCatalogs(ctx))
		}
	case change.config != nil && !change.edit.Changes.Touches("name"):
	case diagnose.Error(diags, summary, catalog.CheckCatalogDroppable(name)):
	case change.config != nil:
		return replaceIfAllowed(change, diags, "catalog", "name")
	case client != nil && !change.state.Flag("force_destroy"):
		addGuard(diags, summary, client.CheckCatalogEmpty(ctx, name))
	}
	return nil
}
