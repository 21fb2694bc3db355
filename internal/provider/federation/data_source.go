package federation

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-metastore/internal/backend/waggledance"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/provider/attribute"
	"terraform-provider-metastore/internal/provider/lookup"
)

func NewDataSource() datasource.DataSource {
	return &lookup.DataSource{
		Noun:        "federation",
		Description: "Reads one store of a Waggle Dance, federated or primary. A missing one is an error.",
		Attributes: attrs.Merged(lookup.OutputsOf(federationAttributes()), map[string]schema.Attribute{
			"name":                lookup.InputString("The store's name.", attribute.NotEmpty),
			"mapped_databases":    schema.SetAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "The databases shown, or null for all."},
			"writable_databases":  schema.SetAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "The list of writable databases, if it has one."},
			"mapped_tables":       schema.MapAttribute{Computed: true, ElementType: federationSetOfPatterns, MarkdownDescription: "The tables shown, by database."},
			"access_control_type": lookup.String("Waggle Dance's own term, such as `READ_ONLY`."),
			"primary":             lookup.Bool("Whether this is the primary store."),
			"available":           lookup.Bool("Whether Waggle Dance can reach the store now."),
		}),
		Find: lookup.With(openAdmin, func(ctx context.Context, admin *waggledance.Admin, config attrs.Object) (attrs.Values, error) {
			store, err := admin.Store(ctx, config.Text("name"))
			return attrs.Merged(federationValues(store), attrs.Values{"access_control_type": store.Access, "primary": store.Primary, "available": store.Available}), err
		}),
	}
}

// NewNamesDataSource returns the data source metastore_federations.
func NewNamesDataSource() datasource.DataSource {
	source := lookup.Names("federations", openAdmin, func(ctx context.Context, admin *waggledance.Admin, _ attrs.Object) ([]string, error) {
		stores, err := admin.Stores(ctx)
		return attrs.Convert(stores, func(store waggledance.Store) string { return store.Name }), err
	})
	source.Description = "Lists the names of a Waggle Dance's stores that match a pattern, the primary among them."
	return source
}
