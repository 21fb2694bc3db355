package meta

import (
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/sql/hivetype"
)

// Column is a column or partition key. Type is the text that the server holds, which may not parse.
type Column struct {
	Name    string
	Type    string
	Comment string
}

// ColumnSpec is a declared column.
type ColumnSpec struct {
	Name    string
	Type    string
	Comment *string
}

// FindColumn returns the position of the named column, in any letter case, or -1.
func FindColumn(columns []Column, name string) int {
	return slices.IndexFunc(columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}

// placeholderComment is what a serde reports for a column without a comment.
const placeholderComment = "from deserializer"

// ColumnSpecs declares the columns as they are, with the comments that they have. It is never nil.
func ColumnSpecs(columns []Column) []ColumnSpec {
	specs := make([]ColumnSpec, len(columns))
	for i, c := range columns {
		specs[i] = ColumnSpec{Name: c.Name, Type: c.Type}
		if c.Comment != placeholderComment {
			specs[i].Comment = attrs.NonEmpty(c.Comment)
		}
	}
	return specs
}

// ColumnFields declares the names, order and types as one field, and each declared comment as a field of its own.
// Nil specs declare nothing.
func ColumnFields[T any](attribute string, specs []ColumnSpec, slot func(*T) *[]Column) Fields[T] {
	if specs == nil {
		return nil
	}
	declared := make([]Column, len(specs))
	for i, s := range specs {
		declared[i] = Column{Name: s.Name, Type: s.Type}
	}
	fields := Fields[T]{{
		ID:    FieldID(attribute),
		Value: columnsText(declared),
		Read:  func(object *T) string { return columnsText(*slot(object)) },
		Write: func(object *T) { *slot(object) = mergeColumns(*slot(object), declared) },
		Match: func(object *T) bool {
			return slices.EqualFunc(declared, *slot(object), func(a, b Column) bool {
				return strings.EqualFold(a.Name, b.Name) && hivetype.Same(a.Type, b.Type)
			})
		},
	}}
	for i, s := range specs {
		if s.Comment != nil {
			fields = append(fields, columnCommentField(attribute, i, s, slot))
		}
	}
	return fields
}

func columnsText(columns []Column) string {
	parts := make([]string, len(columns))
	for i, c := range columns {
		parts[i] = strings.ToLower(c.Name) + " " + hivetype.Canonical(c.Type)
	}
	return strings.Join(parts, ", ")
}

// mergeColumns returns the declared columns. One that exists keeps its comment and its spelling.
func mergeColumns(existing, declared []Column) []Column {
	byName := make(map[string]Column, len(existing))
	for _, c := range existing {
		byName[strings.ToLower(c.Name)] = c
	}
	merged := make([]Column, len(declared))
	for i, d := range declared {
		c, exists := byName[strings.ToLower(d.Name)]
		if !exists {
			c.Name = d.Name
		}
		if !exists || !hivetype.Same(c.Type, d.Type) {
			c.Type = hivetype.Canonical(d.Type)
		}
		merged[i] = c
	}
	return merged
}

func columnCommentField[T any](attribute string, position int, spec ColumnSpec, slot func(*T) *[]Column) Field[T] {
	comment := func(object *T) *string {
		columns := *slot(object)
		if position < len(columns) && strings.EqualFold(columns[position].Name, spec.Name) {
			return &columns[position].Comment
		}
		if i := FindColumn(columns, spec.Name); i >= 0 {
			return &columns[i].Comment
		}
		return new("")
	}
	field := CommentField(spec.Comment, comment)[0]
	field.ID = EntryID(attribute, strings.ToLower(spec.Name)) + ".comment"
	field.Read = func(object *T) string {
		if stored := *comment(object); stored != placeholderComment || stored == *spec.Comment {
			return stored
		}
		return ""
	}
	return field
}
