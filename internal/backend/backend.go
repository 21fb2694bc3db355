// Package backend opens the catalog that connection settings point at, for the provider and its commands alike.
package backend

import (
	"time"

	"terraform-provider-metastore/internal/backend/glue"
	"terraform-provider-metastore/internal/backend/hms"
	"terraform-provider-metastore/internal/backend/icebergrest"
	"terraform-provider-metastore/internal/backend/waggledance"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/config/connection"
)

// longestSettle caps the wait for a write that timed out to show up after all.
const longestSettle = 15 * time.Second

// Open takes resolved settings. It makes no call.
func Open(settings connection.Settings, config catalog.Config) (*catalog.Client, error) {
	config.User, config.LostReplyWait = settings.User, min(settings.Timeout, longestSettle)
	if settings.UsesGlue() {
		return catalog.New(glue.New(settings), config), nil
	}
	if settings.UsesIcebergREST() {
		rest, err := icebergrest.New(settings)
		if err != nil {
			return nil, err
		}
		return catalog.New(rest, config), nil
	}
	metastore, err := hms.New(settings)
	if err != nil {
		return nil, err
	}
	admin, err := waggledance.NewAdmin(settings)
	if err != nil {
		return nil, err
	}
	return catalog.New(hms.Federate(metastore, admin), config), nil
}
