package reconcile

import (
	"context"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
)

// Catalog is the kind of the catalogs of a metastore.
var Catalog = &Kind[meta.Catalog]{
	Noun:   "catalog",
	Fields: func(values attrs.Object) meta.Fields[meta.Catalog] { return catalogSpec(values).Fields() },
	Values: func(c *meta.Catalog) attrs.Values {
		return attrs.Values{"name": c.Name, "comment": c.Comment, "location": c.Location}
	},
	Actual:  func(object *meta.Catalog) meta.Fields[meta.Catalog] { return object.Spec().Fields() },
	Created: func(object *meta.Catalog) int64 { return object.CreateTime },
	Read: func(ctx context.Context, lake Lake, name meta.Name, _ bool) (*meta.Catalog, error) {
		return lake.Client.Catalog(ctx, name.Database)
	},
	Create: func(ctx context.Context, lake Lake, config attrs.Object) (*meta.Catalog, error) {
		return lake.Client.CreateCatalog(ctx, catalogSpec(config))
	},
	Update: func(ctx context.Context, lake Lake, c Change[meta.Catalog]) (*meta.Catalog, error) {
		return lake.Client.UpdateCatalog(ctx, c.From.Database, c.Edit)
	},
	Drop: func(ctx context.Context, lake Lake, state attrs.Object, private meta.PrivateState) error {
		return lake.Client.DropCatalog(ctx, NameOf(state).Database, state.Flag("force_destroy"), private)
	},
	Guard: guardCatalog,
}

func catalogSpec(values attrs.Object) meta.CatalogSpec {
	return meta.CatalogSpec{Name: values.Text("name"), Comment: values.String("comment"), Location: values.String("location")}
}

func guardCatalog(ctx context.Context, lake Lake, c Change[meta.Catalog]) (v Verdict) {
	undroppable := catalog.CheckCatalogDroppable(c.From.Database)
	switch {
	case c.State == nil && lake.Client != nil:
		v.check(lake.Client.CheckHasCatalogs(ctx))
	case c.State == nil || c.From == c.To:
	case undroppable != nil:
		v.Findings.Add(undroppable)
	case c.Config != nil:
		return replaceFor(c, "catalog", "", "name")
	case lake.Client != nil && !c.State.Flag("force_destroy"):
		v.check(lake.Client.CheckCatalogEmpty(ctx, c.From.Database, lake.Leaving()))
	case lake.Client != nil:
		v.check(lake.Client.CheckCatalogKeepsRows(ctx, c.From.Database))
	}
	return v
}
