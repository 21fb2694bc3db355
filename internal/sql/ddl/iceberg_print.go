package ddl

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/sql/lex"
)

// DescribeIceberg is Describe for an Iceberg table. The statement is Spark's.
func DescribeIceberg(table *iceberg.Table, ignore meta.IgnorePatterns) (*Statement, error) {
	spec := table.Adopt(ignore)
	if table.Comment == "" {
		spec.Comment = nil
	}
	if len(spec.SortBy) == 0 {
		spec.SortBy = nil
	}
	if slices.ContainsFunc(spec.Problems(), func(p finding.Finding) bool { return p.Path[0] == "location" }) {
		spec.Location = nil
	}
	maps.DeleteFunc(spec.Properties, func(key, _ string) bool { return declaresNoProperty(key) })
	statement, err := Parse(printIceberg(spec, iceberg.Spark), spec.FullName())
	if fault, ok := errors.AsType[*Error](err); ok {
		return nil, fmt.Errorf("its statement would be refused: %s", fault.Reason)
	}
	return statement, err
}

func printIceberg(spec iceberg.Spec, dialect iceberg.Dialect) string {
	name, columns := lex.QuoteName(spec.Name), make([]string, len(spec.Columns))
	for i, c := range spec.Columns {
		columns[i] = printIcebergColumn(c, dialect)
	}
	var comment, location, order string
	if spec.Comment != nil {
		comment = "COMMENT " + lex.QuoteString(*spec.Comment)
	}
	if spec.Location != nil {
		location = "LOCATION " + lex.QuoteString(*spec.Location)
	}
	if len(spec.SortBy) > 0 {
		order = "WRITE LOCALLY ORDERED BY " + strings.Join(spec.SortBy, ", ")
	} else if spec.SortBy != nil {
		order = "WRITE UNORDERED"
	}
	properties := map[string]string{}
	if maps.Copy(properties, spec.Properties); spec.FormatVersion != 0 {
		properties[versionKey] = strconv.Itoa(spec.FormatVersion)
	}
	head, tail := "CREATE TABLE "+name+printList("", columns), lines(location, printProperties("TBLPROPERTIES", properties))
	further := printOwnerStatement(spec.Name, spec.Owner, nil)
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

func printIcebergColumn(c iceberg.ColumnSpec, dialect iceberg.Dialect) string {
	text := lex.QuoteName(c.Name) + " " + c.TypeIn(dialect)
	if c.Required {
		text += " NOT NULL"
	}
	if c.Default != nil {
		text += " DEFAULT " + *c.Default
	}
	if c.Comment != nil {
		text += " COMMENT " + lex.QuoteString(*c.Comment)
	}
	return text
}

// PatchIceberg is Patch for the statement of an Iceberg table.
func (s *Statement) PatchIceberg(table *iceberg.Table) string {
	t := s.Iceberg
	drifted := t.Spec.Fields().Differing(table)
	if len(drifted) == 0 {
		return s.Text
	}
	actual := t.Spec.Tracked(table)
	var edits []edit
	for attribute, text := range map[string]string{
		"columns": s.patchedIcebergColumns(actual.Columns), "comment": lex.QuoteString(table.Comment), "location": lex.QuoteString(table.Location),
		"format_version": lex.QuoteString(strconv.Itoa(table.FormatVersion)),
		"partition_by":   strings.Join(table.PartitionBy, ", "), "sort_by": strings.Join(table.SortBy, ", "),
		"identifier_fields": strings.Join(table.IdentifierFields, ", "),
	} {
		if place, ok := t.places[attribute]; ok && drifted.Touches(attribute) {
			edits = append(edits, edit{place, text})
		}
	}
	for _, property := range s.layout.properties {
		if value, ok := actual.Properties[property.key]; ok && drifted.Has(meta.EntryID("properties", property.key)) {
			edits = append(edits, edit{property.value, lex.QuoteString(value)})
		}
	}
	if drifted.Touches("owner") && table.Owner != "" {
		edits = append(edits, edit{s.layout.owner, printOwner(table.Owner, nil)})
	}
	text := s.edited(edits)
	if patched, err := s.Reparse(text); err == nil && len(patched.Iceberg.Spec.Fields().Differing(table)) == 0 {
		return text
	}
	return printIceberg(actual, t.Dialect)
}

// patchedIcebergColumns keeps the text of each column that has not drifted, and the first separator for all.
func (s *Statement) patchedIcebergColumns(actual []iceberg.ColumnSpec) string {
	t, separator := s.Iceberg, ", "
	if len(t.columns) > 1 && t.columns[1].end <= t.places["columns"].end {
		separator = s.filled.text[t.columns[0].end:t.columns[1].start]
	}
	positions := make(map[string]int, len(t.columns))
	for i, c := range t.Spec.Columns {
		positions[c.Name] = i
	}
	texts := make([]string, len(actual))
	for i, c := range actual {
		if at, ok := positions[c.Name]; ok && reflect.DeepEqual(t.Spec.Columns[at], c) {
			texts[i] = s.filled.text[t.columns[at].start:t.columns[at].end]
		} else {
			texts[i] = printIcebergColumn(c, t.Dialect)
		}
	}
	return strings.Join(texts, separator)
}
