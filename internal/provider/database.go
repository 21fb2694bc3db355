package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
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

type databaseKind struct{}

var (
	_ objectKind[meta.Database]    = databaseKind{}
	_ propertyOwner[meta.Database] = databaseKind{}
	_ planGuard[meta.Database]     = databaseKind{}
)

func newDatabaseResource() resource.Resource {
	return &objectResource[meta.Database]{kind: databaseKind{}}
}

func (databaseKind) noun() string { return "database" }

func (databaseKind) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A database, which Trino and Spark call a schema. Destroying it never deletes files.",
		Attributes: merged(describedAttributes(), map[string]schema.Attribute{
			"id": schema.StringAttribute{Computed: true, MarkdownDescription: "The name, in lower case."},
			"name": requiredString("The database's name, in any letter case. The metastore cannot rename a database, so changing it "+
				"replaces the database, which needs `force_destroy`.", checked(meta.CheckDatabaseName)),
			"comment": optionalString("A description. Hive 2.3 cannot change it, and Hive Metastore cannot clear it: trying is an error. " +
				"One that was never declared is left alone."),
			"location": optionalString("The default parent folder of new tables. If omitted, the server chooses one in its warehouse. "+
				"Changing it moves no table and no file; Hive 2.3 cannot change it.", checked(meta.CheckLocation)),
			"managed_location": optionalString("The parent folder of new ACID tables, on Hive 4. If omitted, it is left as the server has it.",
				checked(meta.CheckLocation)),
			"owner": ownerAttribute(),
			"owner_type": optionalString("Whether the owner is a `user`, `role` or `group`. If omitted, it is `user` for a new database.",
				stringvalidator.OneOfCaseInsensitive(meta.PrincipalTypes...)),
			"force_destroy": setting(false, "Allow dropping the database together with its tables, views and functions, whose files stay. "+
				"It must be applied before the destroy."),
		}),
	}
}

func (databaseKind) serverChosen() map[string][]string {
	return map[string][]string{"location": nil, "managed_location": nil, "owner": nil, "owner_type": nil}
}

func databaseSpec(values tfvalue.Object) meta.DatabaseSpec {
	return meta.DatabaseSpec{
		Name: values.Text("name"), Comment: values.String("comment"), Location: values.String("location"),
		ManagedLocation: values.String("managed_location"), Owner: values.String("owner"), OwnerType: values.String("owner_type"),
		Properties: values.Map("properties"),
	}
}

func (databaseKind) fields(values tfvalue.Object) meta.Fields[meta.Database] {
	return databaseSpec(values).Fields()
}

func (databaseKind) problems(config tfvalue.Object) finding.List {
	return databaseSpec(config).Problems()
}

func (databaseKind) values(d *meta.Database) tfvalue.Values {
	return tfvalue.Values{
		"name": d.Name, "comment": d.Comment, "location": tfvalue.NonEmpty(d.Location), "managed_location": tfvalue.NonEmpty(d.ManagedLocation),
		"owner": tfvalue.NonEmpty(d.Owner), "owner_type": tfvalue.NonEmpty(d.OwnerType), "properties": filled(d.Properties),
	}
}

func (databaseKind) actual(d *meta.Database) meta.Fields[meta.Database] { return d.Spec().Fields() }
func (databaseKind) created(d *meta.Database) int64                     { return d.CreateTime }
func (databaseKind) properties(d *meta.Database) *map[string]string     { return &d.Properties }

func (databaseKind) exists(ctx context.Context, client *catalog.Client, name meta.Name) (bool, error) {
	return driver.Exists(client.Database(ctx, name.Database))
}

func (databaseKind) read(ctx context.Context, client *catalog.Client, name meta.Name, _ tfvalue.Object) (*meta.Database, error) {
	return client.Database(ctx, name.Database)
}

func (databaseKind) create(ctx context.Context, client *catalog.Client, config tfvalue.Object) (*meta.Database, error) {
	return client.CreateDatabase(ctx, databaseSpec(config))
}

func (databaseKind) update(ctx context.Context, client *catalog.Client, change plannedChange[meta.Database]) (*meta.Database, error) {
	return client.UpdateDatabase(ctx, nameOf(change.state).Database, change.edit)
}

func (databaseKind) drop(ctx context.Context, client *catalog.Client, state tfvalue.Object, memory meta.PrivateState) error {
	return client.DropDatabase(ctx, nameOf(state).Database, state.Flag("force_destroy"), memory)
}

func (databaseKind) guard(ctx context.Context, client *catalog.Client, change plannedChange[meta.Database], diags *diag.Diagnostics) path.Paths {
	name := nameOf(change.state).Database
	renamed := change.edit.Changes.Touches("name")
	if change.state == nil || change.config != nil && !renamed {
		return nil
	}
	summary := "Cannot drop database " + name
	switch {
	case diagnose.Error(diags, summary, catalog.CheckDroppable(name)):
	case renamed && !change.allowsReplacement():
		diags.AddAttributeError(path.Root("name"), "Cannot rename database "+name, "The metastore cannot rename a "+
			"database. Declare a second database and change the database of each table, which moves it in place. Or set force_destroy, "+
			"apply that, and then change the name, which drops this database with all its objects and creates an empty one.")
	case renamed:
		diags.AddWarning(fmt.Sprintf("Database %s will be replaced", name), "Its tables, views and functions are dropped with it. Their files stay.")
		return path.Paths{path.Root("name")}
	case client != nil && !change.state.Flag("force_destroy"):
		addGuard(diags, summary, client.CheckEmpty(ctx, name))
	}
	return nil
}
