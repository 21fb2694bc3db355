package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/access/rangermask"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/lock"
	"terraform-provider-metastore/internal/catalog/undo"
	"terraform-provider-metastore/internal/command/restore"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/reconcile/masking"
	"terraform-provider-metastore/internal/report"
)

var restoreCommand = command{
	use:     "restore DB.TABLE",
	summary: "Bring a dropped table back from its undo record",
	about: "The provider writes a record before each drop that keeps the files, and backup writes records of live tables.\n" +
		"Run it again to finish after a fault. The exit status is 2 if the restore is refused, and 1 if it failed.",
	examples: []string{
		"# See the records, and what the newest one would bring back",
		"restore shop.orders --list",
		"restore shop.orders --dry-run",
		"# Restore the table as it was at the end of a day, under another name",
		"restore shop.orders --at 2026-03-01 --to orders_march",
	},
	judges: true,
	define: defineRestore,
}

var backupCommand = command{
	use:      "backup",
	summary:  "Write undo records of live tables, for restore after an engine's drop",
	about:    "It only reads the catalog, and copies no data file. The exit status is 2 if some table got no record, and 1 if it failed.",
	examples: []string{"backup --database 'sales_*' --undo-location s3://lake-admin/undo"},
	judges:   true,
	define:   defineBackup,
}

func defineRestore(flags *pflag.FlagSet) action {
	var lake lake
	var systems accessSystems
	var options restore.Options
	list := flags.Bool("list", false, "only list the table's records")
	to := flags.String("to", "", "`name` for the restored table, as TABLE or DB.TABLE")
	flags.Func("at", "take the newest record from this `time` or earlier: a date in UTC, a time such as 2026-03-01T09:00:00Z, or an ID of --list",
		func(text string) (err error) {
			options.At, err = parseRecordTime(text)
			return err
		})
	flags.StringVar(&options.Metadata, "metadata", "", "metadata `file` that an Iceberg table is to point at, in place of the recorded one")
	flags.BoolVar(&options.DryRun, "dry-run", false, "only say what would be restored")
	locking, write := lockingFlag(flags), formatFlag(flags)
	lake.bindFlags(flags)
	masks := pflag.NewFlagSet("Flags of Ranger, in which the masks of tagged columns are stored first", pflag.ContinueOnError)
	bindRangerFlags(masks, &systems.ranger)
	addGroup(flags, masks)
	return func(ctx context.Context, stdout, _ io.Writer) (err error) {
		if flags.NArg() != 1 {
			return usageError("restore needs one table, as in: restore shop.orders")
		}
		if options.Table, err = meta.ParseName(flags.Arg(0)); err != nil {
			return usageError(err.Error())
		}
		if options.To = meta.NewName(options.Table.Database, cmp.Or(*to, options.Table.Object)); strings.Contains(*to, ".") {
			options.To, err = meta.ParseName(*to)
		}
		if err = cmp.Or(err, meta.CheckObjectName(options.To.Object)); err != nil {
			return usageError("--to: " + err.Error())
		}
		env, settings, err := lake.open(ctx, catalog.Config{ReadOnly: *list || options.DryRun, LockMode: lock.Mode(*locking)})
		if err != nil {
			return err
		}
		defer env.Client.Close()
		access := systems.around(settings, env.Client, lake.hdfs)
		env.Masks = &masking.Run{Keeper: &rangermask.Keeper{Open: access.Ranger, Identify: access.Identify}}
		var result *report.Report
		if options.Env = env; *list {
			result, err = restore.List(driver.WithPatience(ctx), env, options.Table)
		} else {
			result, err = restore.Run(driver.WithPatience(ctx), options)
		}
		if err != nil {
			return err
		}
		return write(stdout, result)
	}
}

// parseRecordTime takes a date for the end of that day.
func parseRecordTime(text string) (time.Time, error) {
	text = strings.ToUpper(strings.TrimSpace(text))
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day.AddDate(0, 0, 1).Add(-time.Nanosecond), nil
	}
	for _, layout := range []string{undo.IDLayout, time.RFC3339} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	return time.Time{}, errors.New("use a date such as 2026-03-01, a time such as 2026-03-01T09:00:00Z, or an ID that --list shows")
}

func defineBackup(flags *pflag.FlagSet) action {
	tables := newTablesRun(flags)
	return func(ctx context.Context, stdout, stderr io.Writer) error {
		return tables.run(ctx, stdout, stderr, catalog.Config{ReadOnly: true}, func(ctx context.Context, env reconcile.Env, progress *progress) (*report.Report, error) {
			return restore.Backup(ctx, restore.BackupOptions{
				Client: env.Client, Databases: tables.databases, Names: tables.names,
				Progress: func(done, total int) { progress.step("Writing records", done, total) },
			})
		})
	}
}
