package hms

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
)

// The server keeps a constraint as one row for each column. Every kind has a struct of its own, with its own field ids.

type primaryKeyRow struct {
	Database  string  `thrift:"1"`
	Table     string  `thrift:"2"`
	Column    string  `thrift:"3"`
	Position  int32   `thrift:"4"`
	Name      *string `thrift:"5"`
	Enabled   bool    `thrift:"6"`
	Validated bool    `thrift:"7"`
	Rely      bool    `thrift:"8"`
	Catalog   *string `thrift:"9"`
}

type foreignKeyRow struct {
	ReferencedDatabase string  `thrift:"1"`
	ReferencedTable    string  `thrift:"2"`
	ReferencedColumn   string  `thrift:"3"`
	Database           string  `thrift:"4"`
	Table              string  `thrift:"5"`
	Column             string  `thrift:"6"`
	Position           int32   `thrift:"7"`
	Name               *string `thrift:"10"`
	Enabled            bool    `thrift:"12"`
	Validated          bool    `thrift:"13"`
	Rely               bool    `thrift:"14"`
	Catalog            *string `thrift:"15"`
}

// valueRow serves unique constraints, where Value is the column's position, and defaults and checks, where it is SQL.
type valueRow[V int32 | string] struct {
	Catalog   string  `thrift:"1"`
	Database  string  `thrift:"2"`
	Table     string  `thrift:"3"`
	Column    *string `thrift:"4"`
	Value     V       `thrift:"5"`
	Name      *string `thrift:"6"`
	Enabled   bool    `thrift:"7"`
	Validated bool    `thrift:"8"`
	Rely      bool    `thrift:"9"`
}

type notNullRow struct {
	Catalog   string  `thrift:"1"`
	Database  string  `thrift:"2"`
	Table     string  `thrift:"3"`
	Column    string  `thrift:"4"`
	Name      *string `thrift:"5"`
	Enabled   bool    `thrift:"6"`
	Validated bool    `thrift:"7"`
	Rely      bool    `thrift:"8"`
}

// constraintRows is the protocol's SQLAllTableConstraints.
type constraintRows struct {
	PrimaryKeys []primaryKeyRow    `thrift:"1"`
	ForeignKeys []foreignKeyRow    `thrift:"2"`
	Unique      []valueRow[int32]  `thrift:"3"`
	NotNull     []notNullRow       `thrift:"4"`
	Defaults    []valueRow[string] `thrift:"5"`
	Checks      []valueRow[string] `thrift:"6"`
}

// constraintPart is one row of any kind.
type constraintPart struct {
	driver.TableConstraint
	position int32
}

func newPart(kind meta.ConstraintType, database, table, column string, name *string, enabled, validated, rely bool) constraintPart {
	part := constraintPart{}
	part.Table = meta.NewName(database, table)
	part.Constraint = meta.Constraint{Type: kind, Name: strings.ToLower(valueOf(name)), Enabled: enabled, Validated: validated, Rely: rely}
	if column != "" {
		part.Columns = []string{column}
	}
	return part
}

func (r valueRow[V]) part(kind meta.ConstraintType) constraintPart {
	part := newPart(kind, r.Database, r.Table, valueOf(r.Column), r.Name, r.Enabled, r.Validated, r.Rely)
	part.position, _ = any(r.Value).(int32)
	part.Expression, _ = any(r.Value).(string)
	return part
}

func (rows constraintRows) parts() []constraintPart {
	var parts []constraintPart
	for _, r := range rows.PrimaryKeys {
		part := newPart(meta.PrimaryKey, r.Database, r.Table, r.Column, r.Name, r.Enabled, r.Validated, r.Rely)
		part.position = r.Position
		parts = append(parts, part)
	}
	for _, r := range rows.ForeignKeys {
		part := newPart(meta.ForeignKey, r.Database, r.Table, r.Column, r.Name, r.Enabled, r.Validated, r.Rely)
		part.position, part.ReferencedColumns = r.Position, []string{r.ReferencedColumn}
		part.ReferencedTable = meta.NewName(r.ReferencedDatabase, r.ReferencedTable)
		parts = append(parts, part)
	}
	for _, r := range rows.Unique {
		parts = append(parts, r.part(meta.Unique))
	}
	for _, r := range rows.NotNull {
		parts = append(parts, newPart(meta.NotNull, r.Database, r.Table, r.Column, r.Name, r.Enabled, r.Validated, r.Rely))
	}
	for _, r := range rows.Defaults {
		parts = append(parts, r.part(meta.Default))
	}
	for _, r := range rows.Checks {
		parts = append(parts, r.part(meta.Check))
	}
	return parts
}

// decode joins the rows of each constraint.
func (rows constraintRows) decode() []driver.TableConstraint {
	order := func(a, b driver.TableConstraint) int {
		return cmp.Or(cmp.Compare(a.Table.String(), b.Table.String()), cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name))
	}
	parts := rows.parts()
	slices.SortFunc(parts, func(a, b constraintPart) int {
		return cmp.Or(order(a.TableConstraint, b.TableConstraint), cmp.Compare(a.position, b.position))
	})
	var constraints []driver.TableConstraint
	for _, part := range parts {
		if len(constraints) == 0 || order(constraints[len(constraints)-1], part.TableConstraint) != 0 {
			constraints = append(constraints, part.TableConstraint)
			continue
		}
		last := &constraints[len(constraints)-1]
		last.Columns = append(last.Columns, part.Columns...)
		last.ReferencedColumns = append(last.ReferencedColumns, part.ReferencedColumns...)
	}
	return constraints
}

// encodeConstraint returns the argument of the call that adds the constraint.
func (c *Client) encodeConstraint(constraint driver.TableConstraint) any {
	k, table, name := constraint.Constraint, constraint.Table, optional(constraint.Name)
	switch k.Type {
	case meta.PrimaryKey:
		return eachColumn(k.Columns, func(column string, position int32) primaryKeyRow {
			return primaryKeyRow{table.Database, table.Object, column, position, name, k.Enabled, k.Validated, k.Rely, new(c.catalogName())}
		})
	case meta.ForeignKey:
		return eachColumn(k.Columns, func(column string, position int32) foreignKeyRow {
			return foreignKeyRow{
				k.ReferencedTable.Database, k.ReferencedTable.Object, k.ReferencedColumns[position-1],
				table.Database, table.Object, column, position, name, k.Enabled, k.Validated, k.Rely, new(c.catalogName()),
			}
		})
	case meta.Unique:
		return eachColumn(k.Columns, func(column string, position int32) valueRow[int32] {
			return valueRow[int32]{c.catalogName(), table.Database, table.Object, &column, position, name, k.Enabled, k.Validated, k.Rely}
		})
	case meta.NotNull:
		return eachColumn(k.Columns, func(column string, _ int32) notNullRow {
			return notNullRow{c.catalogName(), table.Database, table.Object, column, name, k.Enabled, k.Validated, k.Rely}
		})
	default:
		// A check on the whole table has no column.
		return eachColumn([]string{strings.Join(k.Columns, "")}, func(column string, _ int32) valueRow[string] {
			return valueRow[string]{c.catalogName(), table.Database, table.Object, optional(column), k.Expression, name, k.Enabled, k.Validated, k.Rely}
		})
	}
}

func eachColumn[Row any](columns []string, row func(column string, position int32) Row) wrapped[wrapped[[]Row]] {
	var rows []Row
	position := int32(0)
	for _, column := range columns {
		position++
		rows = append(rows, row(column, position))
	}
	return args1(args1(rows))
}
