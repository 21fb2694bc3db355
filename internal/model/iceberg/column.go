package iceberg

import "terraform-provider-metastore/internal/model/fieldtree"

// Column is a column, or a field nested in one. Its ID is Iceberg's field id, by which data files refer to it.
type Column = fieldtree.Column[defaults]

// ColumnSpec is a declared column. Its type is as ParseType reads it, and its default is a SQL literal.
type ColumnSpec = fieldtree.ColumnSpec

// ColumnSyntax turns declared columns into Iceberg's, and back.
var ColumnSyntax = fieldtree.Syntax[defaults]{
	ParseType: ParseType,
	ParseDefault: func(column *Column, sql string) (err error) {
		column.Details.write, err = parseDefault(sql, column.Type)
		return err
	},
	DefaultText: func(column Column) string { return literal(column, column.Details.write) },
	CopyDefault: func(to *Column, from Column) { to.Details.write = from.Details.write },
}

// Renames maps the path of a column or nested field to its new name.
type Renames = fieldtree.Renames

type (
	placed     = fieldtree.Placed[defaults]
	fieldIndex = fieldtree.Index[defaults]
)

// defaults are the default values of format version 3, as stored: for rows that are older than the column, and for writers.
type defaults struct{ initial, write any }
