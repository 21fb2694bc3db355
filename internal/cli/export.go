package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/backend"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/command/export"
	"terraform-provider-metastore/internal/config/connection"
)

type exportRun struct {
	side
	style, target *string
	options       export.Options
	access        accessExport
	patterns      []string
	out           string
	force         bool
	// written, if set, is told of each folder that has been written.
	written func(*export.Folder)
}

var exportCommand = command{
	use:     "export",
	summary: "Write existing databases as configuration that is ready to plan, as a data dictionary or as dbt sources",
	examples: []string{
		"export --uris thrift://localhost:9083 --database 'sales_*' --out lake",
		"# Tables as .sql files, with their grants",
		"export --database shop --style sql --grants --out lake",
		"# Pages with comments, tags, owners and a graph of the views; and sources for dbt",
		"export --database '*' --style dictionary --out docs",
		"export --database shop --style dbt --out models/sources",
	},
	define: defineExport,
}

func defineExport(flags *pflag.FlagSet) action {
	r := &exportRun{}
	r.bindSelection(flags)
	flags.StringVar(&r.out, "out", "", "`folder` that gets one subfolder for each database")
	r.style = choiceFlag(flags, "style", "`style` of the files: hcl, a resource for each table (default); sql, a table set with .sql files; "+
		"dictionary, a Markdown page for each table; or dbt, its sources.yml", "hcl", "sql", styleDictionary, styleDBT)
	flags.BoolVar(&r.force, "force", false, "replace the files of an earlier export; state and other files stay")
	r.target = choiceFlag(flags, "target", "`catalog` that the configuration is for: same, which imports what is there (default), "+
		"or glue, which creates it anew in the Glue catalog that the --glue flags describe", "same", "glue")
	r.access.bindFlags(flags)
	return r.run
}

// bindSelection defines the flags that say what is read, and from where.
func (r *exportRun) bindSelection(flags *pflag.FlagSet) {
	flags.Func("database", databaseUsage, func(text string) error {
		return appendTo(&r.patterns)(strings.ReplaceAll(text, "|", ","))
	})
	flags.BoolVar(&r.options.Constraints, "constraints", true, "read constraints, at one to six calls for each table")
	flags.Func("ignore-properties", "`pattern` of property keys to leave out, as the provider's ignore_properties", appendTo((*[]string)(&r.options.Ignore)))
	r.bind(flags, "")
}

func (r *exportRun) run(ctx context.Context, stdout, stderr io.Writer) error {
	if len(r.patterns) == 0 && !r.access.needsNoDatabase() || r.out == "" {
		return usageError("export needs --database and --out, as in: export --database shop --out lake")
	}
	if r.writesDocuments() && (*r.target != "same" || len(r.access.given()) > 0 || r.access.needsNoDatabase()) {
		return usageError("--style " + *r.style + " declares nothing, so it takes neither --target nor access rules")
	}
	if r.access.withServices && len(r.access.rangerServices) == 0 {
		return usageError("--ranger-services adds the services that --ranger names, and there is none")
	}
	if err := r.resolve(); err != nil {
		return err
	}
	r.options.Files = backend.OpenerOf(ctx).Storage(r.options.Files)
	databases, err := r.matchDatabases(ctx)
	if err != nil {
		return err
	}
	// An occupied folder stops the export before it writes any.
	for _, database := range databases {
		if err := r.checkFolder(export.Path(r.out, database)); err != nil {
			return err
		}
	}
	if r.writesDocuments() {
		return r.exportDocuments(ctx, databases, stdout, stderr)
	}
	if err := r.exportSites(ctx, stdout, stderr); err != nil {
		return err
	}
	return r.exportDatabases(ctx, databases, stdout, stderr)
}

// resolve keeps the flags' settings for the provider block. What comes from the environment stays there.
func (r *exportRun) resolve() (err error) {
	r.options.SQL = *r.style == "sql"
	r.options.Provider = export.ProviderSettings(r.settings)
	if *r.target == "glue" {
		r.options.ForGlue = true
		if err := r.aimAtGlue(); err != nil {
			return err
		}
	}
	if r.settings, err = r.settings.Resolve(); err != nil {
		return err
	}
	return r.access.extend(r.settings, &r.options)
}

// aimAtGlue moves the Glue settings from the connection to the provider block.
func (r *exportRun) aimAtGlue() error {
	if a := r.access; a.grants || a.pathACLs || a.needsNoDatabase() {
		return usageError("--target glue carries no access rules over. Export those in a run of their own")
	}
	target := r.settings.Glue
	if target == (connection.Glue{}) {
		target.Enabled = new(true)
	}
	if _, err := (connection.Settings{Glue: target}).Resolve(); err != nil {
		return err
	}
	r.options.Provider = []export.Attribute{export.GlueSettings(target)}
	r.settings.Glue = connection.Glue{Enabled: new(false)}
	return nil
}

func (r *exportRun) open(ctx context.Context) (*catalog.Client, error) {
	return backend.OpenerOf(ctx).Open(r.settings, catalog.Config{ReadOnly: true})
}

func (r *exportRun) matchDatabases(ctx context.Context) ([]string, error) {
	if len(r.patterns) == 0 {
		return nil, nil
	}
	client, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	var databases []string
	for _, pattern := range r.patterns {
		matched, err := client.MatchDatabases(ctx, []string{pattern})
		if err != nil {
			return nil, err
		}
		if len(matched) == 0 {
			return nil, fmt.Errorf("no database that the server shows to %s matches %s", client.User(), pattern)
		}
		databases = append(databases, matched...)
	}
	slices.Sort(databases)
	return slices.Compact(databases), nil
}

func (r *exportRun) checkFolder(path string) error {
	switch err := export.CheckVacant(path); {
	case errors.Is(err, export.ErrOccupied) && !r.force:
		return fmt.Errorf("%w, so nothing was written. Choose another --out, or add --force to replace an earlier export", err)
	case err != nil && !errors.Is(err, export.ErrOccupied):
		return fmt.Errorf("--out: %w", err)
	case r.writesDocuments():
		return nil
	}
	return export.CheckKeepsRules(path, r.access.given())
}

func (r *exportRun) write(folder *export.Folder, path string, stdout, stderr io.Writer) error {
	if err := folder.Write(path, r.force); err != nil {
		return err
	}
	if r.written != nil {
		r.written(folder)
	}
	for _, skip := range folder.Skipped {
		fmt.Fprintln(stderr, "Skipped", skip)
	}
	_, err := fmt.Fprintf(stdout, "Wrote %s: %s\n", path, folder.Summary())
	return err
}
