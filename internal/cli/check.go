package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"terraform-provider-metastore/internal/backend/hms"
	"terraform-provider-metastore/internal/backend/waggledance"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/meta"
)

func checkCommand(flags *flag.FlagSet) action {
	var given connection.Settings
	given.BindFlags(flags)
	return func(ctx context.Context, stdout, _ io.Writer) error {
		settings, err := given.Resolve()
		if err != nil {
			return err
		}
		if settings.UsesGlue() {
			return checkGlue(ctx, settings, stdout)
		}
		admin, err := settings.WaggleDanceAdmin()
		if err != nil {
			return err
		}
		client, err := hms.New(settings)
		if err != nil {
			return err
		}
		defer client.Close()
		return checkup{settings, hms.Federate(client, admin), admin}.report(ctx, stdout)
	}
}

// checkup only reads, and takes no lock.
type checkup struct {
	settings connection.Settings
	client   *hms.Federated
	admin    *waggledance.Admin
}

func (c checkup) report(ctx context.Context, stdout io.Writer) error {
	return runChecks(ctx, stdout, []checkStep{
		{"Server", c.server},
		{"URIs", c.uris},
		{"Login", func(context.Context) (string, error) { return c.settings.DescribeLogin(), nil }},
		{"Catalog", c.catalog},
		{"Locks", c.locks},
		{"Events", c.events},
		{"Stores", c.stores},
	})
}

type checkStep struct {
	label string
	find  func(context.Context) (string, error)
}

// runChecks prints each finding as it is made, and stops at the first failure. A feature that is missing is no failure.
func runChecks(ctx context.Context, stdout io.Writer, steps []checkStep) error {
	for _, step := range steps {
		finding, err := step.find(ctx)
		if err != nil {
			return err
		}
		if finding != "" {
			fmt.Fprintf(stdout, "%-9s%s\n", step.label, strings.ReplaceAll(finding, "\n", "\n         "))
		}
	}
	return nil
}

func (c checkup) server(ctx context.Context) (string, error) {
	server, err := c.client.Server(ctx)
	if err != nil {
		return "", err
	}
	proxied, err := c.client.IsWaggleDance(ctx)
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

// uris tries each server alone, since failover hides one that is down.
func (c checkup) uris(ctx context.Context) (string, error) {
	if len(c.settings.URIs) == 1 {
		return c.settings.URIs[0] + " answers", nil
	}
	var lines []string
	for _, uri := range c.settings.URIs {
		alone := c.settings
		alone.URIs = []string{uri}
		client, err := hms.New(alone)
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

func (c checkup) catalog(ctx context.Context) (string, error) {
	if c.settings.Catalog != "" {
		if _, err := catalog.New(c.client, catalog.Config{}).Catalog(ctx, c.settings.Catalog); err != nil {
			return "", fmt.Errorf("cannot read the catalog %s: %w", c.settings.Catalog, err)
		}
	}
	databases, err := c.client.DatabaseNames(ctx)
	return fmt.Sprintf("%s; databases: %d", cmp.Or(c.settings.Catalog, meta.DefaultCatalog), len(databases)), err
}

func (c checkup) locks(ctx context.Context) (string, error) {
	locks, err := c.client.Locks(ctx)
	if errors.Is(err, catalog.ErrRefused) {
		return fmt.Sprintf("not available, so writes need locking { mode = \"none\" }: %v", err), nil
	}
	return fmt.Sprintf("supported; held or waiting: %d", len(locks)), err
}

func (c checkup) events(ctx context.Context) (string, error) {
	id, err := c.client.EventID(ctx)
	switch {
	case errors.Is(err, catalog.ErrRefused):
		return fmt.Sprintf("not readable, which usually means that the user needs proxy-user rights: %v", err), nil
	case id == 0:
		return "none recorded: the server has no DbNotificationListener, or nothing has changed yet", err
	default:
		return fmt.Sprintf("recorded; the latest is number %d", id), err
	}
}

func (c checkup) stores(ctx context.Context) (string, error) {
	if c.admin == nil {
		proxied, err := c.client.IsWaggleDance(ctx)
		if !proxied {
			return "", err
		}
		return "unknown without the admin API's URL, so a store that is down will look as if its databases were deleted", nil
	}
	stores, err := c.admin.Stores(ctx)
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
