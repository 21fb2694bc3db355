package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// viewDialect is one engine's way of keeping a view in a table.
type viewDialect struct {
	// keys is a pattern (see meta.MatchPattern) of the properties that go when a view leaves the dialect.
	keys string
	// decode corrects a view that was read as one of Hive's.
	decode func(table *meta.Table, view *meta.View) error
	// encode writes what differs between two views to the table. Before is empty if the table is new to the dialect.
	encode func(before, view *meta.View, table *meta.Table) error
}

var viewDialects = map[string]viewDialect{
	meta.DialectHive:  {decode: func(*meta.Table, *meta.View) error { return nil }, encode: encodeHiveView},
	meta.DialectSpark: {keys: sparkViewKeys, decode: decodeSparkView, encode: encodeSparkView},
	meta.DialectTrino: {keys: trinoViewKeys, decode: decodeTrinoView, encode: encodeTrinoView},
}

// DecodeView reads the view that a table holds. Its properties include the engine's own.
func DecodeView(table *meta.Table) (*meta.View, error) {
	switch name := table.FullName(); {
	case table.Type == meta.MaterializedView || strings.HasPrefix(table.ViewOriginalText, trinoMaterializedPrefix):
		return nil, fmt.Errorf("%s is a materialized view, whose stored rows only its engine can keep up to date: manage it in that engine", name)
	case hasIcebergViewType(table):
		return nil, finding.Errorf(finding.DeclareAs.On("iceberg_view"), "%s is an Iceberg view, which a metadata file defines", name)
	case table.Extras.MultiDialect:
		return nil, fmt.Errorf("%s is a view that Glue defines with a query for each engine: manage it in Athena, Redshift or Spark", name)
	case !table.IsView():
		return nil, fmt.Errorf("%s is a table, not a view: manage it as a metastore_table", name)
	}
	view := &meta.View{
		Database: table.Database, Name: table.Name, Dialect: dialectOf(table), Comment: table.Comment, Owner: table.Owner,
		SQL: cmp.Or(table.ViewOriginalText, table.ViewExpandedText), Columns: slices.Clone(table.Columns),
		Properties: maps.Clone(table.Properties), CreateTime: table.CreateTime,
	}
	if err := viewDialects[view.Dialect].decode(table, view); err != nil {
		return nil, fmt.Errorf("the %s view %s is unreadable: %w", view.Dialect, table.FullName(), err)
	}
	spellOutHome(table, view)
	return view, nil
}

func dialectOf(table *meta.Table) string {
	switch {
	case strings.HasPrefix(table.ViewOriginalText, trinoViewPrefix):
		return meta.DialectTrino
	case hasSparkSchema(table.Properties) || table.Properties[sparkQueryColumns.lengthKey] != "":
		return meta.DialectSpark
	default:
		return meta.DialectHive
	}
}

// EncodeView returns the table that holds a view. Stored is nil for a new view. Otherwise the result is a copy of it in
// which only what differs is changed.
func EncodeView(view *meta.View, stored *meta.Table) (*meta.Table, error) {
	dialect, ok := viewDialects[view.Dialect]
	if !ok {
		return nil, refuse("dialect", "%q is not one of %s", view.Dialect, strings.Join(meta.Dialects, ", "))
	}
	table, before := &meta.Table{Type: meta.VirtualView}, &meta.View{}
	if stored != nil {
		var err error
		if before, err = DecodeView(stored); err != nil {
			return nil, err
		}
		table = stored.Clone()
	}
	table.Database, table.Name, table.Owner = view.Database, view.Name, view.Owner
	table.Properties = attrs.Merged(view.Properties)
	if before.Dialect != view.Dialect {
		if keys := viewDialects[before.Dialect].keys; keys != "" {
			maps.DeleteFunc(table.Properties, func(key, _ string) bool { return meta.MatchPattern(keys, key) })
		}
		before, table.Columns = &meta.View{}, nil
	}
	needsTrino := slices.IndexFunc(view.Columns, func(c meta.Column) bool { return c.TrinoType != "" })
	if stored == nil && view.Dialect != meta.DialectTrino && needsTrino >= 0 {
		return nil, refuse("columns", "only a view of the dialect trino can hold the type %s", view.Columns[needsTrino].TrinoType)
	}
	if view.Dialect != meta.DialectSpark {
		if err := checkViewTypes(before, view); err != nil {
			return nil, err
		}
	}
	if err := dialect.encode(before, view, table); err != nil {
		return nil, err
	}
	return table, nil
}

func checkViewTypes(before, view *meta.View) error {
	if i := slices.IndexFunc(view.Columns, needsSparkSchema); i >= 0 {
		return refuse("columns", "%q has a collation, which only a view of the dialect spark can hold", view.Columns[i].Name)
	}
	return checkHiveTypes(before.Columns, view.Columns, "It needs a view of the dialect spark")
}

// encodeHiveView keeps the expanded text, in which Hive has qualified every name, for as long as the SQL stays.
func encodeHiveView(before, view *meta.View, table *meta.Table) error {
	table.Comment = view.Comment
	if before.SQL != view.SQL {
		table.ViewOriginalText, table.ViewExpandedText = view.SQL, view.SQL
	}
	switch {
	case view.Dialect != meta.DialectHive:
	case view.Outputs != nil || before.SQL != view.SQL:
		table.ViewExpandedText = expandedText(view)
	case needsOwnHome(before, view):
		table.ViewExpandedText = movedHiveText(before, view, table.ViewExpandedText)
	}
	if !sameColumns(before.Columns, view.Columns) {
		table.Columns = hiveColumns(nil, nil, view.Columns)
	}
	return nil
}
