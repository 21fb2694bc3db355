package delta

import (
	"encoding/json"
	"strings"

	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/syntax/hivetype"
	"terraform-provider-metastore/internal/syntax/lex"
)

// Column is a column, or a field nested in one. Its ID is its number in the schema that it was read from, and is not stored.
// Only a struct's fields can be Required: Spark's statements cannot say that of an array's elements or a map's values.
type Column = fieldtree.Column[details]

// ColumnSpec is a declared column. Its type is as ParseType reads it, and its default is an expression in Spark's SQL.
type ColumnSpec = fieldtree.ColumnSpec

// ColumnSyntax turns declared columns into Delta's, and back. Evolve checks a default, and only a new one.
var ColumnSyntax = fieldtree.Syntax[details]{
	ParseType: ParseType,
	ParseDefault: func(column *Column, sql string) error {
		column.Details.metadata = column.Details.metadata.withText(keyDefault, sql)
		return nil
	},
	DefaultText: defaultOf,
	CopyDefault: func(to *Column, from Column) {
		to.Details.metadata = to.Details.metadata.withText(keyDefault, defaultOf(from))
	},
}

// Renames maps the path of a column or nested field to its new name.
type Renames = fieldtree.Renames

type (
	placed     = fieldtree.Placed[details]
	fieldIndex = fieldtree.Index[details]
)

// details is the rest of what the schema says about a field.
type details struct {
	// field has the members of a struct's field, and metadata those of its member of that name.
	field, metadata object
	// container has the members of a struct, array or map type, such as containsNull.
	container object
	// userDefined is a type of Spark's that is defined by a class. The column shows the type that it is stored as.
	userDefined json.RawMessage
}

// Keys of a field's metadata.
const (
	keyComment      = "comment"
	keyDefault      = "CURRENT_DEFAULT"
	keySizedType    = "__CHAR_VARCHAR_TYPE_STRING"
	keyCollations   = "__COLLATIONS"
	keyMappingID    = "delta.columnMapping.id"
	keyPhysicalName = "delta.columnMapping.physicalName"
	keyTypeChanges  = "delta.typeChanges"
	keyGenerated    = "delta.generationExpression"
	keyIdentity     = "delta.identity.start"
	keyInvariant    = "delta.invariants"
)

// defaultOf is the SQL of the value that writers store when they are given none, or empty.
func defaultOf(c Column) string {
	if text := strings.TrimSpace(member[string](c.Details.metadata, keyDefault)); !strings.EqualFold(text, fieldtree.NoDefault) {
		return text
	}
	return ""
}

// isStructField is false for an element, a key or a value, and for a part of a user-defined type. Those have no metadata.
func isStructField(field *placed) bool {
	return field.Parent == nil || field.Parent.Type == fieldtree.Struct && !isInUserDefined(field)
}

func isInUserDefined(field *placed) bool {
	return field.Parent != nil && (field.Parent.Details.userDefined != nil || isInUserDefined(field.Parent))
}

// ParseType reads a type in Spark's spelling, as a column without a name. A "timestamp" is an instant, as in Spark. A stored
// type that Spark's statements lack is in single quotes.
func ParseType(text string) (Column, error) { return fieldtree.ParseAll(text, ReadType) }

// ReadType reads the type that is next in a longer text.
func ReadType(s *lex.Scanner) Column {
	start := s.Next()
	list := []Column{fieldtree.ReadType[details](s, func(start int, _ string) string { return readPrimitive(s, start) })}
	for _, field := range fieldtree.Flatten(list)[1:] {
		if isStructField(field) {
			continue
		}
		if field.Required && field.Name != "key" {
			s.Fail(start, "in a Delta table, only a column or a struct's field can be declared NOT NULL")
		}
		field.Required = false
	}
	return list[0]
}

func readPrimitive(s *lex.Scanner, start int) string {
	s.At = start
	if s.Accept("timestamp with time zone") || s.Accept("timestamptz") {
		return "timestamp"
	}
	parsed := hivetype.Read(s)
	switch parsed.Name {
	case hivetype.ZonedTimestamp:
		return "timestamp"
	case "uniontype", "interval_year_month", "interval_day_time":
		s.Fail(start, "Delta has no type %s", parsed.Name)
	case fieldtree.Struct, fieldtree.Array, fieldtree.Map:
		s.Fail(start, "write the type without quotes")
	}
	return primitiveText(parsed)
}

func primitiveText(t hivetype.Type) string {
	if t.Verbatim {
		return lex.QuoteString(t.Name)
	}
	return t.String()
}

// sparkTypeOf is the column's type with the comments of its fields, but without NOT NULL.
func sparkTypeOf(c Column) hivetype.Type {
	if !c.IsNested() {
		return hivetype.Of(c.Type)
	}
	t := hivetype.Type{Name: c.Type}
	for _, f := range c.Fields {
		if c.Type == fieldtree.Struct {
			t.Fields = append(t.Fields, hivetype.Field{Name: f.Name, Type: sparkTypeOf(f), Comment: f.CommentText()})
		} else {
			t.Elems = append(t.Elems, sparkTypeOf(f))
		}
	}
	return t
}

func isVerbatim(t hivetype.Type) bool { return t.Verbatim }

func isSized(t hivetype.Type) bool { return t.Name == "char" || t.Name == "varchar" }
