package delta

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/syntax/hivetype"
)

// fault is a reason for which engines refuse to write to a table.
type fault struct{ attribute, message string }

// checkSoundness refuses the faults that the change would bring. One that the table has already does not stop other changes.
func (e *evolution) checkSoundness() {
	var had []fault
	if !e.isNew() {
		had = faultsOf(e.before, e.old)
	}
	for _, f := range faultsOf(e.after, e.now) {
		if !slices.Contains(had, f) {
			e.impossible(f.attribute, "%s", f.message)
		}
	}
}

type inspection struct {
	*Table
	fields fieldIndex
	faults []fault
}

func faultsOf(t *Table, fields fieldIndex) []fault {
	in := &inspection{Table: t, fields: fields}
	in.columns()
	in.partitions()
	in.clustering()
	in.properties()
	return in.faults
}

func (in *inspection) add(attribute, format string, args ...any) {
	in.faults = append(in.faults, fault{attribute, fmt.Sprintf(format, args...)})
}

func (in *inspection) isPartition(field *placed) bool {
	return slices.ContainsFunc(in.PartitionBy, func(name string) bool { return strings.EqualFold(name, field.Path[0]) })
}

func (in *inspection) columns() {
	for _, field := range in.fields.All {
		if !isMapped(in.Table) && strings.ContainsAny(field.Name, " ,;{}()\n\t=") {
			in.add("columns", `The name of column %s has a space or one of ",;{}()=", which needs the property %q = "name".`, field.Path, propertyMapping)
		}
		if field.Required && field.InCollection() {
			in.add("columns", "Column %s cannot be NOT NULL, since Spark does not check that inside an array or a map.", field.Path)
		}
		isFeedColumn := slices.Contains([]string{"_change_type", "_commit_version", "_commit_timestamp"}, field.Path.Key())
		if isFeedColumn && isOn(in.Properties, propertyChangeFeed) {
			in.add("columns", "With %s, the name %s belongs to the change data feed.", propertyChangeFeed, field.Path)
		}
	}
}

func (in *inspection) partitions() {
	if len(in.PartitionBy) >= len(in.Columns) {
		in.add("columns", "The table needs a column that it is not partitioned by.")
	}
	for _, path := range partitionPaths(in.PartitionBy) {
		if field := in.fields.ByPath[path.Key()]; field != nil && (field.IsNested() || field.Type == hivetype.Variant) {
			in.add("partition_by", "A table cannot be partitioned by %s, which is of type %s.", path, field.Type)
		}
	}
}

func (in *inspection) clustering() {
	if len(in.PartitionBy) > 0 && len(in.ClusterBy) > 0 {
		in.add("cluster_by", "A partitioned table cannot be clustered.")
	}
	// This is a fault of its own, so that a table that has it already still gets no clustering columns.
	if len(in.PartitionBy) > 0 && in.Properties[featurePrefix+featureClustering] != "" {
		in.add("cluster_by", "A partitioned table cannot be clustered, and so cannot have the feature %s.", featureClustering)
	}
	if len(in.ClusterBy) > mostClusteringColumns {
		in.add("cluster_by", "A table is clustered by at most %d columns.", mostClusteringColumns)
	}
	for _, text := range in.ClusterBy {
		switch field := in.fields.ByPath[fieldtree.PathOf(text).Key()]; {
		case field == nil:
		case field.IsNested() || field.InCollection() || slices.Contains([]string{"boolean", "binary", hivetype.Variant, "void"}, field.Type):
			in.add("cluster_by", "A table cannot be clustered by %s: it takes a number, a string, a date or a timestamp, outside arrays and maps.", field.Path)
		case !in.hasStatistics(field):
			in.add("cluster_by", "A table cannot be clustered by %s, of which writers keep no statistics. List it in the property %q, "+
				"or raise %q.", field.Path, propertyStatsColumns, propertyStatsCount)
		}
	}
}

// hasStatistics reports a field that is listed, or else is among the first ones. An array or a map counts as one.
func (in *inspection) hasStatistics(field *placed) bool {
	if list, isSet := in.Properties[propertyStatsColumns]; isSet {
		paths, _ := parsePathList(list)
		return slices.ContainsFunc(paths, func(path fieldtree.Path) bool { return leadsTo(path, field.Path) })
	}
	limit, err := strconv.Atoi(in.Properties[propertyStatsCount])
	if err != nil {
		limit = 32
	}
	earlier := 0
	for _, f := range in.fields.All[:slices.Index(in.fields.All, field)] {
		if f.Type != fieldtree.Struct && !f.InCollection() {
			earlier++
		}
	}
	return limit < 0 || earlier < limit
}

func (in *inspection) properties() {
	paths, _ := parsePathList(in.Properties[propertyStatsColumns])
	for _, path := range paths {
		switch field := in.fields.ByPath[path.Key()]; {
		case field == nil:
			in.add("properties", "%s names %s, which is not a column of the table.", propertyStatsColumns, path)
		case in.isPartition(field) || field.InCollection() || slices.Contains([]string{fieldtree.Array, fieldtree.Map, "boolean", "binary"}, field.Type):
			in.add("properties", "%s names %s, but writers keep no statistics of partition columns, booleans, binaries, arrays and maps.",
				propertyStatsColumns, path)
		}
	}
	if isOn(in.Properties, propertyManifests) && (isMapped(in.Table) || isOn(in.Properties, propertyDeletions)) {
		in.add("properties", "The readers of the manifests of %s know neither column mapping nor deletion vectors.", propertyManifests)
	}
	if isOn(in.Properties, propertyRowTracking) && isOn(in.Properties, propertyRowsPaused) {
		in.add("properties", "%s and %s cannot both be on.", propertyRowTracking, propertyRowsPaused)
	}
}

// leadsTo reports whether a path is the other, or that of a struct around it.
func leadsTo(path, other fieldtree.Path) bool {
	return len(path) <= len(other) && slices.EqualFunc(path, other[:len(path)], strings.EqualFold)
}
