package iceberg

import (
	"encoding/json"
	"slices"

	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
	"terraform-provider-metastore/internal/syntax/hivetype"
)

// TagsOf reads a table's tags from its entry. It reports false if only the metadata file can tell. Trino's commits, and all on
// Glue, update the entry's columns and leave its copy of the schema behind. An entry without that copy may lack others too.
func TagsOf(entry *meta.Table) (_ tags.Set, isCurrent bool) {
	set := tags.Of(entry.Properties)
	if len(set.Columns) == 0 {
		return set, entry.Properties["current-schema"] != ""
	}
	_, copied, err := decodeSchema(json.RawMessage(entry.Properties["current-schema"]))
	sameNames := func(a, b meta.Column) bool {
		return meta.FindColumn([]meta.Column{a}, b.Name) == 0 && slices.Equal(fieldNames(hivetype.Of(a.Type)), fieldNames(hivetype.Of(b.Type)))
	}
	if err != nil || !slices.EqualFunc(hiveColumns(copied), entry.Columns, sameNames) {
		return set, false
	}
	properties := entry.Clone().Properties
	fieldtree.ReadTags(properties, copied, fieldtree.NumericID)
	return tags.Of(properties), true
}

func fieldNames(t hivetype.Type) (names []string) {
	for _, element := range t.Elems {
		names = append(names, fieldNames(element)...)
	}
	for _, field := range t.Fields {
		names = append(append(names, tags.Path{field.Name}.String()), fieldNames(field.Type)...)
	}
	return names
}

// tagProblems checks the paths against the columns, unless those are not declared.
func tagProblems(set tags.Set, columns []ColumnSpec) finding.List {
	if len(columns) == 0 || len(set.Columns)+len(set.Untagged) == 0 {
		return meta.TagProblems(set, nil)
	}
	return meta.TagProblems(set, hiveColumns(ColumnSyntax.Columns(columns)))
}
