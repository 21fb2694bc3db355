package cli

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/backend"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/lock"
	"terraform-provider-metastore/internal/config/accessconfig"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/report"
	"terraform-provider-metastore/internal/storage/filestore"
)

// lake has the flags that name a catalog and the storage of its tables.
type lake struct {
	side
	hdfs accessconfig.HDFS
}

func (l *lake) bindFlags(flags *pflag.FlagSet) {
	l.bind(flags, "")
	bindStorageFlags(flags, &l.hdfs)
}

// bindStorageFlags lists those of HDFS among the connection flags.
func bindStorageFlags(flags *pflag.FlagSet, hdfs *accessconfig.HDFS) {
	group := pflag.NewFlagSet(connectionHeading, pflag.ContinueOnError)
	bindHDFSFlags(group, hdfs)
	addGroup(flags, group)
}

// open also returns the resolved settings. The caller closes the client.
func (l *lake) open(ctx context.Context, config catalog.Config) (env reconcile.Env, settings connection.Settings, err error) {
	if settings, err = l.settings.Resolve(); err != nil {
		return env, settings, err
	}
	env.Files = backend.OpenerOf(ctx).Storage(filestore.WithHDFS(l.hdfs, settings))
	config.Files = env.Files
	env.Client, err = backend.OpenerOf(ctx).Open(settings, config)
	return env, settings, err
}

// tablesRun is what the commands share that work through the tables of some databases, and print one report.
type tablesRun struct {
	lake
	command          string
	databases, names []string
	write            func(io.Writer, *report.Report) error
}

func newTablesRun(flags *pflag.FlagSet) *tablesRun {
	r := &tablesRun{command: flags.Name(), write: formatFlag(flags)}
	flags.Func("database", databaseUsage, appendTo(&r.databases))
	flags.Func("name", "`pattern` of the tables; repeat it or use commas for several", appendTo(&r.names))
	r.bindFlags(flags)
	return r
}

func (r *tablesRun) run(
	ctx context.Context, stdout, stderr io.Writer, config catalog.Config, work func(context.Context, reconcile.Env, *progress) (*report.Report, error),
) error {
	if len(r.databases) == 0 {
		return usageError(r.command + " needs --database, as in: " + r.command + " --database shop. For all of them, use '*'")
	}
	env, _, err := r.open(ctx, config)
	if err != nil {
		return err
	}
	defer env.Client.Close()
	progress := newProgress(stderr)
	result, err := work(driver.WithPatience(ctx), env, progress)
	progress.clear()
	if err != nil {
		return err
	}
	return r.write(stdout, result)
}

// writingFlags defines --dry-run, --managed-by and --locking, and returns the function that gives the client's settings for them.
func writingFlags(flags *pflag.FlagSet, dryRunUsage, managedByUsage string) func() catalog.Config {
	dryRun, managedBy, locking := flags.Bool("dry-run", false, dryRunUsage), flags.String("managed-by", "", managedByUsage), lockingFlag(flags)
	return func() catalog.Config {
		return catalog.Config{ReadOnly: *dryRun, LockMode: lock.Mode(*locking), ManagedBy: new(strings.TrimSpace(*managedBy))}
	}
}
