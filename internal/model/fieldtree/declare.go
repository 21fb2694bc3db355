package fieldtree

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// NoDefault declares that a column has no default value.
const NoDefault = "NULL"

// ColumnSpec is a declared column. Its format's Syntax reads Type and Default.
type ColumnSpec struct {
	Name     string
	Type     string
	Required bool
	Comment  *string
	// Default is the SQL of the value that writers store when they are given none.
	Default *string
}

// Syntax is how one format spells a column's type and its default.
type Syntax[D any] struct {
	ParseType func(text string) (Column[D], error)
	// ParseDefault gives a column, which has its type, the default that the SQL declares.
	ParseDefault func(column *Column[D], sql string) error
	// DefaultText is a column's default in one spelling, or empty.
	DefaultText func(Column[D]) string
	CopyDefault func(to *Column[D], from Column[D])
}

// Column keeps a type that cannot be parsed as its text, and leaves out such a default. Problems reports both.
func (s Syntax[D]) Column(spec ColumnSpec) Column[D] {
	column, err := s.ParseType(spec.Type)
	if err != nil {
		column = Column[D]{Type: strconv.Quote(spec.Type)}
	}
	column.Name, column.Required, column.Comment = spec.Name, spec.Required, spec.Comment
	if spec.Default != nil {
		_ = s.ParseDefault(&column, *spec.Default)
	}
	return column
}

// Columns is Column for a list.
func (s Syntax[D]) Columns(specs []ColumnSpec) []Column[D] { return attrs.Convert(specs, s.Column) }

// Specs undoes Columns.
func (s Syntax[D]) Specs(list []Column[D]) []ColumnSpec {
	return attrs.Convert(list, func(c Column[D]) ColumnSpec {
		return ColumnSpec{Name: c.Name, Type: c.TypeText(), Required: c.Required, Comment: c.Comment, Default: attrs.NonEmpty(s.DefaultText(c))}
	})
}

// Problems checks the names, types and defaults. Nil declares no columns, and has none.
func (s Syntax[D]) Problems(specs []ColumnSpec) (found finding.List) {
	if specs != nil && len(specs) == 0 {
		found.Refuse(finding.Path{"columns"}, "a table needs at least one column")
	}
	seen := map[string]bool{}
	for i, c := range specs {
		found.Add(meta.CheckColumnName(c.Name), "columns", i, "name")
		if seen[strings.ToLower(c.Name)] {
			found.Add(fmt.Errorf("duplicate column %q: names must differ in more than letter case", c.Name), "columns", i, "name")
		}
		seen[strings.ToLower(c.Name)] = true
		if column, err := s.ParseType(c.Type); err != nil {
			found.Add(fmt.Errorf("column %q: %w", c.Name, err), "columns", i, "type")
		} else if c.Default != nil {
			found.Add(s.ParseDefault(&column, *c.Default), "columns", i, "default")
		}
	}
	return found
}

// Declare makes the columns' shape one field, and each declared comment, at any depth, and each default a field of its own.
// follow runs after the shape is written, so that what names a column can follow its rename.
func Declare[T, D any](
	syntax Syntax[D], specs []ColumnSpec, renames Renames, slot func(*T) *[]Column[D], follow func(t *T, before []Column[D]),
) meta.Fields[T] {
	if specs == nil {
		return nil
	}
	declared := syntax.Columns(specs)
	fields := meta.Fields[T]{{
		ID:    "columns",
		Value: Shape(declared...),
		Read:  func(t *T) string { return Shape(*slot(t)...) },
		Write: func(t *T) {
			before := *slot(t)
			*slot(t) = merge(renames.byPath(), nil, before, declared)
			follow(t, before)
		},
	}}
	for _, column := range Flatten(declared) {
		if column.Comment != nil {
			fields = append(fields, declareDetail(column, "comment", slot, Column[D].CommentText,
				func(to *Column[D], from Column[D]) { to.Comment = from.Comment }))
		}
	}
	for i, spec := range specs {
		if spec.Default != nil {
			column := &Placed[D]{Column: &declared[i], Path: Path{spec.Name}, positions: []int{i}}
			fields = append(fields, declareDetail(column, "default", slot, syntax.DefaultText, syntax.CopyDefault))
		}
	}
	return fields
}

// declareDetail declares one detail of a column or a nested field. text reads that detail, and assign copies it.
func declareDetail[T, D any](
	declared *Placed[D], detail meta.FieldID, slot func(*T) *[]Column[D], text func(Column[D]) string, assign func(to *Column[D], from Column[D]),
) meta.Field[T] {
	// What is written to a column that the object lacks goes nowhere.
	column := func(t *T) *Column[D] { return cmp.Or(declared.In(*slot(t)), &Column[D]{}) }
	return meta.Field[T]{
		ID:    meta.EntryID("columns", declared.Path.Key()) + "." + detail,
		Value: text(*declared.Column),
		Read:  func(t *T) string { return text(*column(t)) },
		Write: func(t *T) { assign(column(t), *declared.Column) },
		Clear: func(t *T) { assign(column(t), Column[D]{}) },
	}
}
