package iceberg

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	ice "github.com/apache/iceberg-go"

	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/finding"
)

// NewestFormatVersion is the last that can be read and written.
const NewestFormatVersion = 3

// Problems checks the declarations against each other. It leaves out the names of the table and its database.
func (s Spec) Problems() finding.List {
	found := s.Renames.Problems()
	if s.Location != nil {
		found.Add(checkLocation(*s.Location), "location")
	}
	if s.FormatVersion < 0 || s.FormatVersion > NewestFormatVersion {
		found.Add(fmt.Errorf("the format version must be from 1 to %d", NewestFormatVersion), "format_version")
	}
	if s.RegisterFrom != "" {
		found.Add(checkMetadataFile(s.RegisterFrom), "register_from")
	}
	checkProperties(&found, s.Properties)
	if inColumns := ColumnSyntax.Problems(s.Columns); inColumns != nil || s.Columns == nil {
		return slices.Concat(found, inColumns, tagProblems(s.Tags, nil))
	}
	found = append(found, tagProblems(s.Tags, s.Columns)...)
	fields, partitioned := fieldtree.IndexOf(ColumnSyntax.Columns(s.Columns)), map[string]string{}
	for i, text := range s.IdentifierFields {
		_, err := identifier(fields, text)
		found.Add(err, "identifier_fields", i)
	}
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

// Warnings finds what is legal, but cannot be meant.
func (s Spec) Warnings() finding.List {
	var found finding.List
	for _, key := range strayColumnKeys(s.Properties, fieldtree.IndexOf(ColumnSyntax.Columns(s.Columns))) {
		found = append(found, finding.Finding{
			Code: finding.CodeStrayColumnKey, Level: finding.Warning, Subject: key, Path: finding.Path{"properties", key},
			Message: fmt.Sprintf("The key %q names no column, in that letter case. It has no effect, and may make engines refuse "+
				"changes to the table. If the column was renamed, rename the key too.", key),
		})
	}
	return found
}

func checkMetadataFile(file string) error {
	if !strings.HasSuffix(file, ".json") && !isZipped(file) {
		return fmt.Errorf("%q is not a metadata file. Name the newest one, such as <table's folder>/metadata/00012-<id>.metadata.json", file)
	}
	return checkLocation(file)
}

func checkProperties(found *finding.List, properties map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		found.Add(errors.Join(checkPropertyKey(key), checkPropertyValue(key, properties[key])), "properties", key)
	}
}

// checkRedundant refuses what Iceberg does: a field twice, or two grains of time on one column. It adds the term to seen.
func checkRedundant(t term, seen map[string]string) error {
	kind := t.transform.String()
	if _, isTime := t.transform.(ice.TimeTransform); isTime {
		kind = "time"
	}
	key := kind + " " + t.source.Key()
	if earlier, ok := seen[key]; ok {
		return fmt.Errorf("%s is redundant beside %s: keep one of the two", t, earlier)
	}
	seen[key] = t.String()
	return nil
}
