// Package ddl reads and writes the CREATE TABLE statements of Hive and Spark.
//
// The parser is written by hand because a plan reads every statement of a table set several times: a grammar in
// participle took 0.3 ms for a table of 20 columns, which is 3 s a pass for 10,000 tables.
package ddl

import (
	"slices"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/sql/lex"
)

// Limits on what Parse accepts, beside those of package hivetype.
const (
	MaxLength      = 2 << 20 // bytes in a statement
	MaxConstraints = 2000
)

// Statement is a parsed CREATE TABLE statement.
type Statement struct {
	Text string
	// Spec is what the statement declares. It always declares the partition keys and the bucketing, if only as none.
	Spec meta.TableSpec
	// Using is the datasource of Spark's USING clause, in lower case, or empty.
	Using string
	// Iceberg is what the statement declares if it creates an Iceberg table. Spec then has only the name.
	Iceberg *IcebergTable

	layout layout
}

// Error is a fault in a statement.
type Error = lex.Error

// Parse reads a user's statement, which must create the named table. Its errors are of type *Error.
func Parse(text string, name meta.Name) (*Statement, error) { return parse(text, name, false) }

// ParseRecorded reads a statement that Print or Patch wrote. Such a statement says what a server has, so it may break
// rules that Parse enforces, and has any type that cannot be parsed in quotes.
func ParseRecorded(text string, name meta.Name) (*Statement, error) { return parse(text, name, true) }

// Hive 3 corrected the spelling of this serde property. Spark and Hive 2 still read only the old one.
const (
	collectionKey    = "collection.delim"
	oldCollectionKey = "colelction.delim"
)

// Fields is Spec.Fields, except that the two spellings of the collection delimiter are one field.
func (s *Statement) Fields() meta.Fields[meta.Table] {
	fields := s.Spec.Fields()
	value, declared := s.Spec.SerdeProperties[collectionKey]
	old, oldDeclared := s.Spec.SerdeProperties[oldCollectionKey]
	if !declared && !oldDeclared || declared && oldDeclared && value != old {
		return fields
	}
	if oldDeclared {
		value = old
	}
	both := meta.EntryFields("serde_properties", map[string]string{collectionKey: value, oldCollectionKey: value},
		func(t *meta.Table) *map[string]string { return &t.SerdeProperties })
	fields = slices.DeleteFunc(fields, func(f meta.Field[meta.Table]) bool { return f.ID == both[0].ID || f.ID == both[1].ID })
	return append(fields, either(both[1], both[0]))
}

// CreateSpec is Spec with the collection delimiter under both of its spellings.
func (s *Statement) CreateSpec() meta.TableSpec {
	spec := s.Spec
	spec.SerdeProperties = s.Fields().WriteTo(&meta.Table{}).SerdeProperties
	return spec
}

// HasForeignKeys reports whether the table depends on another.
func (s *Statement) HasForeignKeys() bool {
	return slices.ContainsFunc(s.Spec.Constraints, isForeignKey)
}

// WithoutForeignKeys is the statement of a table that can be created before those that it refers to.
func (s *Statement) WithoutForeignKeys() (*Statement, error) {
	table := s.Spec.New("")
	table.Constraints = slices.DeleteFunc(table.Constraints, func(c meta.Constraint) bool { return c.Type == meta.ForeignKey })
	return ParseRecorded(s.Patch(table), s.Spec.FullName())
}

func isForeignKey(c meta.ConstraintSpec) bool { return c.Type == meta.ForeignKey }

// either is written under both names, and read from the first that the table has.
func either(first, second meta.Field[meta.Table]) meta.Field[meta.Table] {
	return meta.Field[meta.Table]{
		ID: first.ID, Value: first.Value,
		Read: func(t *meta.Table) string {
			if value := first.Read(t); value != "" {
				return value
			}
			return second.Read(t)
		},
		Write: func(t *meta.Table) { first.Write(t); second.Write(t) },
		Clear: func(t *meta.Table) { first.Clear(t); second.Clear(t) },
	}
}

// span is a range of bytes in a statement. The zero value stands for a part that is not there.
type span struct{ start, end int }

// layout says where a statement's parts are, for errors and for Patch.
type layout struct {
	kind              span // EXTERNAL or MANAGED, with the space after it
	body              []item
	partitions        []item
	comment, location span // their strings
	bucketing         span
	storage           []span // ROW FORMAT, STORED AS, USING and OPTIONS
	properties        []item
	serdeProperties   []item
	delimiters        []item // the parts of ROW FORMAT DELIMITED
	constraints       []span // in the order of Spec.Constraints
	end               int    // of the last clause
}

// item is a column, a table's constraint or a property.
type item struct {
	span
	key     string // a column's name in lower case, or a property's key; empty for a constraint
	value   span   // a column's type, or a property's value
	comment span
}
