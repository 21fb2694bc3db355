package ddl

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/secret"
	"terraform-provider-metastore/internal/syntax/lex"
)

// DescribeIceberg is Describe for an Iceberg table. The statement is Spark's.
func DescribeIceberg(table *iceberg.Table, ignore meta.IgnorePatterns) (*Statement, error) {
	spec := table.Adopt(ignore)
	spec.Comment, spec.Location = meta.UnlessSecret(attrs.NonEmpty(table.Comment)), meta.UnlessSecret(spec.Location)
	spec.Properties = secret.Without(spec.Properties)
	for i, c := range spec.Columns {
		spec.Columns[i].Comment = meta.UnlessSecret(c.Comment)
	}
	if len(spec.SortBy) == 0 {
		spec.SortBy = nil
	}
	if slices.ContainsFunc(spec.Problems(), func(p finding.Finding) bool { return p.Path[0] == "location" }) {
		spec.Location = nil
	}
	maps.DeleteFunc(spec.Properties, func(key, _ string) bool { return declaresNoProperty(key) })
	return parsePrinted(printIceberg(spec, iceberg.Spark), spec.FullName())
}

func printIceberg(spec iceberg.Spec, dialect iceberg.Dialect) string {
	name := lex.QuoteName(spec.Name)
	columns := attrs.Convert(icebergColumns(spec.Columns, dialect), printedColumn.String)
	comment, location, order := printString("COMMENT", spec.Comment), printString("LOCATION", spec.Location), ""
	if len(spec.SortBy) > 0 {
		order = "WRITE LOCALLY ORDERED BY " + strings.Join(spec.SortBy, ", ")
	} else if spec.SortBy != nil {
		order = "WRITE UNORDERED"
	}
	properties := attrs.Merged(spec.Properties)
	if spec.FormatVersion != 0 {
		properties[versionKey] = strconv.Itoa(spec.FormatVersion)
	}
	head, tail := "CREATE TABLE "+name+printList("", columns), lines(location, printProperties("TBLPROPERTIES", properties))
	further := printOwnerStatement(spec.Name, spec.Owner, nil) + tableTagPrinter(spec.Name).print(spec.Tags)
	if len(spec.IdentifierFields) > 0 {
		further = "ALTER TABLE " + name + " SET IDENTIFIER FIELDS " + strings.Join(spec.IdentifierFields, ", ") + ";\n" + further
	}
	if dialect == iceberg.Hive {
		return lines(head, comment, printList("PARTITIONED BY SPEC", spec.PartitionBy), order, "STORED BY ICEBERG", tail) + ";\n" + further
	}
	text := lines(head, "USING iceberg", comment, printList("PARTITIONED BY", spec.PartitionBy), tail) + ";\n"
	if order != "" {
		text += "ALTER TABLE " + name + " " + order + ";\n"
	}
	return text + further
}

func icebergColumns(list []iceberg.ColumnSpec, dialect iceberg.Dialect) []printedColumn {
	return attrs.Convert(list, func(c iceberg.ColumnSpec) printedColumn {
		return printedColumn{name: c.Name, dataType: iceberg.TypeIn(dialect, c), required: c.Required, byDefault: c.Default, comment: c.Comment}
	})
}
