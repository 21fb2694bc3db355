package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/backend"
	"terraform-provider-metastore/internal/command/export"
	"terraform-provider-metastore/internal/command/scaffold"
	"terraform-provider-metastore/internal/config/release"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/project/repository"
)

var initCommand = command{
	use:     "init",
	summary: "Write a whole repository for existing databases, with its jobs",
	about: "Each database gets a folder and a state. Beside them go the state backend's settings, house rules, a pre-commit hook,\n" +
		"a README, and jobs that call ci. It only reads the server, and overwrites nothing. Run it again to add databases,\n" +
		"and with --ci to get back any other file that is missing.",
	examples: []string{
		"init --uris thrift://localhost:9083 --database '*' --out lake",
		"init --database shop,'sales_*' --ci gitlab --terraform tofu --out lake",
	},
	define: defineInit,
}

// initRun is an export with more files around it.
type initRun struct {
	exportRun
	flags              *pflag.FlagSet
	service, terraform *string
}

func defineInit(flags *pflag.FlagSet) action {
	r := &initRun{flags: flags}
	r.bindSelection(flags)
	flags.StringVar(&r.out, "out", "", "`folder` of the repository")
	r.style = choiceFlag(flags, "style", "`style` of tables: sql, a table set with .sql files (default), or hcl, a resource each", "sql", "hcl")
	r.service = choiceFlag(flags, "ci", "`service` that runs the jobs: github (default) or gitlab", scaffold.GitHub, scaffold.GitLab)
	r.terraform = choiceFlag(flags, "terraform", "`program` that the jobs run: terraform (default) or tofu", "terraform", "tofu")
	flags.StringVar(&r.options.ManagedBy, "managed-by", "", "`name` that each folder's managed_by starts with, as in NAME/shop (default: the name of --out)")
	r.target = new("same")
	bindStorageFlags(flags, &r.access.hdfs)
	return r.run
}

func (r *initRun) run(ctx context.Context, stdout, stderr io.Writer) error {
	if len(r.patterns) == 0 || r.out == "" {
		return usageError("init needs --database and --out, as in: init --database '*' --out lake")
	}
	absolute, err := filepath.Abs(r.out)
	if err != nil {
		return err
	}
	r.options.ManagedBy, r.options.TakesNewFiles = cmp.Or(r.options.ManagedBy, filepath.Base(absolute)), true
	if err := r.resolve(); err != nil {
		return err
	}
	r.options.Files = backend.OpenerOf(ctx).Storage(r.options.Files)
	selected, err := r.matchDatabases(ctx)
	if err != nil {
		return err
	}
	others, err := r.otherDatabases(ctx, selected)
	if err != nil {
		return err
	}
	fresh, err := r.withoutFolders(selected, stdout)
	if err != nil {
		return err
	}
	options := scaffold.Options{Service: *r.service, Terraform: *r.terraform, Ignored: others}
	r.written = func(folder *export.Folder) { options.Ignored = append(options.Ignored, folder.SkippedTables()...) }
	// The databases that were written are of no use without the rest.
	exportErr := r.exportDatabases(ctx, fresh, stdout, stderr)
	if ctx.Err() != nil {
		return exportErr
	}
	return errors.Join(exportErr, r.writeOwnFiles(options, stdout))
}

func (r *initRun) otherDatabases(ctx context.Context, selected []string) ([]string, error) {
	client, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	names, err := client.DatabaseNames(ctx)
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(selected, name) }), err
}

// withoutFolders leaves out the databases that the repository has, also under another folder's name.
func (r *initRun) withoutFolders(databases []string, stdout io.Writer) (fresh []string, err error) {
	existing, err := repository.Open(r.out)
	if errors.Is(err, fs.ErrNotExist) {
		return databases, nil
	} else if err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	for _, database := range databases {
		path := export.Path(r.out, database)
		declarer := slices.IndexFunc(existing.Folders, func(f *repository.Folder) bool { return f.MayDeclare(meta.NewName(database, "").Database) })
		switch err := export.CheckVacant(path); {
		case declarer >= 0:
			fmt.Fprintf(stdout, "Kept %s, which declares %s\n", existing.Folders[declarer].Path, database)
		case errors.Is(err, export.ErrOccupied):
			fmt.Fprintf(stdout, "Left out %s, since %s has other files. Move them, or use export with another --out\n", database, path)
		case err != nil:
			return nil, fmt.Errorf("--out: %w", err)
		default:
			fresh = append(fresh, database)
		}
	}
	return fresh, nil
}

func (r *initRun) writeOwnFiles(options scaffold.Options, stdout io.Writer) error {
	_, err := os.Stat(filepath.Join(r.out, repository.SettingsFile))
	isFirstRun := err != nil
	// A job or a hook that is missing by then was deleted on purpose.
	if !isFirstRun && !r.flags.Changed("ci") {
		return nil
	}
	files, err := scaffold.Files(options)
	if err != nil {
		return err
	}
	for _, file := range files {
		isCreated, err := file.Create(r.out)
		path, missing := filepath.Join(r.out, file.Path), file.MissingPatterns(r.out)
		switch {
		case err != nil:
			return err
		case isCreated:
			fmt.Fprintln(stdout, "Wrote", path)
		case isFirstRun && missing != nil:
			fmt.Fprintf(stdout, "Kept your %s. Add these lines to it: %s\n", path, strings.Join(missing, " "))
		case isFirstRun:
			fmt.Fprintf(stdout, "Kept your %s. To see what init would put there, run it with another --out\n", path)
		}
	}
	if isFirstRun {
		fmt.Fprintf(stdout, "\nNext, set the state backend in %s, and run this beside it: %s ci review\n",
			filepath.Join(r.out, repository.SettingsFile), release.Program)
	}
	return nil
}
