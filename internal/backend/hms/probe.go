package hms

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// Probes implements catalog.Prober.
func (f *Federated) Probes() []catalog.Probe {
	return []catalog.Probe{
		{Label: "Server", Find: f.probeServer},
		{Label: "URIs", Find: f.probeURIs},
		{Label: "Login", Find: func(context.Context) (string, error) { return f.settings.DescribeLogin(), nil }},
		{Label: "Catalog", Find: f.probeCatalog},
		{Label: "Locks", Find: f.probeLocks},
		{Label: "Events", Find: f.probeEvents},
		{Label: "Stores", Find: f.probeStores},
	}
}

func (f *Federated) probeServer(ctx context.Context) (string, error) {
	server, err := f.Server(ctx)
	if err != nil {
		return "", err
	}
	proxied, err := f.IsWaggleDance(ctx)
	line := "2"
	if server.DataConnectors {
		line = "4"
	} else if server.Catalogs {
		line = "3"
	}
	if proxied {
		return "Waggle Dance, with the calls of Hive " + line, err
	}
	return fmt.Sprintf("Hive Metastore %s (it reports the version %q)", line, server.Version), err
}

// probeURIs tries each server alone, since failover hides one that is down.
func (f *Federated) probeURIs(ctx context.Context) (string, error) {
	if len(f.settings.URIs) == 1 {
		return f.settings.URIs[0] + " answers", nil
	}
	var lines []string
	for _, uri := range f.settings.URIs {
		alone := f.settings
		alone.URIs = []string{uri}
		client, err := New(alone)
		if err != nil {
			return "", err
		}
		if _, err := client.Server(ctx); err != nil {
			lines = append(lines, fmt.Sprintf("%s FAILS: %v", uri, err))
		} else {
			lines = append(lines, uri+" answers")
		}
		client.Close()
	}
	return strings.Join(lines, "\n"), nil
}

func (f *Federated) probeCatalog(ctx context.Context) (string, error) {
	if f.settings.Catalog != "" {
		if _, err := catalog.New(f, catalog.Config{}).Catalog(ctx, f.settings.Catalog); err != nil {
			return "", fmt.Errorf("cannot read the catalog %s: %w", f.settings.Catalog, err)
		}
	}
	databases, err := f.DatabaseNames(ctx)
	return fmt.Sprintf("%s; databases: %d", cmp.Or(f.settings.Catalog, meta.DefaultCatalog), len(databases)), err
}

func (f *Federated) probeLocks(ctx context.Context) (string, error) {
	locks, err := f.Locks(ctx)
	if errors.Is(err, driver.ErrRefused) {
		return "", finding.Errorf(finding.SkipLocks.Remedy(), "%w", err)
	}
	return fmt.Sprintf("supported; held or waiting: %d", len(locks)), err
}

func (f *Federated) probeEvents(ctx context.Context) (string, error) {
	id, err := f.EventID(ctx)
	switch {
	case errors.Is(err, driver.ErrRefused):
		return fmt.Sprintf("not readable, which usually means that the user needs proxy-user rights: %v", err), nil
	case id == 0:
		return "none recorded: the server has no DbNotificationListener, or nothing has changed yet", err
	default:
		return fmt.Sprintf("recorded; the latest is number %d", id), err
	}
}

func (f *Federated) probeStores(ctx context.Context) (string, error) {
	if f.admin == nil {
		proxied, err := f.IsWaggleDance(ctx)
		if !proxied {
			return "", err
		}
		return "unknown without the admin API's URL, so a store that is down will look as if its databases were deleted", nil
	}
	stores, err := f.admin.Stores(ctx)
	lines := make([]string, len(stores))
	for i, store := range stores {
		state := "is DOWN"
		if store.Available {
			state = "is up"
		}
		lines[i] = fmt.Sprintf("%s %s; prefix %q, %s", store.Name, state, store.Prefix, store.Access)
	}
	return strings.Join(lines, "\n"), err
}
