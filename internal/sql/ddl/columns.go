package ddl

import (
	"errors"
	"strings"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/sql/hivetype"
)

// body reads the list of columns and constraints.
func (p *parser) body() {
	opening := p.next()
	p.list(func() {
		start := p.next()
		if p.sees("LIKE") && p.columnless() {
			p.clause()
		}
		if p.tableConstraint() {
			p.layout.body = append(p.layout.body, item{span: p.since(start)})
			return
		}
		column, place := p.column(start, p.name("a column name"))
		p.Spec.Columns, p.layout.body = append(p.Spec.Columns, column), append(p.layout.body, place)
	})
	if p.Spec.Columns == nil {
		p.fail(opening, "the list has no column")
	}
}

// columnless reports whether the next word is not followed by a type, and so does not name a column.
func (p *parser) columnless() bool {
	ahead := p.scanner
	ahead.word()
	_, _, err := hivetype.ParsePrefix(p.code[ahead.at:])
	return err != nil
}

// column reads what follows a column's name.
func (p *parser) column(start int, name string) (meta.ColumnSpec, item) {
	column, place := meta.ColumnSpec{Name: name}, item{key: strings.ToLower(name)}
	column.Type, place.value = p.columnType(name)
	for c := p.peek(); c != ',' && c != ')'; c = p.peek() {
		if column.Comment == nil && p.accept("COMMENT") {
			column.Comment = new("")
			*column.Comment, place.comment = p.strings("a comment")
		} else if !p.columnConstraint(name) {
			break
		}
	}
	place.span = p.since(start)
	return column, place
}

func (p *parser) columnType(column string) (string, span) {
	start := p.next()
	if p.recorded && p.atString() {
		return p.strings("a type")
	}
	parsed, length, err := hivetype.ParsePrefix(p.code[start:])
	if fault, ok := errors.AsType[*hivetype.Error](err); ok {
		p.fail(start+fault.Offset, "column %q: %s", column, fault.Reason)
	}
	p.at = start + length
	return parsed.String(), p.since(start)
}

// partitionedBy reads Hive's form, which defines the keys, and Spark's, which names some of the columns.
func (p *parser) partitionedBy(int) {
	positions := make(map[string]int, len(p.Spec.Columns))
	for i, c := range p.Spec.Columns {
		positions[strings.ToLower(c.Name)] = i
	}
	moved := map[int]bool{}
	p.list(func() {
		start := p.next()
		name := p.name("a partition key")
		var key meta.ColumnSpec
		place := item{span: p.since(start), key: strings.ToLower(name)}
		switch p.peek() {
		case '(':
			p.fail(start, "partitioning by %s(...) needs Iceberg; add USING iceberg", name)
		case ',', ')':
			position, listed := positions[place.key]
			if !listed {
				p.fail(start, "the partition key %q is not one of the columns; list it there, or give it a type here", name)
			}
			key, moved[position] = p.Spec.Columns[position], true
		default:
			key, place = p.column(start, name)
		}
		p.Spec.PartitionKeys, p.layout.partitions = append(p.Spec.PartitionKeys, key), append(p.layout.partitions, place)
	})
	if len(moved) == 0 {
		return
	}
	var rest []meta.ColumnSpec
	for i, c := range p.Spec.Columns {
		if !moved[i] {
			rest = append(rest, c)
		}
	}
	if p.Spec.Columns = rest; rest == nil {
		p.fail(p.layout.partitions[0].start, "every column is a partition key; a table needs at least one other")
	}
}
