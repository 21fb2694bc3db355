package provider

import (
	"context"
	"errors"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-metastore/internal/backend"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

// An unknown setting never falls back on the environment or a default, which could lead to the wrong server.
var errSettingsUnknown = errors.New("the provider's settings depend on values that are known only after an apply. " +
	"Apply what they depend on first, with -target")

// providerData is what one provider block gives its resources and data sources. Its functions do their work on first
// use, so a block needs only the settings of the systems in use.
type providerData struct {
	config tfvalue.Object
	// known is false during a plan in which some setting is not known yet.
	known    bool
	ignore   meta.IgnorePatterns
	settings func() (connection.Settings, error)
	catalog  func() (*catalog.Client, error)
	access   accessClients
	files    catalog.Files
}

func newProviderData(config tfvalue.Object, known bool) *providerData {
	data := &providerData{config: config, known: known, ignore: config.Strings("ignore_properties"), files: newFiles(config)}
	data.settings = sync.OnceValues(func() (connection.Settings, error) {
		if !known {
			return connection.Settings{}, errSettingsUnknown
		}
		return connectionSettings(config).Resolve()
	})
	data.catalog = sync.OnceValues(func() (*catalog.Client, error) {
		settings, err := data.settings()
		if err != nil {
			return nil, err
		}
		return backend.Open(settings, catalogConfig(config))
	})
	data.access = newAccessClients(data)
	return data
}

// configured is embedded in every resource, and gives it the provider's data.
type configured struct{ data *providerData }

func (c *configured) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	c.data = dataOf(req.ProviderData)
}

// dataOf stands in for a provider that is not configured, as during validation, with one whose settings are unknown.
func dataOf(configured any) *providerData {
	if data, ok := configured.(*providerData); ok {
		return data
	}
	return newProviderData(nil, false)
}
