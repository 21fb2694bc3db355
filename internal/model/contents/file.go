// Package contents describes what data files hold. catalog/datafile reads the files, and filecheck judges them.
package contents

import (
	"slices"
	"strings"
	"time"

	"terraform-provider-metastore/internal/syntax/hivetype"
)

// Format is a file's format, as its content shows it. Those that a table can have are spelt as in meta.Formats.
type Format string

// The formats that are told apart.
const (
	Parquet      Format = "parquet"
	ORC          Format = "orc"
	Avro         Format = "avro"
	SequenceFile Format = "sequencefile"
	RCFile       Format = "rcfile"
	// Text is lines of any kind: CSV, JSON or others.
	Text Format = "text"
	// Empty is a file of no bytes.
	Empty Format = "empty"
	// Unknown is binary data of another kind.
	Unknown Format = "unknown"
)

// File is what a data file says about itself. Only Parquet, ORC and Avro files have Fields.
type File struct {
	Location string
	Size     int64
	Format   Format
	// Compression is in lower case, and empty for none. A Parquet file's is that of its first column.
	Compression string
	Fields      []Field
	// Rows is NotCounted for text, and for an Avro file that was not read to its end.
	Rows int64
	// Writer is Parquet's created_by, or the library that wrote an ORC file.
	Writer string
	// Metadata has the file's key-value pairs.
	Metadata map[string]string
	// SplitOffsets are where the row groups or stripes start, in rising order.
	SplitOffsets []int64
	// HasEncryptedColumns is set for a file whose schema is in the clear, although some of its values need a key.
	HasEncryptedColumns bool
	// IsPartial is set when the footer was too long to read whole. Only Fields may then be relied on.
	IsPartial bool
	// Text is the start of a text file, decompressed, and cut after its last line end if the file goes on.
	Text []byte
	// IsWhole says that Text is all of the file.
	IsWhole bool
}

// NotCounted stands for a count that the file does not give.
const NotCounted = -1

// Field is a column of a file, or a part of one.
type Field struct {
	// Name is spelt as in the file.
	Name string
	// ID is Parquet's field_id, ORC's iceberg.id or Avro's field-id, if HasID.
	ID    int
	HasID bool
	// Required is set for a field that cannot be null.
	Required bool
	// Type is the base name of the type that holds the values, as in hivetype.Type: "int", "char", "struct" and so on.
	// A timestamp is "timestamp" whatever its Zone. Beside Hive's names there are "time", "variant", and Unsupported.
	// A field that can hold nothing but null is "void".
	Type string
	// Params are the length of a char or varchar, or the precision and scale of a decimal.
	Params []int
	// Physical is the format's own name for the type: INT96 or BYTE_ARRAY in Parquet, TIMESTAMP_INSTANT in ORC, fixed in Avro.
	Physical string
	// Logical is the annotation that refines Physical, or empty: STRING, UUID or UINT_32 in Parquet, timestamp-micros or uuid in Avro.
	Logical string
	// Length is the size in bytes of a value of fixed length.
	Length int
	// Unit and Zone are set for times and timestamps.
	Unit Unit
	Zone Zone
	// Children are a struct's fields, an array's element, a map's key and value, a union's members, or the parts of a variant.
	Children []Field
	// Wrapper is the name of the repeated group around the Children of a Parquet list or map, if there is one.
	Wrapper string
	// Statistics are those of a field without children, over the whole file. They are nil if the file has none.
	Statistics *Statistics
}

// Unsupported is the Type of a field that no Hive or Spark type can hold. Physical and Logical say what it is.
const Unsupported = "unsupported"

// Unbounded is the Logical of a decimal that Hive 0.11 wrote to ORC, without a precision. Its Params are what readers assume.
const Unbounded = "unbounded"

// Unit is the precision of a time or timestamp.
type Unit string

// The units.
const (
	Millis Unit = "milliseconds"
	Micros Unit = "microseconds"
	Nanos  Unit = "nanoseconds"
)

// Zone says what a timestamp means.
type Zone int

const (
	// ZoneUnstated is Parquet's INT96 and ORC's TIMESTAMP, which each engine reads in its own way.
	ZoneUnstated Zone = iota
	// ZoneUTC is an instant.
	ZoneUTC
	// ZoneNone is a reading of a clock, in no zone.
	ZoneNone
)

// Statistics sum up a field's values.
type Statistics struct {
	// Values includes the nulls. Either may be NotCounted. Inside a list or a map,
	// Parquet counts an empty or null one as a null value.
	Values, Nulls int64
	// Min and Max are both nil unless they can be trusted as bounds of all values but null and NaN. They are a bool;
	// an int64 for integers, days, and times in Unit; a float64; a []byte for text and binary; or a decimal's unscaled *big.Int.
	Min, Max any
	// Earliest is within a day of the least value of an ORC timestamp, which has no Min. It is nil if that is not known.
	Earliest *time.Time
}

// Hive returns the type that Spark gives the field.
func (f Field) Hive() hivetype.Type {
	t := hivetype.Type{Name: f.Type, Params: f.Params}
	if f.Type == "timestamp" && f.Zone == ZoneNone {
		t.Name = "timestamp_ntz"
	}
	for _, child := range f.Children {
		if f.Type == "struct" {
			t.Fields = append(t.Fields, hivetype.Field{Name: child.Name, Type: child.Hive()})
		} else if f.Type != "variant" {
			t.Elems = append(t.Elems, child.Hive())
		}
	}
	return t
}

// Find returns the index of the field with that name in any letter case, or -1. The exact spelling comes first.
func Find(fields []Field, name string) int {
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(fields, func(f Field) bool { return strings.EqualFold(f.Name, name) })
}

// String is the field's type, with what sets it apart from others of that name.
func (f Field) String() string {
	switch {
	case f.Type == Unsupported:
		return strings.TrimSpace(f.Physical + " " + f.Logical)
	case f.Type == "void":
		return "a column of nulls without a type"
	case f.Physical == "TIMESTAMP_INSTANT":
		return "timestamp with local time zone"
	case f.Type == "timestamp" && f.Zone != ZoneUnstated:
		return f.Hive().String() + " in " + string(f.Unit)
	case strings.HasPrefix(f.Logical, "UINT"):
		return f.Hive().String() + " (" + f.Logical + ")"
	case f.Physical == "enum" || f.Physical == "fixed" || f.Type == "binary" && f.Length > 0:
		return f.Hive().String() + " (" + strings.TrimSpace(f.Physical+" "+f.Logical) + ")"
	}
	return f.Hive().String()
}
