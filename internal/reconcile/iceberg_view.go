package reconcile

import (
	"cmp"
	"context"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
	"terraform-provider-metastore/internal/reconcile/dependents"
)

// IcebergView is the kind of Iceberg views.
var IcebergView = &Kind[iceberg.View]{
	Noun:   "iceberg_view",
	Fields: func(values attrs.Object) meta.Fields[iceberg.View] { return IcebergViewSpec(values).Fields() },
	Values: func(v *iceberg.View) attrs.Values {
		return withViewTags(attrs.Values{
			"database": v.Database, "name": v.Name, "comment": v.Comment, "location": v.Location, "sql": attrs.Merged(v.SQL),
			"columns": attrs.Convert(v.Spec().Columns, icebergViewColumnValues), "properties": attrs.Merged(v.Properties),
			"default_catalog": v.DefaultCatalog, "default_database": v.DefaultDatabase,
		}, tags.Of(v.Properties))
	},
	Actual:       func(object *iceberg.View) meta.Fields[iceberg.View] { return object.Spec().Fields() },
	Created:      func(object *iceberg.View) int64 { return object.CreateTime },
	ServerChosen: map[string][]string{"location": nil, "default_database": {"default_database"}},
	InTableList:  true,
	Problems:     func(config attrs.Object) finding.List { return IcebergViewSpec(config).Problems() },
	Properties:   func(object *iceberg.View) *map[string]string { return &object.Properties },
	Tagged:       func(v *iceberg.View) evolve.Tagged { return tagged(v.Properties, v.QueryColumns()) },
	KeptProperty: iceberg.IsSparkViewProperty,
	Tracked:      map[string]func(recorded, actual []attrs.Object) any{"columns": trackedTreeColumns(iceberg.ColumnSyntax, icebergViewColumnValues)},
	Read: func(ctx context.Context, env Env, name meta.Name, _ bool) (*iceberg.View, error) {
		return env.Client.IcebergViews(env.Files).View(ctx, name)
	},
	Create: func(ctx context.Context, env Env, config attrs.Object) (*iceberg.View, error) {
		return env.Client.IcebergViews(env.Files).Create(ctx, IcebergViewSpec(config))
	},
	Update: func(ctx context.Context, env Env, c Change[iceberg.View]) (*iceberg.View, error) {
		return env.Client.IcebergViews(env.Files).Update(spelt(ctx, c.Config), c.From, c.To, c.Edit)
	},
	Drop: func(ctx context.Context, env Env, state attrs.Object, private meta.PrivateState) error {
		return env.Client.IcebergViews(env.Files).Drop(ctx, NameOf(state), private)
	},
	Guard: guardIcebergView,
	Shape: func(c Change[iceberg.View], _, after *iceberg.View, e *Effect) {
		after.DefaultDatabase = cmp.Or(after.DefaultDatabase, c.To.Database)
		e.Tables[c.To], e.IcebergViews = &dependents.Table{Pending: true}, map[meta.Name]*iceberg.View{c.To: after}
	},
}

// IcebergViewSpec reads the declarations of an Iceberg view.
func IcebergViewSpec(values attrs.Object) iceberg.ViewSpec {
	return iceberg.ViewSpec{
		Database: values.Text("database"), Name: values.Text("name"), Comment: values.String("comment"), Location: values.String("location"),
		Columns: attrs.Each(values, "columns", treeColumnSpecOf), SQL: values.Map("sql"), Properties: values.Map("properties"),
		DefaultCatalog: values.String("default_catalog"), DefaultDatabase: values.String("default_database"), Tags: TagsOf(values),
	}
}

func icebergViewColumnValues(c iceberg.ColumnSpec) attrs.Values {
	return attrs.Values{"name": c.Name, "type": c.Type, "required": c.Required, "comment": c.Comment}
}

// guardIcebergView leaves the verdict to the apply while a query or a property is not known.
func guardIcebergView(ctx context.Context, env Env, c Change[iceberg.View]) (v Verdict) {
	if env.Client == nil || c.Edit.Empty() || !c.Plan.Known("sql") || !c.Plan.Known("properties") {
		return v
	}
	found, err := env.Client.IcebergViews(env.Files).Preview(ctx, c.From, c.Edit)
	v.Findings = append(mustBeAllowed(found, finding.CodeDialectStale, c.Allowances), Refusal(err)...)
	return v
}
