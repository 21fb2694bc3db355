package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"terraform-provider-metastore/internal/backend"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/finding"
)

// checkCommand prints each fact as it is found, and stops at the first failure. A feature that is missing is no failure.
func checkCommand(flags *flag.FlagSet) action {
	var given connection.Settings
	given.BindFlags(flags)
	return func(ctx context.Context, stdout, _ io.Writer) error {
		settings, err := given.Resolve()
		if err != nil {
			return err
		}
		client, err := backend.Open(settings, catalog.Config{ReadOnly: true})
		if err != nil {
			return err
		}
		defer client.Close()
		for _, probe := range client.Probes() {
			fact, err := probe.Find(ctx)
			if found, ok := errors.AsType[finding.Finding](err); ok && found.Remedy.Action == finding.SkipLocks {
				fact = fmt.Sprintf("not available, so writes need locking { mode = \"none\" }: %v", err)
			} else if err != nil {
				return err
			}
			if fact != "" {
				fmt.Fprintf(stdout, "%-9s%s\n", probe.Label, strings.ReplaceAll(fact, "\n", "\n         "))
			}
		}
		return nil
	}
}
