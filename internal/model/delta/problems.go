package delta

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/filesystem"
	"terraform-provider-metastore/internal/model/finding"
)

// Problems checks the declarations against each other. It leaves out the names of the table and its database, and all that
// depends on what the table has already, which Evolve judges.
func (s Spec) Problems() finding.List {
	found := append(s.Renames.Problems(), s.tagProblems()...)
	if s.Location != nil {
		found.Add(checkLocation(*s.Location), "location")
	}
	for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
		found.Add(checkProperty(key, s.Properties[key]), "properties", key)
	}
	if len(s.PartitionBy) > 0 && len(s.ClusterBy) > 0 {
		found.Refuse(finding.Path{"cluster_by"}, "a Delta table is either partitioned or clustered: remove one of the two")
	}
	if inColumns := ColumnSyntax.Problems(s.Columns); inColumns != nil || s.Columns == nil {
		return append(found, inColumns...)
	}
	fields := fieldtree.IndexOf(ColumnSyntax.Columns(s.Columns))
	checkListed(&found, "partition_by", partitionPaths(s.PartitionBy), fields)
	checkListed(&found, "cluster_by", attrs.Convert(s.ClusterBy, fieldtree.PathOf), fields)
	return found
}

func partitionPaths(names []string) []fieldtree.Path {
	return attrs.Convert(names, func(name string) fieldtree.Path { return fieldtree.Path{name} })
}

func checkListed(found *finding.List, attribute string, paths []fieldtree.Path, fields fieldIndex) {
	seen := map[string]bool{}
	for i, path := range paths {
		switch {
		case fields.ByPath[path.Key()] == nil:
			found.Refuse(finding.Path{attribute, i}, "there is no column %s. A Delta table lists plain columns here, with no type or transform", path)
		case seen[path.Key()]:
			found.Refuse(finding.Path{attribute, i}, "column %s is listed twice", path)
		}
		seen[path.Key()] = true
	}
}

// Warnings finds what is legal, but may not be meant.
func (s Spec) Warnings() (found finding.List) {
	for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
		if _, isKnown := settingOf(key); !isKnown && strings.HasPrefix(strings.ToLower(key), "delta.") {
			found = append(found, finding.Finding{
				Code: finding.CodeUnknownDeltaProperty, Level: finding.Warning, Subject: key, Path: finding.Path{"properties", key},
				Message: fmt.Sprintf("Delta Lake has no property %q. It is stored, but only an engine that adds it to Delta acts on it.", key),
			})
		}
	}
	return found
}

func checkLocation(location string) error {
	if err := filesystem.CheckQualified(location); err != nil {
		return err
	}
	if _, _, err := filesystem.Split(location); err != nil {
		return fmt.Errorf("%w, so the table's log cannot be read there", err)
	}
	return nil
}
