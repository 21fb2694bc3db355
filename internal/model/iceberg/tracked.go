package iceberg

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/tags"
)

// Tracked has the table's value for everything that the spec declares.
func (s Spec) Tracked(table *Table) Spec {
	actual := table.Spec()
	actual.Columns, actual.Renames = ColumnSyntax.Tracked(s.Columns, actual.Columns), s.Renames
	actual.Tags = tags.Tracked(s.Tags, actual.Tags, len(s.columnFields().Differing(table)) > 0)
	tracked := s.PropertiesAfterRenames(table)
	maps.DeleteFunc(actual.Properties, func(key, _ string) bool {
		_, declared := tracked[key]
		return !declared
	})
	if s.Comment == nil {
		actual.Comment = nil
	}
	if s.Owner == nil {
		actual.Owner = nil
	}
	if s.Location == nil {
		actual.Location = nil
	}
	if s.FormatVersion == 0 {
		actual.FormatVersion = 0
	}
	if s.PartitionBy == nil {
		actual.PartitionBy = nil
	}
	if s.SortBy == nil {
		actual.SortBy = nil
	}
	if s.IdentifierFields == nil {
		actual.IdentifierFields = nil
	}
	return actual
}

// RenamedKeys has the new key of each declared property that has followed its column to another name.
func (s Spec) RenamedKeys(table *Table) map[string]string {
	renamed, declaredFields := map[string]string{}, map[string]bool{}
	for _, field := range fieldtree.Flatten(ColumnSyntax.Columns(s.Columns)) {
		names := dottedNames(field)
		declaredFields[strings.ToLower(names[0])], declaredFields[strings.ToLower(names[1])] = true, true
	}
	for _, old := range slices.Sorted(maps.Keys(s.Properties)) {
		oldPrefix, _, namesColumn := cutColumnKey(old)
		if _, stays := table.Properties[old]; stays || !namesColumn {
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(table.Properties)) {
			prefix, column, _ := cutColumnKey(key)
			isFree := !declaredFields[strings.ToLower(column)] && !slices.Contains(slices.Collect(maps.Values(renamed)), key)
			if prefix == oldPrefix && isFree && table.Properties[key] == s.Properties[old] {
				renamed[old] = key
				break
			}
		}
	}
	return renamed
}

// PropertiesAfterRenames is the declared properties with those keys changed.
func (s Spec) PropertiesAfterRenames(table *Table) map[string]string {
	properties := maps.Clone(s.Properties)
	for old, key := range s.RenamedKeys(table) {
		properties[key] = properties[old]
		delete(properties, old)
	}
	return properties
}

// CanonicalTerm is one spelling for all that say the same as an element of partition_by, sort_by or identifier_fields. It
// reports false for any other attribute.
func CanonicalTerm(attribute, text string) (string, bool) {
	switch attribute {
	case "partition_by", "identifier_fields":
		return partitionSyntax.canonical([]string{text}), true
	case "sort_by":
		return sortSyntax.canonical([]string{text}), true
	}
	return text, false
}
