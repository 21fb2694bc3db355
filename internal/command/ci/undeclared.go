package ci

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/project/repository"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/report"
)

// declarations is what the whole repository declares. Each key starts with the server.
type declarations struct {
	// objects has the databases, tables and views.
	objects map[string]bool
	// released has, by database, the patterns of the tables that its sets have let go.
	released map[string][]string
	// databases has those of the job's own folders.
	databases map[string][]string
	// settings are those of all folders, and unplanned the folders whose declarations are not known.
	settings  []*repository.Settings
	unplanned []*repository.Folder
	// mayBeDeclared remembers what the unplanned folders say of each database.
	mayBeDeclared map[string]bool
}

func (j *job) declarationsOf(plans []*plan) *declarations {
	d := &declarations{objects: map[string]bool{}, released: map[string][]string{}, databases: map[string][]string{}, mayBeDeclared: map[string]bool{}}
	for _, f := range j.repository.Folders {
		if !slices.Contains(d.settings, f.Settings) {
			d.settings = append(d.settings, f.Settings)
		}
		if !slices.ContainsFunc(plans, func(p *plan) bool { return p.Folder == f }) {
			d.unplanned = append(d.unplanned, f)
		}
	}
	for _, p := range plans {
		for _, r := range p.Resources {
			database := databaseOf(r)
			d.objects[r.Server+database] = true
			d.released[r.Server+database] = append(d.released[r.Server+database], planfile.Texts(r.After, "release")...)
			for _, name := range r.TableNames() {
				d.objects[r.Server+name.String()] = true
			}
			if database != "" && !p.isContext && !slices.Contains(d.databases[r.Server], database) {
				d.databases[r.Server] = append(d.databases[r.Server], database)
			}
		}
	}
	return d
}

// accountsFor reports whether a database, table or view is declared or ignored, or may be declared by a folder without a plan.
func (d *declarations) accountsFor(server string, name meta.Name) bool {
	if d.objects[server+name.String()] || slices.ContainsFunc(d.settings, func(s *repository.Settings) bool { return s.Ignores(name) }) ||
		slices.ContainsFunc(d.released[server+name.Database], func(pattern string) bool { return meta.MatchPattern(pattern, name.Object) }) {
		return true
	}
	if _, isKnown := d.mayBeDeclared[name.Database]; !isKnown {
		d.mayBeDeclared[name.Database] = slices.ContainsFunc(d.unplanned, func(f *repository.Folder) bool { return f.MayDeclare(name.Database) })
	}
	return d.mayBeDeclared[name.Database]
}

func (j *job) reportUndeclared(ctx context.Context, open servers, d *declarations) {
	for _, server := range slices.Sorted(maps.Keys(open)) {
		env, databases := open[server], d.databases[server]
		if len(databases) == 0 {
			continue
		}
		j.unlessRead("The list of databases", j.reportDatabases(ctx, env, server, d))
		for _, database := range databases {
			j.unlessRead("The tables of "+database, j.reportTables(ctx, env, server, database, d))
		}
	}
}

func (j *job) unlessRead(what string, err error) {
	if err != nil {
		j.fail(report.Finding{Finding: finding.Finding{Code: finding.CodeServerNotRead, Message: fmt.Sprintf("%s could not be read: %v", what, err)}})
	}
}

func (j *job) reportDatabases(ctx context.Context, env reconcile.Env, server string, d *declarations) error {
	names, err := env.Client.DatabaseNames(ctx)
	for _, name := range names {
		isAccountedFor := d.accountsFor(server, meta.NewName(name, ""))
		// Every metastore has "default", so it counts only once someone puts a table there.
		if name == "default" && !isAccountedFor {
			tables, listErr := env.Client.TableNames(ctx, name)
			isAccountedFor, err = len(tables) == 0, errors.Join(err, listErr)
		}
		if !isAccountedFor && !catalog.IsSystemDatabase(name) {
			j.addUndeclared("database", name, "Add its folder with init --database")
		}
	}
	return err
}

func (j *job) reportTables(ctx context.Context, env reconcile.Env, server, database string, d *declarations) error {
	names, err := env.Client.TableNames(ctx, database)
	names = slices.DeleteFunc(names, func(name string) bool { return d.accountsFor(server, meta.NewName(database, name)) })
	if errors.Is(err, driver.ErrNotFound) {
		// The folder's plan shows that the database is missing.
		return nil
	} else if err != nil || len(names) == 0 {
		return err
	}
	views, err := env.Client.ViewNames(ctx, database)
	for _, name := range names {
		noun := "table"
		if slices.Contains(views, name) {
			noun = "view"
		}
		j.addUndeclared(noun, meta.NewName(database, name).String(), "Declare it and import it")
	}
	return err
}

func (j *job) addUndeclared(noun, name, advice string) {
	j.add(report.Finding{
		Finding: finding.Finding{Code: finding.CodeUndeclared, Object: name, Message: "No folder declares this " + noun},
		Advice:  advice + ", or add it to ignore_undeclared in " + repository.SettingsFile,
	})
}
