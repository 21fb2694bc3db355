package engine

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/sql/hivetype"
)

// CodeOwned is the code of an edit that the table's engine would not see, or would be broken by.
const CodeOwned = "engine_owned"

func refuse(attribute, format string, args ...any) error {
	message := "Cannot change " + attribute + ": " + fmt.Sprintf(format, args...) + "."
	return finding.Finding{Code: CodeOwned, Path: finding.Path{attribute}, Message: message}
}

// Logical returns a copy of a table as its users see it. It differs from the stored table only for a Spark datasource
// table, whose real columns, bucketing, format and location are in its parameters. Column names are in lower case, as
// on any other table, and the engine's own properties stay.
func Logical(stored *meta.Table) *meta.Table {
	logical := stored.Clone()
	if isDatasource(stored) {
		showDatasource(logical)
	}
	return logical
}

// Stored returns the table to send for edited, which is Logical(stored) after an edit. What was not edited goes back as
// it came. Its errors are of type finding.Finding, and are the same when stored is itself a logical table.
func Stored(stored, edited *meta.Table) (*meta.Table, error) {
	before := Logical(stored)
	if err := checkOwned(before, edited); err != nil {
		return nil, err
	}
	if err := checkAvro(before, edited); err != nil {
		return nil, err
	}
	out := edited.Clone()
	if isDatasource(stored) {
		if err := storeDatasource(stored, before, out); err != nil {
			return nil, err
		}
	}
	if isDatasource(stored) || hasSparkSchema(stored.Properties) {
		if err := storeSparkLayout(before, edited, out); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func sameShape(a, b meta.Column) bool {
	return strings.EqualFold(a.Name, b.Name) && hivetype.Same(a.Type, b.Type)
}

func sameColumns(a, b []meta.Column) bool {
	return slices.EqualFunc(a, b, func(a, b meta.Column) bool { return sameShape(a, b) && a.Comment == b.Comment })
}

func columnsByName(columns []meta.Column) map[string]meta.Column {
	index := make(map[string]meta.Column, len(columns))
	for _, c := range columns {
		index[strings.ToLower(c.Name)] = c
	}
	return index
}

// Relocated reports whether an edit gives a table another location. An empty location is unknown, and no change.
func Relocated(before, after *meta.Table) bool {
	return before.Location != "" && after.Location != "" && !meta.SameLocation(after.Location, before.Location)
}

// RenameAttribute names the attribute to blame for a rename, and is empty when the table keeps its name and database.
func RenameAttribute(before, after *meta.Table) string {
	switch {
	case !strings.EqualFold(before.Name, after.Name):
		return "name"
	case !strings.EqualFold(before.Database, after.Database):
		return "database"
	default:
		return ""
	}
}

// StorageAttribute names the attribute to blame for a change of format or classes, and is empty when there is none.
func StorageAttribute(before, after meta.Storage) string {
	switch {
	case before == after:
		return ""
	case after.Format() != "" && after.Format() != before.Format():
		return "format"
	case before.Serde != after.Serde:
		return "serde"
	case before.InputFormat != after.InputFormat:
		return "input_format"
	default:
		return "output_format"
	}
}

// BucketingAttribute names the attribute to blame for a change of bucketing, and is empty when there is none.
func BucketingAttribute(before, after meta.Bucketing) string {
	switch {
	case before.String() == after.String():
		return ""
	case before.Count != after.Count:
		return "bucket_count"
	case !slices.EqualFunc(before.Columns, after.Columns, strings.EqualFold):
		return "bucket_columns"
	default:
		return "sort_columns"
	}
}

// ChangedKeys lists, in order, the keys that only one of the maps has or that they give different values.
func ChangedKeys(before, after map[string]string) []string {
	var keys []string
	for key, old := range before {
		if value, ok := after[key]; !ok || value != old {
			keys = append(keys, key)
		}
	}
	for key := range after {
		if _, ok := before[key]; !ok {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
