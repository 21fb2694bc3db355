// Package fieldtree has the columns of the table formats that know a field by more than its name, as Iceberg and Delta do.
// Any field, at any depth, can be required, commented, renamed and dropped there.
package fieldtree

import (
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/syntax/lex"
)

// The types that hold others.
const (
	Struct = "struct"
	Array  = "array"
	Map    = "map"
)

// Column is a column, or a field nested in one. An array has the one field "element", and a map "key" and "value".
type Column[Details any] struct {
	// ID tells the field from all others of its schema, and stays with it through a rename. It is 0 until the field is stored.
	ID   int
	Name string
	// Type is a canonical primitive type, or "struct", "array" or "map".
	Type     string
	Required bool
	// Comment is nil where none is stored or declared.
	Comment *string
	Fields  []Column[Details]
	// Details is what else the format keeps about the field.
	Details Details
}

// CommentText is empty for a column without a comment.
func (c Column[D]) CommentText() string { return attrs.TextOf(c.Comment) }

// IsNested reports a struct, an array or a map.
func (c Column[D]) IsNested() bool { return c.Type == Struct || c.Type == Array || c.Type == Map }

// TypeText is the column's whole type, as the format's ParseType reads it.
func (c Column[D]) TypeText() string {
	var text strings.Builder
	c.writeType(&text, true)
	return text.String()
}

func (c Column[D]) writeType(text *strings.Builder, withComments bool) {
	text.WriteString(c.Type)
	if !c.IsNested() {
		return
	}
	text.WriteByte('<')
	for i, f := range c.Fields {
		if i > 0 {
			text.WriteByte(',')
		}
		if c.Type == Struct {
			text.WriteString(QuoteName(f.Name) + ":")
		}
		f.writeType(text, withComments)
		if f.Required && (c.Type != Map || i > 0) {
			text.WriteString(" not null")
		}
		if withComments && f.Comment != nil && c.Type == Struct {
			text.WriteString(" comment " + lex.QuoteString(*f.Comment))
		}
	}
	text.WriteByte('>')
}

// Shape is all that the columns say but for comments and letter case.
func Shape[D any](list ...Column[D]) string {
	var text strings.Builder
	for i, c := range list {
		if i > 0 {
			text.WriteString(", ")
		}
		text.WriteString(QuoteName(c.Name) + " ")
		if c.writeType(&text, false); c.Required {
			text.WriteString(" not null")
		}
	}
	return strings.ToLower(text.String())
}

// SameType also compares what is nested in the two columns, with its comments.
func SameType[D any](a, b Column[D]) bool {
	return strings.EqualFold(a.Type, b.Type) && slices.EqualFunc(a.Fields, b.Fields, SameColumn)
}

// SameColumn compares all but the ids and the details.
func SameColumn[D any](a, b Column[D]) bool {
	return strings.EqualFold(a.Name, b.Name) && a.Required == b.Required && a.CommentText() == b.CommentText() && SameType(a, b)
}

// QuoteName leaves a plain name as it is.
func QuoteName(name string) string {
	if name != "" && lex.WordLength(name) == len(name) && strings.Trim(name, "0123456789") != "" {
		return name
	}
	return lex.QuoteName(name)
}

// Clone copies the lists of fields at every depth. The copies share what their details point at.
func Clone[D any](list []Column[D]) []Column[D] {
	clone := slices.Clone(list)
	for i := range clone {
		clone[i].Fields = Clone(clone[i].Fields)
	}
	return clone
}

// ByName has the names in lower case.
func ByName[D any](list []Column[D]) map[string]Column[D] {
	return attrs.Keyed(list, func(c Column[D]) string { return strings.ToLower(c.Name) })
}
