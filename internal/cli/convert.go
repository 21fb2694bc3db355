package cli

import (
	"context"
	"io"

	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/command/convert"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/report"
)

var convertCommand = command{
	use:     "convert",
	summary: "Convert Hive tables to Iceberg in place, or report which are ready",
	about: "It reads the footer of every file first, and refuses a table that would return other rows. It writes no data file.\n" +
		"Stop the tables' writers, since only engines with Iceberg's library can use them afterwards.\n" +
		"Run it again to finish after a fault. Exit status: 0 done, 2 some table was refused or failed, 1 the command failed.",
	examples: []string{
		"# Which tables of the lake are ready, and why are the others not?",
		"convert --database '*' --dry-run --format markdown",
		"convert --database shop --name 'orders*'",
		"# Take it back, as long as no engine has committed",
		"convert --database shop --name orders --revert",
	},
	judges: true,
	define: defineConvert,
}

func defineConvert(flags *pflag.FlagSet) action {
	tables := newTablesRun(flags)
	var options convert.Options
	flags.BoolVar(&options.Revert, "revert", false, "make converted tables the Hive tables that they were")
	flags.Func("allow", "`entry` that a refusal prints, as in allow_changes; repeat it or use commas for several", appendTo(&options.Allowed))
	writing := writingFlags(flags, "only say which tables are ready, and why the others are not",
		"the provider's managed_by, without which a table that has this `mark` is refused")
	return func(ctx context.Context, stdout, stderr io.Writer) error {
		for _, entry := range options.Allowed {
			if err := reconcile.CheckEntry(entry); err != nil {
				return usageError("--allow: " + err.Error())
			}
		}
		config := writing()
		// A readiness report covers the tables of every team.
		if options.DryRun = config.ReadOnly; options.DryRun && *config.ManagedBy == "" {
			config.ManagedBy = nil
		}
		return tables.run(ctx, stdout, stderr, config, func(ctx context.Context, env reconcile.Env, progress *progress) (*report.Report, error) {
			options.Env, options.Databases, options.Names, options.Progress = env, tables.databases, tables.names, progress.step
			return convert.Run(ctx, options)
		})
	}
}
