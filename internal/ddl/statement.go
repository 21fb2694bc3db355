// Package ddl reads and writes the CREATE TABLE statements of Hive, Spark, Impala and Athena, and the scripts that hold them.
//
// The parser is written by hand because a plan reads every statement of a table set several times: a grammar in
// participle took 0.3 ms for a table of 20 columns, which is 3 s a pass for 10,000 tables.
package ddl

import (
	"cmp"
	"slices"

	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/syntax/lex"
)

// Limits on what Parse accepts, beside those of package hivetype.
const (
	MaxLength      = 2 << 20 // bytes in a table's text, with its variables filled
	MaxConstraints = 2000
)

// Statement is a parsed CREATE TABLE statement.
type Statement struct {
	Text string
	// Spec is what the statement declares. It always declares the partition keys and the bucketing, if only as none.
	Spec meta.TableSpec
	// Iceberg or Delta is what the statement declares if it creates a table of that format. Spec then has only the name and the owner.
	Iceberg *IcebergTable
	Delta   *DeltaTable

	// Notes are warnings about the text.
	Notes []Note

	format  string
	options Options
	filled  filled
	// layout has offsets in the filled text.
	layout layout
	// isRewritten is set where Spec does not follow the clauses, so that no edit of them can show a change.
	isRewritten bool
	// isEditedPrint is set where Hive printed a datasource table, and its columns have been edited since.
	isEditedPrint bool
	// isJSONFile is set for STORED AS JSONFILE.
	isJSONFile bool
	// fromSerde has the columns, in lower case, that an engine printed as their serde reported them.
	fromSerde map[string]bool
}

// The table formats that a statement can create.
const (
	FormatHive    = "hive"
	FormatIceberg = "iceberg"
	FormatDelta   = "delta"
)

// Format names the table's format. Hive's is that of every table that the catalog's entry itself defines.
func (s *Statement) Format() string { return cmp.Or(s.format, FormatHive) }

// Error is a fault in a statement.
type Error = lex.Error

// Parse reads a user's statement, which must create the named table, or any table if the name is empty. Its errors are
// of type *Error, or ErrUnknownVariable.
func (o Options) Parse(text string, name meta.Name) (*Statement, error) {
	statement, err := o.parse(text, name, false)
	if err != nil && o.UnsetIsUnknown {
		err = o.underEveryFormat(text, name, err)
	}
	return statement, err
}

// ParseRecorded reads a statement that Print or Patch wrote. Such a statement says what a server has, so it may break
// rules that Parse enforces.
func (o Options) ParseRecorded(text string, name meta.Name) (*Statement, error) {
	return o.parse(text, name, true)
}

// Parse is Options.Parse without variables.
func Parse(text string, name meta.Name) (*Statement, error) { return Options{}.Parse(text, name) }

// Reparse reads what Patch made of the statement, in the way that the statement was read.
func (s *Statement) Reparse(text string) (*Statement, error) {
	again, err := s.options.ParseRecorded(text, s.Spec.FullName())
	if err == nil && s.Spec.Lenient {
		again = again.Lenient()
		again.Spec.AnyTimestamp = s.Spec.AnyTimestamp
	}
	return again, err
}

// Lenient returns a copy that ignores the case of column names, collations, and timestamp against timestamp_ntz.
func (s *Statement) Lenient() *Statement {
	lenient := *s
	lenient.Spec.Lenient = true
	return &lenient
}

// Exact undoes Lenient.
func (s *Statement) Exact() *Statement {
	exact := *s
	exact.Spec.Lenient, exact.Spec.AnyTimestamp = s.isEditedPrint, false
	return &exact
}

// Hive 3 corrected the spelling of this serde property. Spark and Hive 2 still read only the old one.
const (
	collectionKey    = "collection.delim"
	oldCollectionKey = "colelction.delim"
)

// jsonFileSerde is what Hive writes for JSONFILE, and the only JSON serde that Impala reads.
const jsonFileSerde = "org.apache.hadoop.hive.serde2.JsonSerDe"

// Fields is Spec.Fields, with what one clause can mean in more than one way.
func (s *Statement) Fields() meta.Fields[meta.Table] {
	fields := s.Spec.Fields()
	if i := slices.IndexFunc(fields, func(f meta.Field[meta.Table]) bool { return f.ID == "format" }); s.isJSONFile && i >= 0 {
		fields[i].Write = func(t *meta.Table) {
			t.Storage, _ = meta.StorageOf("json")
			t.Storage.Serde = jsonFileSerde
		}
	}
	// The constraints are the last fields.
	for i, c := range s.Spec.Constraints {
		field := &fields[len(fields)-len(s.Spec.Constraints)+i]
		asConstraint := *field
		field.Match = func(t *meta.Table) bool { return asConstraint.Holds(t) || isInSparkSchema(c, t) }
	}
	return s.withOneCollectionField(fields)
}

// isInSparkSchema reports a DEFAULT or NOT NULL that Spark keeps for a Hive table, and prints like Hive's constraint.
func isInSparkSchema(c meta.ConstraintSpec, t *meta.Table) bool {
	if t.Using != meta.UsingHive || len(c.Columns) != 1 {
		return false
	}
	if i := meta.FindColumn(t.Columns, c.Columns[0]); c.Type == meta.Default && i >= 0 {
		return meta.CanonicalSQL(t.Columns[i].Default) == meta.CanonicalSQL(c.Expression)
	}
	return c.Type == meta.NotNull && engine.RequiredInSpark(t, c.Columns[0])
}

// withOneCollectionField makes one field of the two spellings of the collection delimiter.
func (s *Statement) withOneCollectionField(fields meta.Fields[meta.Table]) meta.Fields[meta.Table] {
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

// CreateSpec is Spec with the collection delimiter under both of its spellings, and the serde of JSONFILE.
func (s *Statement) CreateSpec() meta.TableSpec {
	// The columns are most of the cost of Fields, and set no serde property.
	spec, withoutColumns := s.Spec, *s
	withoutColumns.Spec.Columns = nil
	spec.SerdeProperties = withoutColumns.Fields().WriteTo(&meta.Table{}).SerdeProperties
	if s.isJSONFile && spec.Serde == nil {
		spec.Serde = new(jsonFileSerde)
	}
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
	return s.Reparse(s.Patch(table))
}

func isForeignKey(c meta.ConstraintSpec) bool { return c.Type == meta.ForeignKey }

// either is written under both names, and read from the first that the table has.
func either(first, second meta.Field[meta.Table]) meta.Field[meta.Table] {
	return meta.Field[meta.Table]{
		ID: first.ID, Value: first.Value,
		Read:  func(t *meta.Table) string { return cmp.Or(first.Read(t), second.Read(t)) },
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
	bucketing, skew   span
	owner             span // USER or ROLE, and the name
	taggings          []tagging
	defaults          map[string]span // of the columns, by lower-case name
	storage           []span          // ROW FORMAT, STORED AS, USING and OPTIONS
	properties        []item
	serdeProperties   []item
	delimiters        []item // the parts of ROW FORMAT DELIMITED
	constraints       []span // in the order of Spec.Constraints
	end               int    // of the last clause

	// The rest is for a table with metadata of its own. attributes has where the statement gives each value: for a list
	// or a map, from its first entry to its last. columns is in the order of the declared ones.
	attributes map[string]span
	columns    []span
}

// item is a column, a table's constraint or a property.
type item struct {
	span
	key     string // a column's name in lower case, or a property's key; empty for a constraint
	name    span   // a column's
	value   span   // a column's type, or a property's value
	comment span
}
