// Package export writes what a catalog holds as configuration that imports it with no change.
package export

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/parallel"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/reconcile/format"
)

const (
	tablesPerStep = 400
	parallelReads = 4
)

// Options say what an export holds. The zero value writes a resource for each object, without constraints.
type Options struct {
	// SQL puts the tables that SQL can express into a table set.
	SQL bool
	// TakesNewFiles has the set read tables/ and views/ even if they are empty, so that a file that is added there counts.
	TakesNewFiles bool
	// ManagedBy, if set, starts the provider block's managed_by. The database's name follows it.
	ManagedBy string
	// ForGlue makes it a configuration that creates the objects in Glue. All that Glue cannot hold is listed as skipped.
	ForGlue bool
	// Constraints costs one call for each table, and up to six before Hive 4.
	Constraints bool
	Ignore      meta.IgnorePatterns
	// Files reads the metadata of Iceberg and Delta tables.
	Files driver.Files
	// Provider is the body of the provider block.
	Provider   []Attribute
	Extensions []Extension
	// Progress, if set, is told how many of the database's tables and views are done.
	Progress func(done, total int)
}

// An Extension adds resources to a folder that has the database's own. It must add them in a stable order, and Skip
// what it cannot export. Its error ends the export.
type Extension func(ctx context.Context, client *catalog.Client, folder *Folder) error

type exporter struct {
	Options
	client   *catalog.Client
	database *meta.Database
	folder   *Folder
	// members are in the table set. views wait for the end of the tables, since a view joins it only with all that it reads.
	members map[string]bool
	views   []*meta.Table
}

// Database reads a database and all that is in it. An object that cannot be read or declared is skipped, but an outage
// is an error.
func Database(ctx context.Context, client *catalog.Client, name string, options Options) (*Folder, error) {
	if err := client.CheckName(meta.Name{Database: name}); err != nil {
		return nil, err
	}
	database, err := client.Database(ctx, name)
	if err != nil {
		return nil, err
	}
	provider := slices.Concat(options.Provider, []Attribute{{"managed_by", markOf(options.ManagedBy, database.Name)}, {"ignore_properties", []string(options.Ignore)}})
	e := &exporter{Options: options, client: client, database: database, folder: newFolder(database.Name, provider), members: map[string]bool{}}
	if e.ForGlue {
		e.fitDatabaseToGlue()
	}
	spelt, err := client.Spelling(ctx, meta.Name{Database: name})
	if err != nil {
		return nil, err
	}
	e.addDatabase(spelt.Database)
	if err := e.readTables(ctx); err != nil {
		return nil, fmt.Errorf("reading its tables: %w", err)
	}
	if err := e.readFunctions(ctx); err != nil {
		return nil, fmt.Errorf("reading its functions: %w", err)
	}
	for _, extend := range options.Extensions {
		if err := extend(ctx, client, e.folder); err != nil {
			return nil, err
		}
	}
	e.folder.finish()
	return e.folder, nil
}

func (e *exporter) readTables(ctx context.Context) error {
	names, err := e.client.TableNames(ctx, e.database.Name)
	if err != nil {
		return err
	}
	names = e.manageable("table", names)
	done := 0
	for step := range slices.Chunk(names, tablesPerStep) {
		results, err := e.client.SurveyTables(ctx, e.database.Name, step)
		if err == nil && e.Constraints {
			results, err = e.readConstraints(ctx, results)
		}
		if err == nil && e.ForGlue {
			err = e.fitTablesToGlue(ctx, results)
		}
		var definitions []definition
		if err == nil {
			definitions, err = e.readDefinitions(ctx, results)
		}
		if err != nil {
			return err
		}
		for i, d := range definitions {
			e.addEntry(meta.NewName(e.database.Name, step[i]), d)
		}
		if done += len(step); e.Progress != nil {
			e.Progress(done, len(names))
		}
	}
	return e.addSet(ctx)
}

// manageable skips the names that the provider refuses.
func (e *exporter) manageable(noun string, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		full := meta.NewName(e.database.Name, name)
		err := e.client.CheckName(full)
		if err != nil {
			e.folder.Skip(noun+" "+full.String(), err)
		}
		return err != nil
	})
}

// readConstraints fails a table whose constraints cannot be read, as its import would.
func (e *exporter) readConstraints(ctx context.Context, results []catalog.TableResult) ([]catalog.TableResult, error) {
	return parallel.Try(ctx, parallelReads, results, func(ctx context.Context, result catalog.TableResult) (catalog.TableResult, error) {
		if result.Err != nil || result.Table.IsView() {
			return result, nil //nolint:nilerr // It concerns this table alone.
		}
		result.Table.Constraints, result.Err = e.client.Constraints(ctx, result.Table.FullName())
		return result, e.client.ErrIfServerDown(ctx, result.Err)
	})
}

// addEntry skips a table that it cannot add.
func (e *exporter) addEntry(name meta.Name, d definition) {
	noun, err := "table", d.err
	if d.entry != nil && (iceberg.IsView(d.entry) || engine.KindOf(d.entry) == engine.View) {
		noun = "view"
	}
	var owner Expression
	switch {
	case err != nil:
	case d.resource.Noun != "":
		owner, err = e.addResource(noun+"s.tf", d.resource, engineNote(d))
	case d.statement != nil:
		// Its owner is the set, which comes last.
		e.addMember("tables", *d.statement)
	case e.SQL:
		e.views = append(e.views, d.entry)
		return
	default:
		owner, err = e.addView(d.entry)
	}
	if err == nil {
		e.listLosses(name, format.OfEntry(d.entry).Losses(d.entry))
	}
	e.record(noun, name, owner, err)
}

// engineNote is the comment above a metastore_table that shows only the catalog's copy of the table's schema.
func engineNote(d definition) string {
	if kind := engine.KindOf(d.entry); d.resource.Noun == reconcile.Table.Noun && (kind.KeepsOwnSchema() || kind == engine.Hudi) {
		return fmt.Sprintf("Its own %s metadata defines this table: change its schema in an engine, and then copy it here.", kind)
	}
	return ""
}

// record notes who manages a table or a view, or why it is skipped.
func (e *exporter) record(noun string, name meta.Name, owner Expression, refusal error) {
	if refusal != nil {
		e.folder.Skip(noun+" "+name.String(), refusal)
		return
	}
	e.folder.Tables, e.folder.owners[name] = append(e.folder.Tables, name.Object), owner
}

func (e *exporter) readFunctions(ctx context.Context) error {
	names, err := e.client.FunctionNames(ctx, e.database.Name)
	if err != nil {
		return err
	}
	for _, object := range e.manageable("function", names) {
		name := meta.NewName(e.database.Name, object)
		function, err := e.client.Function(ctx, name)
		if outage := e.client.ErrIfServerDown(ctx, err); outage != nil {
			return outage
		}
		if err == nil && e.ForGlue {
			err = e.checkFunctionFitsGlue(function)
		}
		if err == nil {
			err = e.addFunction(function)
		}
		if err != nil {
			e.folder.Skip("function "+name.String(), err)
		}
	}
	return nil
}
