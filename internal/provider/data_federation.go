package provider

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

func newFederationDataSource() datasource.DataSource {
	return &dataSource{
		noun:        "federation",
		description: "Reads one store of a Waggle Dance, federated or primary. A missing one is an error.",
		attributes: merged(outputsOf(federationAttributes()), map[string]schema.Attribute{
			"name":                inputString("The store's name.", notEmpty),
			"mapped_databases":    schema.SetAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "The databases shown, or null for all."},
			"writable_databases":  schema.SetAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "The list of writable databases, if it has one."},
			"mapped_tables":       schema.MapAttribute{Computed: true, ElementType: federationSetOfPatterns, MarkdownDescription: "The tables shown, by database."},
			"access_control_type": outputString("Waggle Dance's own term, such as `READ_ONLY`."),
			"primary":             outputBool("Whether this is the primary store."),
			"available":           outputBool("Whether Waggle Dance can reach the store now."),
		}),
		read: func(ctx context.Context, data *providerData, config tfvalue.Object) (tfvalue.Values, error) {
			admin, err := data.waggleDance()
			if err != nil {
				return nil, err
			}
			store, err := admin.Store(ctx, config.Text("name"))
			return merged(federationValues(store), tfvalue.Values{"access_control_type": store.Access, "primary": store.Primary, "available": store.Available}), err
		},
	}
}

func newFederationsDataSource() datasource.DataSource {
	source := namesDataSource("federations", false, nil).(*dataSource) // Every data source is one.
	source.description = "Lists the names of a Waggle Dance's stores that match a pattern, the primary among them."
	source.read = func(ctx context.Context, data *providerData, config tfvalue.Object) (tfvalue.Values, error) {
		admin, err := data.waggleDance()
		if err != nil {
			return nil, err
		}
		stores, err := admin.Stores(ctx)
		names := []string{}
		for _, store := range stores {
			if meta.MatchPattern(cmp.Or(config.Text("pattern"), "*"), store.Name) {
				names = append(names, store.Name)
			}
		}
		slices.Sort(names)
		return tfvalue.Values{"names": names}, err
	}
	return source
}
