package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/command/doctor"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/report"
)

var doctorCommand = command{
	use:     "doctor [PATH...]",
	summary: "Compare the catalog with storage, and say what is wrong and what would help",
	about: "It writes nothing. The .sql and .tf files at the paths, or else below the current folder, may waive findings.\n" +
		"Exit status: 0 no errors, 2 errors found, 1 the command failed.",
	examples: []string{
		"doctor --database shop",
		"doctor --database '*' --stale-days 30 --format markdown lake > health.md",
	},
	extensions: []string{"sql", "hql", "tf", "tofu"},
	judges:     true,
	define:     defineDoctor,
}

func defineDoctor(flags *pflag.FlagSet) action {
	tables := newTablesRun(flags)
	var options doctor.Options
	flags.IntVar(&options.StaleDays, "stale-days", doctor.DefaultStaleDays, "report the tables that have not been written for so many `days`; 0 for none")
	loadRules := rulesFlag(flags)
	return func(ctx context.Context, stdout, stderr io.Writer) (err error) {
		if options.StaleDays < 0 {
			return usageError("--stale-days cannot be negative")
		}
		if options.Declarations = flags.Args(); flags.NArg() == 0 && isProjectFolder() {
			options.Declarations = []string{"."}
		}
		if options.Rules, err = loadRules(cmp.Or(flags.Arg(0), ".")); err != nil {
			return err
		}
		return tables.run(ctx, stdout, stderr, catalog.Config{ReadOnly: true}, func(ctx context.Context, env reconcile.Env, progress *progress) (*report.Report, error) {
			options.Env, options.Databases, options.Names, options.Progress = env, tables.databases, tables.names, progress.step
			return doctor.Run(ctx, options)
		})
	}
}

// isProjectFolder is false in the root and the home folder, where containers and cron start, and where a search for
// declarations would go through all that is on the disk.
func isProjectFolder() bool {
	current, err := os.Getwd()
	home, _ := os.UserHomeDir()
	return err == nil && current != filepath.Dir(current) && current != filepath.Clean(home)
}
