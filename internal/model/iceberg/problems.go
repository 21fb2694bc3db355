package iceberg

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	ice "github.com/apache/iceberg-go"

	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// NewestFormatVersion is the last that can be read and written.
const NewestFormatVersion = 3

// Properties with a meaning of their own.
const (
	// PropertyHiveEngine gives the metastore's entry the classes that Hive needs to query the table.
	PropertyHiveEngine = "engine.hive.enabled"
	// PropertyNameMapping gives field ids to the columns of data files that were written outside Iceberg.
	PropertyNameMapping = "schema.name-mapping.default"

	propertyCollection   = "gc.enabled"
	propertyMetadataPath = "write.metadata.path"
	propertyCodec        = "write.metadata.compression-codec"
	propertyLogLength    = "write.metadata.previous-versions-max"
	propertyEncryption   = "encryption.key-id"
)

// refusedProperties cannot be declared, beside those that no table can.
var refusedProperties = map[string]string{
	meta.PropertyComment:       "is set through the comment attribute",
	"format-version":           "is set through the format_version attribute",
	keyTableType:               "is set on every Iceberg table: remove it",
	keyStorageHandler:          `is set through the property "` + PropertyHiveEngine + `"`,
	meta.PropertyExternal:      "is set on every Iceberg table: remove it",
	meta.PropertyTransactional: "belongs to Hive's ACID tables: remove it",
	PropertyNameMapping:        "follows the columns by itself: remove it",
	propertyEncryption:         "makes an encrypted table, which only an engine can create and change",
}

// checkPropertyKey refuses a key that cannot be declared.
func checkPropertyKey(key string) error {
	if reason, refused := refusedProperties[key]; refused {
		return fmt.Errorf("%q %s", key, reason)
	}
	return meta.CheckPropertyKey(key)
}

// Problems checks the declarations against each other. It leaves out the names of the table and its database.
func (s Spec) Problems() finding.List {
	found := s.Renames.problems()
	if s.Location != nil {
		found.Add(checkLocation(*s.Location), "location")
	}
	if s.FormatVersion < 0 || s.FormatVersion > NewestFormatVersion {
		found.Add(fmt.Errorf("the format version must be from 1 to %d", NewestFormatVersion), "format_version")
	}
	for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
		found.Add(errors.Join(checkPropertyKey(key), checkPropertyValue(key, s.Properties[key])), "properties", key)
	}
	if s.Columns != nil && len(s.Columns) == 0 {
		found.Add(errors.New("a table needs at least one column"), "columns")
	}
	sound, seen := len(found), map[string]bool{}
	for i, c := range s.Columns {
		found.Add(meta.CheckColumnName(c.Name), "columns", i, "name")
		if seen[strings.ToLower(c.Name)] {
			found.Add(fmt.Errorf("duplicate column %q: names must differ in more than letter case", c.Name), "columns", i, "name")
		}
		seen[strings.ToLower(c.Name)] = true
		if _, err := ParseType(c.Type); err != nil {
			found.Add(fmt.Errorf("column %q: %w", c.Name, err), "columns", i, "type")
		}
	}
	if len(found) > sound || s.Columns == nil {
		return found
	}
	fields, partitioned := indexFields(declaredColumns(s.Columns)), map[string]string{}
	for i, text := range s.PartitionBy {
		bound, err := partitionSyntax.bind(text, fields)
		if err == nil {
			err = checkRedundant(bound.term, partitioned)
		}
		found.Add(err, "partition_by", i)
	}
	for i, text := range s.SortBy {
		_, err := sortSyntax.bind(text, fields)
		found.Add(err, "sort_by", i)
	}
	return found
}

// checkRedundant refuses what Iceberg does: a field twice, or two grains of time on one column. It adds the term to seen.
func checkRedundant(t term, seen map[string]string) error {
	kind := t.transform.String()
	if _, isTime := t.transform.(ice.TimeTransform); isTime {
		kind = "time"
	}
	key := kind + " " + t.source.key()
	if earlier, ok := seen[key]; ok {
		return fmt.Errorf("%s is redundant beside %s: keep one of the two", t, earlier)
	}
	seen[key] = t.String()
	return nil
}

// checkPropertyValue covers the properties that decide how the next metadata file is written, by anyone.
func checkPropertyValue(key, value string) error {
	switch key {
	case propertyMetadataPath:
		return checkLocation(value)
	case propertyCodec:
		if !strings.EqualFold(value, "none") && !strings.EqualFold(value, "gzip") {
			return fmt.Errorf(`%s is "none" or "gzip", not %q`, key, value)
		}
	case propertyLogLength:
		if (ice.Properties{key: value}).GetInt(key, -1) < 0 {
			return fmt.Errorf("%s is a whole number, not %q", key, value)
		}
	}
	return nil
}
