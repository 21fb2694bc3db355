package iceberg

import (
	"maps"
	"slices"
	"strings"
)

// Tracked has the table's value for everything that the spec declares.
func (s Spec) Tracked(table *Table) Spec {
	actual := table.Spec()
	actual.Columns, actual.Renames = TrackedColumns(s.Columns, actual.Columns), s.Renames
	maps.DeleteFunc(actual.Properties, func(key, _ string) bool {
		_, declared := s.Properties[key]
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

// TrackedColumns cuts the actual columns down to what the recorded ones track: a comment or a default stays only where
// they have one. What has not changed keeps its recorded spelling.
func TrackedColumns(recorded, actual []ColumnSpec) []ColumnSpec {
	known := make(map[string]ColumnSpec, len(recorded))
	for _, spec := range recorded {
		known[strings.ToLower(spec.Name)] = spec
	}
	tracked := make([]ColumnSpec, len(actual))
	for i, spec := range actual {
		prior, isKnown := known[strings.ToLower(spec.Name)]
		now, was := []Column{spec.column()}, []Column{prior.column()}
		for _, field := range flatten(now) {
			if old := field.in(was); old == nil || old.Comment == nil {
				field.Comment = nil
			} else {
				field.Name, field.Comment = old.Name, new(field.comment())
			}
		}
		tracked[i] = columnSpecs(now)[0]
		switch {
		case prior.Default == nil:
			tracked[i].Default = nil
		case was[0].defaultLiteral() == now[0].defaultLiteral():
			tracked[i].Default = prior.Default
		case tracked[i].Default == nil:
			tracked[i].Default = new(noDefault)
		}
		if isKnown {
			tracked[i].Name = prior.Name
		}
		if isKnown && sameType(was[0], now[0]) {
			tracked[i].Type = prior.Type
		}
	}
	return tracked
}

// sameType also compares what is nested in the two columns, with its comments.
func sameType(a, b Column) bool {
	return strings.EqualFold(a.Type, b.Type) && slices.EqualFunc(a.Fields, b.Fields, sameColumn)
}

func sameColumn(a, b Column) bool {
	return strings.EqualFold(a.Name, b.Name) && a.Required == b.Required && a.comment() == b.comment() && sameType(a, b)
}
