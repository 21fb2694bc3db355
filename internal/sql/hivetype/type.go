// Package hivetype parses the column types of Hive and Spark, and prints them as Hive stores them.
//
// The metastore checks only a type's first word and keeps the rest as sent, so a malformed type, or even a space in
// decimal(10, 2), is stored and breaks the table later. Only canonical text may be sent.
package hivetype

import (
	"strconv"
	"strings"

	"terraform-provider-metastore/internal/sql/lex"
)

// Type is a column type.
type Type struct {
	Name   string  // canonical base name: "int", "decimal", "array", "map", "struct", "uniontype" and so on
	Params []int   // the length of a char or varchar; the precision and scale of a decimal
	Elems  []Type  // an array's element; a map's key and value; a union's members
	Fields []Field // a struct's fields
}

// Field is a member of a struct.
type Field struct {
	Name    string // in the case it was written
	Type    Type
	Comment string
}

// String returns the text that Hive stores for t: no spaces, no quotes and no comments.
func (t Type) String() string {
	if t.Params == nil && t.Elems == nil && t.Fields == nil {
		return t.Name
	}
	return string(t.appendTo(nil, func(name string) string { return name }))
}

// SQL returns t as a statement must spell it, with struct field names in backticks.
func (t Type) SQL() string {
	return string(t.appendTo(nil, lex.QuoteName))
}

func (t Type) appendTo(out []byte, fieldName func(string) string) []byte {
	out = append(out, t.Name...)
	if len(t.Params) > 0 {
		separator := byte('(')
		for _, param := range t.Params {
			out = strconv.AppendInt(append(out, separator), int64(param), 10)
			separator = ','
		}
		return append(out, ')')
	}
	if len(t.Elems)+len(t.Fields) == 0 {
		return out
	}
	separator := byte('<')
	for _, elem := range t.Elems {
		out = elem.appendTo(append(out, separator), fieldName)
		separator = ','
	}
	for _, field := range t.Fields {
		out = append(append(out, separator), fieldName(field.Name)...)
		out = field.Type.appendTo(append(out, ':'), fieldName)
		separator = ','
	}
	return append(out, '>')
}

// Canonical returns the text that Hive stores for a type, or text itself if it cannot be parsed.
func Canonical(text string) string {
	if name, ok := plainTypes[text]; ok {
		return name
	}
	parsed, err := Parse(text)
	if err != nil {
		return text
	}
	return parsed.String()
}

// Same reports whether two types differ only in spelling. The case of struct field names is spelling.
func Same(a, b string) bool {
	return a == b || strings.EqualFold(Canonical(a), Canonical(b))
}
