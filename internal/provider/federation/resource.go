// Package federation has the resource and the data sources of Waggle Dance's federated stores.
package federation

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-metastore/internal/backend/waggledance"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/provider/record"
	"terraform-provider-metastore/internal/provider/settings"
)

var notInPrefix = regexp.MustCompile(`[.-]`)

// NewResource returns metastore_federation.
func NewResource() resource.Resource {
	return &record.Resource[waggledance.Admin]{
		Noun: "federation",
		Layout: schema.Schema{
			MarkdownDescription: "A federated store of a Waggle Dance, managed through the admin API that the provider's `waggle_dance` block " +
				"names. That API has no update, so a change removes the store and adds it again, and its databases are absent for that " +
				"moment. Settings that have no attribute here, such as a tunnel, are kept. The metastore behind the store is never touched.",
			Attributes: federationAttributes(),
		},
		Open:    openAdmin,
		Naming:  []string{"name"},
		ID:      func(o attrs.Object) string { return o.Text("name") },
		ParseID: func(id string) (attrs.Values, error) { return attrs.Values{"name": id}, nil },
		Same:    sameSettings,
		Default: func(config, plan attrs.Object) {
			if config.IsNull("database_prefix") && plan.Known("name") {
				plan.Set("database_prefix", notInPrefix.ReplaceAllString(strings.ToLower(plan.Text("name")), "_")+"_")
			}
		},
		Fetch: func(ctx context.Context, admin *waggledance.Admin, state attrs.Object) (attrs.Values, error) {
			store, err := readFederated(ctx, admin, state.Text("name"))
			if state.IsNull("uris") {
				return federationValues(store), err
			}
			return drift(state, store), err
		},
		Write: write,
		Remove: func(ctx context.Context, admin *waggledance.Admin, state attrs.Object) error {
			return admin.Remove(ctx, state.Text("name"))
		},
	}
}

func openAdmin(d *settings.Data) (*waggledance.Admin, error) {
	given, err := d.Connection()
	if err != nil {
		return nil, err
	}
	admin, err := waggledance.NewAdmin(given)
	if admin == nil && err == nil {
		err = errors.New("the provider does not know Waggle Dance's admin API: set url in its waggle_dance block, or METASTORE_WAGGLE_DANCE_URL")
	}
	return admin, err
}

func readFederated(ctx context.Context, admin *waggledance.Admin, name string) (waggledance.Store, error) {
	store, err := admin.Store(ctx, name)
	if store.Primary {
		err = finding.Errorf(finding.OnlyRead.Remedy(), "this is the primary store, which only Waggle Dance's own configuration sets")
	}
	return store, err
}

func write(ctx context.Context, admin *waggledance.Admin, c record.Change) error {
	if c.State == nil {
		return admin.Add(ctx, withFederationSettings(waggledance.Store{}, c.Plan))
	}
	current, err := readFederated(ctx, admin, c.State.Text("name"))
	if err != nil {
		return err
	}
	planned := withFederationSettings(current, c.Plan)
	if drifted := drift(c.State, current); len(drifted) > 0 && !planned.SameSettings(current) {
		return catalog.Conflict(slices.Sorted(maps.Keys(drifted))...)
	}
	return admin.Replace(ctx, current, planned)
}
