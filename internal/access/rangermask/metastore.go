package rangermask

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"terraform-provider-metastore/internal/access/ranger"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
)

// Metastore tells the catalogs apart that share one Ranger. Staging and production may, and have the same table names.
type Metastore struct {
	// ID is the server's own, if it has one. A copy of its backing database has the same.
	ID string `json:"id,omitempty"`
	// Address is a digest of how the server is reached, which may differ from one runner to another.
	Address string `json:"address"`
}

// Identify takes resolved settings, and the client that was opened with them.
func Identify(ctx context.Context, settings connection.Settings, client *catalog.Client) (Metastore, error) {
	server, err := client.Server(ctx)
	if err != nil {
		return Metastore{}, err
	}
	// The digest is stored, so it must depend neither on a default being spelt out nor on who logs in.
	settings.Catalog, settings.Glue.Profile = strings.ToLower(cmp.Or(settings.Catalog, meta.DefaultCatalog)), ""
	digest := sha256.Sum256([]byte(settings.Identity()))
	m := Metastore{Address: hex.EncodeToString(digest[:8])}
	if server.ID != "" {
		m.ID = server.ID + "/" + settings.Catalog
	}
	return m, nil
}

// mayBe is enough to add a mask. For a write of a table to lift one, the addresses must be the same.
func (m Metastore) mayBe(other Metastore) bool {
	return m.Address == other.Address || m.ID != "" && m.ID == other.ID
}

// PoliciesAmong decodes the mask policies of this metastore among a service's policies.
func (s Service) PoliciesAmong(stored []ranger.Policy, metastore Metastore) (policies []mask.Policy) {
	for _, p := range stored {
		if _, isDefinition := DefinedBy(p); !isDefinition {
			continue
		}
		if d, err := decode(p, s.Type); err == nil && d.metastore.mayBe(metastore) {
			policies = append(policies, d.Policy)
		}
	}
	return policies
}
