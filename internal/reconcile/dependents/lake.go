// Package dependents reads the queries of views against a catalog. It derives a view's columns. It says which views a
// change to tables or views would break, and where the values and the tags of a column go. It writes nothing.
package dependents

import (
	"context"
	"errors"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/syntax/hivetype"
	"terraform-provider-metastore/internal/syntax/query"
)

// Catalog is the part of *catalog.Client that this package reads.
type Catalog interface {
	DatabaseNames(ctx context.Context) ([]string, error)
	Database(ctx context.Context, name string) (*meta.Database, error)
	TableNames(ctx context.Context, database string) ([]string, error)
	ViewNames(ctx context.Context, database string) ([]string, error)
	Tables(ctx context.Context, database string, names []string) []catalog.TableResult
	ErrIfServerDown(ctx context.Context, err error) error
}

// Table is a table as a change leaves it.
type Table struct {
	// Columns has the partition keys last. It is nil if the columns are not known.
	Columns []meta.Column
	Types   query.TypeSystem
	// Pending is set for a table or a view whose declaration is known only when the change is made.
	Pending bool
}

// TableOf gives the columns that engines see. They are not known where a file, and not the catalog, defines them.
func TableOf(t *meta.Table) *Table {
	if table := icebergTableOf(t); table != nil {
		return table
	}
	kind := engine.KindOf(t)
	hasAvroSchema := slices.ContainsFunc(engine.AvroSchemaKeys, func(key string) bool {
		return t.Properties[key] != "" || t.SerdeProperties[key] != ""
	})
	// A table that is only declared has Using, and not the properties that tell its kind.
	if kind == engine.Delta || t.Using == string(engine.Delta) || hasAvroSchema || len(t.Columns) == 0 {
		return &Table{}
	}
	columns := slices.Concat(t.Columns, t.PartitionKeys)
	for i := range t.Columns {
		// This serde reads every column as a string, and engines differ on whether they believe it. A table of Spark's that
		// is only planned has Using, and not yet the properties that tell its kind.
		if kind == engine.Hive && t.Using == "" && t.Storage.Format() == "csv" && columns[i].Type != "string" {
			columns[i].Type = ""
		}
	}
	return &Table{Columns: columns}
}

// CanBreak reports whether a change of a table's columns drops, renames or retypes one. Only then are views worth reading.
func CanBreak(before, after []meta.Column) bool {
	types := make(map[string]string, len(after))
	for _, c := range after {
		types[strings.ToLower(c.Name)] = c.Type
	}
	return slices.ContainsFunc(before, func(c meta.Column) bool {
		kept, isKept := types[strings.ToLower(c.Name)]
		return !isKept || !hivetype.Same(c.Type, kept)
	})
}

// Lake is a catalog as it would be after some changes. It is not safe for concurrent use.
type Lake struct {
	catalog Catalog
	changes Changes
	// derived has the columns of the changed views that take them from their query. An entry is empty while it is
	// being worked out, which ends a cycle.
	derived map[meta.Name][]meta.Column
	tables  map[tableKey]query.Table
	// metPending is set once a pending table has been looked up.
	metPending bool
	// outage is the first failed read. What was analysed after it is worthless.
	outage error
}

type tableKey struct {
	name    meta.Name
	dialect query.Dialect
}

// After returns the catalog as the changes would leave it. With a nil catalog, only the changes are known.
func After(source Catalog, changes Changes) *Lake {
	return &Lake{catalog: source, changes: changes, derived: map[meta.Name][]meta.Column{}, tables: map[tableKey]query.Table{}}
}

// stored reads an entry. It is nil, and not missing, if the server will not show it.
func (l *Lake) stored(ctx context.Context, name meta.Name) (table *meta.Table, isMissing bool) {
	if l.catalog == nil || l.outage != nil {
		return nil, false
	}
	if meta.CheckDatabaseName(name.Database) != nil || meta.CheckObjectName(name.Object) != nil {
		return nil, false
	}
	result := l.catalog.Tables(ctx, name.Database, []string{name.Object})[0]
	if errors.Is(result.Err, driver.ErrNotFound) {
		return nil, true
	}
	l.outage = l.catalog.ErrIfServerDown(ctx, result.Err)
	return result.Table, false
}

// schema answers for the query of one view.
func (l *Lake) schema(ctx context.Context, v *view) query.Schema {
	return func(table query.TableName) query.Table {
		name, isHere := v.nameOf(table)
		if !isHere {
			return query.Table{}
		}
		key := tableKey{name, v.dialect()}
		if _, isCached := l.tables[key]; !isCached {
			l.tables[key] = l.lookUp(ctx, name, v.dialect())
		}
		return l.tables[key]
	}
}

func (l *Lake) lookUp(ctx context.Context, name meta.Name, reader query.Dialect) query.Table {
	table, changesTable := l.changes.Tables[name]
	declared, changesView := l.changes.Views[name]
	switch {
	case table != nil:
		l.metPending = l.metPending || table.Pending
		return table.as(reader)
	case declared != nil:
		return (&Table{Columns: l.columnsOf(ctx, declared)}).as(reader)
	case changesTable || changesView:
		return query.Table{Missing: true}
	}
	stored, isMissing := l.stored(ctx, name)
	switch {
	case stored == nil:
		return query.Table{Missing: isMissing}
	case stored.IsView():
		return storedView(stored).table().as(reader)
	default:
		return l.storedTable(ctx, stored).as(reader)
	}
}

// columnsOf returns as much as is known of a changed view's columns.
func (l *Lake) columnsOf(ctx context.Context, declared *meta.View) []meta.Column {
	if !IsDerived(declared) {
		return declared.Columns
	}
	name := declared.FullName()
	if _, isStarted := l.derived[name]; !isStarted {
		l.derived[name] = nil
		result := l.analyse(ctx, l.declaredView(ctx, declared))
		if result != nil && !result.Partial {
			l.derived[name] = derivedColumns(declared, result)
		}
	}
	return l.derived[name]
}

// analyse returns nil for a view that is not analysed.
func (l *Lake) analyse(ctx context.Context, v *view) *query.Result {
	if v.query == nil {
		return nil
	}
	result, err := v.query.Analyse(v.run.Database, l.schema(ctx, v))
	if err != nil {
		return nil
	}
	return result
}

func (t *Table) as(reader query.Dialect) query.Table {
	columns := make([]query.Column, len(t.Columns))
	for i, c := range t.Columns {
		columns[i].Name = c.Name
		if c.Comment != meta.PlaceholderComment {
			columns[i].Comment = c.Comment
		}
		if parsed, err := typeOf(c); err == nil {
			columns[i].Type = reader.Stored(parsed, t.Types)
		}
	}
	return query.Table{Columns: columns}
}

// typeOf gives Trino's type where the column has one of its own.
func typeOf(c meta.Column) (hivetype.Type, error) {
	if c.TrinoType != "" && c.Type != "" {
		return hivetype.ParseForTrino(c.TrinoType)
	}
	return hivetype.Parse(c.Type)
}
