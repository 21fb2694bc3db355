package ddl

import (
	"maps"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/delta"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/secret"
	"terraform-provider-metastore/internal/syntax/lex"
)

// DescribeDelta is Describe for a Delta table.
func DescribeDelta(table *delta.Table, ignore meta.IgnorePatterns) (*Statement, error) {
	if err := meta.CheckHiveObjectName(table.Name); err != nil {
		return nil, err
	}
	spec := table.Adopt(ignore)
	spec.Comment, spec.Location = meta.UnlessSecret(attrs.NonEmpty(table.Comment)), meta.UnlessSecret(spec.Location)
	spec.Properties = secret.Without(spec.Properties)
	for i, c := range spec.Columns {
		spec.Columns[i].Comment = meta.UnlessSecret(c.Comment)
	}
	maps.DeleteFunc(spec.Properties, func(key, _ string) bool { return declaresNoDeltaProperty(key) })
	return parsePrinted(printDelta(spec), spec.FullName())
}

func printDelta(spec delta.Spec) string {
	head := "CREATE TABLE " + lex.QuoteName(spec.Name) + printList("", attrs.Convert(deltaColumns(spec.Columns), printedColumn.String))
	if len(spec.Columns) == 0 && spec.Location == nil {
		// A statement needs a list of columns or a location.
		head += " ()"
	}
	var partitions, clusters string
	if len(spec.PartitionBy) > 0 {
		partitions = "PARTITIONED BY " + printNames(spec.PartitionBy)
	}
	if len(spec.ClusterBy) > 0 {
		clusters = "CLUSTER BY (" + strings.Join(spec.ClusterBy, ", ") + ")"
	}
	return lines(head, "USING delta", printString("COMMENT", spec.Comment), partitions, clusters, printString("LOCATION", spec.Location),
		printProperties("TBLPROPERTIES", spec.Properties)) + ";\n" + printOwnerStatement(spec.Name, spec.Owner, nil) +
		tableTagPrinter(spec.Name).print(spec.Tags)
}

func deltaColumns(list []delta.ColumnSpec) []printedColumn {
	return attrs.Convert(list, func(c delta.ColumnSpec) printedColumn {
		printed := printedColumn{name: c.Name, dataType: c.Type, required: c.Required, byDefault: c.Default, comment: c.Comment}
		if parsed, err := delta.ParseType(c.Type); err == nil {
			printed.dataType = parsed.TypeText()
		}
		return printed
	})
}
