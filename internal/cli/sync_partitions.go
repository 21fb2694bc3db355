package cli

import (
	"context"
	"io"

	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/command/syncpartitions"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/report"
)

var syncPartitionsCommand = command{
	use:     "sync-partitions",
	summary: "Register the partition folders that storage has and the catalog lacks",
	about: "It lists each folder that it skips, and why. It changes no file, and is safe while engines add partitions.\n" +
		"Run it again to finish after a fault. Exit status: 0 done, 2 some table could not be synced, 1 the command failed.",
	examples: []string{
		"sync-partitions --database shop",
		"# See what one table would gain and lose",
		"sync-partitions --database shop --name orders --drop-missing --dry-run",
	},
	judges: true,
	define: defineSyncPartitions,
}

func defineSyncPartitions(flags *pflag.FlagSet) action {
	tables := newTablesRun(flags)
	dropMissing := flags.Bool("drop-missing", false, "also drop the partitions whose folders are gone, after writing an undo record")
	writing := writingFlags(flags, "only say what would change",
		"the provider's managed_by, without which --drop-missing leaves a table that has this `mark` alone")
	return func(ctx context.Context, stdout, stderr io.Writer) error {
		config := writing()
		return tables.run(ctx, stdout, stderr, config, func(ctx context.Context, env reconcile.Env, progress *progress) (*report.Report, error) {
			return syncpartitions.Run(ctx, syncpartitions.Options{
				Client: env.Client, Databases: tables.databases, Names: tables.names, DryRun: config.ReadOnly, DropMissing: *dropMissing, Progress: progress.step,
			})
		})
	}
}
