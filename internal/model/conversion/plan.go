package conversion

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/syntax/hivetype"
)

// Plan is the way from one Hive table to an Iceberg table. Admit is safe for concurrent use.
type Plan struct {
	// Hive is the logical table, and Table the one that it becomes, with metadata that has no files yet.
	Hive  *meta.Table
	Table *iceberg.Table
	// Mapping has the names in the files that were admitted.
	Mapping *iceberg.NameMapping

	// columns are the Hive table's own, without its partition keys.
	columns []hivetype.Field
	modes   map[int]iceberg.MetricsMode
	// avroFields is nil unless the table has an Avro schema of its own.
	avroFields map[string]avroField
	// mutex guards Mapping.
	mutex sync.Mutex
}

// New judges the declaration of the Iceberg table against the stored Hive table, which has its constraints. What is not
// declared stays as it is. The plan is nil if the report has a finding that nothing can allow.
func New(stored *meta.Table, declared meta.Fields[iceberg.Table]) (*Plan, evolve.Report) {
	var report evolve.Report
	draft, err := Draft(stored)
	if err != nil {
		report.Findings.Add(err)
		return nil, report
	}
	hive, table := engine.Logical(stored), declared.WriteTo(draft.Clone())
	if report.Findings = judgeDeclaration(hive, draft, table); report.Err() != nil {
		return nil, report
	}
	metadata, err := iceberg.Create(table)
	if err == nil {
		table, err = iceberg.TableOf(&meta.Table{Database: table.Database, Name: table.Name, Owner: table.Owner}, metadata)
	}
	if err != nil {
		report.Findings.Add(err)
		return nil, report
	}
	plan := &Plan{Hive: hive, Table: table, Mapping: iceberg.NewNameMapping(table.Columns), modes: table.MetricsModes()}
	for i, c := range slices.Concat(hive.Columns, hive.PartitionKeys) {
		field := hivetype.Field{Name: c.Name, Type: hivetype.Of(c.Type)}
		if i < len(hive.Columns) {
			plan.columns = append(plan.columns, field)
		}
		if to := table.Columns[i]; field.Type.Has(isRenamedType) {
			report.Note("column %s goes from %s to %s", c.Name, field.Type, to.TypeText())
		}
	}
	if parts := notKept(hive); parts != nil {
		report.Warn(finding.CodeNotKept, "", "", "An Iceberg table has no place for %s. A revert brings that back.", strings.Join(parts, ", "))
		report.Findings[len(report.Findings)-1].Path = nil
	}
	for _, key := range []string{"gc.enabled", meta.PropertyPurge} {
		if strings.EqualFold(table.Properties[key], "true") && !evolve.FolderOf(hive).Deletes {
			report.Breaking(finding.CodePurgeEnabled, "properties", key, "With %s on, a drop of the table in Hive or Impala deletes its files.", key)
		}
	}
	return plan, report
}

func isRenamedType(t hivetype.Type) bool {
	return slices.Contains([]string{"tinyint", "smallint", "char", "varchar", "timestamp"}, t.Name)
}

// judgeDeclaration refuses every other change that decides which rows a query returns.
func judgeDeclaration(hive *meta.Table, draft, table *iceberg.Table) (found finding.List) {
	refuse := func(attribute, format string, args ...any) {
		found.Add(Refusal(format+" Make other changes before the conversion, or after it.", args...), attribute)
	}
	if table.FullName() != draft.FullName() {
		refuse("name", "A conversion keeps the name %s.", draft.FullName())
	}
	if !meta.SameLocation(table.Location, draft.Location) {
		refuse("location", "A conversion keeps the location %s.", draft.Location)
	}
	table.Location = draft.Location
	if !slices.EqualFunc(table.Columns, draft.Columns, sameField) {
		refuse("columns", "A conversion keeps the columns, with the partition keys last: %s.", strings.Join(attrs.Convert(draft.Columns, func(c iceberg.Column) string {
			return fieldtree.QuoteName(c.Name) + " " + strings.ReplaceAll(c.TypeText(), zonedTimestamp, "timestamp_ltz")
		}), ", "))
	} else {
		for i, c := range hive.PartitionKeys {
			if position := len(hive.Columns) + i; table.Columns[position].Type != draft.Columns[position].Type {
				found.Add(Refusal("The partitions of %s are named by a time of day in no zone. Declare the column as timestamp_ntz.", c.Name), "columns")
			}
		}
	}
	if len((iceberg.Spec{Database: table.Database, Name: table.Name, PartitionBy: append([]string{}, draft.PartitionBy...)}).Fields().Differing(table)) > 0 {
		refuse("partition_by", "A conversion keeps the partitions, so the table is partitioned by (%s).", strings.Join(draft.PartitionBy, ", "))
	}
	return found
}

// sameField leaves it to the files which timestamps have a zone, and which fields can be required.
func sameField(a, b iceberg.Column) bool {
	sameType := a.Type == b.Type || isTimestamp(a.Type) && isTimestamp(b.Type)
	return sameType && strings.EqualFold(a.Name, b.Name) && slices.EqualFunc(a.Fields, b.Fields, sameField)
}

func isTimestamp(icebergType string) bool {
	return icebergType == zonedTimestamp || icebergType == plainTimestamp
}

// Folder is where a partition has its files, or a table without partitions.
type Folder struct {
	Location string
	// Partition is the partition's name, and empty for a table without partitions.
	Partition string
	// Format is the one that the catalog gives the folder's files.
	Format string

	values []any
	// zeroKey is a partition key whose value is stored as zero or false.
	zeroKey string
	// fault is why no file of the folder can be converted. An empty folder has no rows to get wrong.
	fault error
}

// nullPartition is the value under which Hive keeps the rows that have none.
const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// FolderOf takes nil for a table without partitions.
func (p *Plan) FolderOf(partition *meta.Partition) *Folder {
	folder := FolderOf(p.Hive, partition)
	if partition == nil {
		return folder
	}
	for i, text := range partition.Values {
		value, err := partitionValue(p.Hive.PartitionKeys[i], p.Table.Columns[len(p.columns)+i], text)
		if err != nil {
			folder.fault = fmt.Errorf("the value of its partition key %s cannot be converted: %w", p.Hive.PartitionKeys[i].Name, err)
		}
		if value != nil && value != "" && reflect.ValueOf(value).IsZero() ||
			strings.HasPrefix(p.Hive.PartitionKeys[i].Type, "decimal") && strings.Trim(text, "-0.") == "" {
			folder.zeroKey = p.Hive.PartitionKeys[i].Name
		}
		folder.values = append(folder.values, value)
	}
	return folder
}

// FolderOf is Plan.FolderOf for a caller that only lists the files. It takes a logical table.
func FolderOf(hive *meta.Table, partition *meta.Partition) *Folder {
	folder := &Folder{Location: hive.Location, Format: hive.Storage.Format()}
	if partition == nil {
		return folder
	}
	folder.Location, folder.Partition = partition.Location, hive.PartitionName(partition.Values)
	// Spark reads all of a datasource table in one format.
	if storage := partition.Details.Storage; !hive.IsDatasource() && storage != (meta.Storage{}) {
		folder.Format = formatName(partition.Details)
	}
	return folder
}

func partitionValue(key meta.Column, column iceberg.Column, text string) (any, error) {
	switch keyType := hivetype.Of(key.Type); {
	case text == nullPartition && column.Required:
		return nil, fmt.Errorf("it is null, and the column is declared as required")
	case text == nullPartition:
		return nil, nil //nolint:nilnil // This is the null value.
	case keyType.Name == "char":
		return nil, errPadding
	case keyType.Name == "tinyint", keyType.Name == "smallint":
		if _, err := strconv.ParseInt(text, 10, integerBits[keyType.Name]); err != nil {
			return nil, fmt.Errorf("it is no %s", keyType)
		}
	}
	value, err := iceberg.PartitionValue(column.Type, text)
	if err != nil && !slices.Contains([]string{"float", "double", "binary"}, column.Type) {
		return nil, fmt.Errorf("it is no %s", key.Type)
	}
	return value, err
}
