package ddl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/sql/lex"
)

type parser struct {
	*lex.Scanner
	Statement
	recorded bool
	seen     map[string]bool // clauses
	storage  storageClauses
}

func parse(text string, name meta.Name, recorded bool) (*Statement, error) {
	switch {
	case len(text) > MaxLength && !recorded:
		return nil, &Error{Line: 1, Column: 1, Reason: fmt.Sprintf("the statement is longer than the limit of %d bytes", MaxLength)}
	case !utf8.ValidString(text):
		return nil, &Error{Line: 1, Column: 1, Reason: "the text is not UTF-8; save the file in that encoding"}
	}
	p := &parser{Statement: Statement{Text: text}, recorded: recorded, seen: map[string]bool{}}
	p.Spec = meta.TableSpec{Database: name.Database, Name: name.Object, PartitionKeys: []meta.ColumnSpec{}, Bucketing: &meta.Bucketing{}}
	if err := lex.Read(text, p.statement); err != nil {
		return nil, err
	}
	return &p.Statement, nil
}

func (p *parser) statement(s *lex.Scanner) {
	p.Scanner = s
	p.header()
	if dialect, ok := icebergDialect(*s); ok {
		p.iceberg(dialect)
		return
	}
	if p.Peek() == '(' {
		p.body()
	}
	for !p.AtEnd() && p.Peek() != ';' {
		p.clause()
	}
	p.layout.end = p.At
	p.furtherStatements()
	p.settleStorage()
	p.settleProperties()
	if !p.recorded {
		p.check()
	}
}

func (p *parser) header() {
	if p.AtEnd() {
		p.Fail(0, "there is no statement")
	}
	if !p.Accept("CREATE") {
		p.Expected("one CREATE TABLE statement and nothing before it")
	}
	start := p.Next()
	switch {
	case p.Accept("EXTERNAL"):
		p.Spec.External = new(true)
	case p.Accept("MANAGED"):
		p.Spec.External = new(false)
	case p.Accept("TRANSACTIONAL"):
		p.Spec.Properties = map[string]string{meta.PropertyTransactional: "true"}
	case p.Sees("TEMPORARY", "TEMP", "GLOBAL"):
		p.Fail(start, "a temporary object is never stored in the metastore")
	case p.Sees("VIEW", "MATERIALIZED VIEW", "OR REPLACE VIEW"):
		p.Fail(start, "a table set holds tables only; declare a view with metastore_view")
	case p.Sees("OR REPLACE"):
		p.Fail(start, "a table is changed in place, never replaced; remove OR REPLACE")
	}
	p.layout.kind = span{start, p.Next()}
	p.Expect("TABLE")
	p.Accept("IF NOT EXISTS")
	p.ownName()
}

// tableName ignores a catalog. Hive 2 prints a qualified name in one pair of backticks.
func (p *parser) tableName() meta.Name {
	start := p.Next()
	parts := strings.Split(p.dottedName("a table name"), ".")
	if len(parts) > 3 || slices.Contains(parts, "") {
		p.Fail(start, "a table's name is table, database.table or catalog.database.table")
	}
	if len(parts) == 1 {
		return meta.NewName(p.Spec.Database, parts[0])
	}
	return meta.NewName(parts[len(parts)-2], parts[len(parts)-1])
}

// ownName accepts any database while the expected one is unknown, and so empty.
func (p *parser) ownName() {
	start := p.Next()
	name, want := p.tableName(), p.Spec.FullName()
	switch {
	case name.Object != want.Object:
		p.Fail(start, "the statement names the table %q, but its key is %q; make the two the same", name.Object, want.Object)
	case name.Database != want.Database && want.Database != "":
		p.Fail(start, "the statement names the database %q, but the set is for %q; leave the database out of the statement", name.Database, want.Database)
	}
}

func (p *parser) clause() {
	start := p.Next()
	for _, c := range clauses {
		if !p.Accept(c.phrase) {
			continue
		}
		if p.seen[c.phrase] {
			p.Fail(start, "the statement has %s twice", c.phrase)
		}
		p.seen[c.phrase] = true
		c.read(p, start)
		return
	}
	p.Expected("a clause such as PARTITIONED BY, STORED AS, LOCATION or TBLPROPERTIES")
}

var clauses = []struct {
	phrase string
	read   func(p *parser, start int)
}{
	{"COMMENT", (*parser).comment},
	{"PARTITIONED BY", (*parser).partitionedBy},
	{"CLUSTERED BY", (*parser).clusteredBy},
	{"ROW FORMAT", (*parser).rowFormat},
	{"STORED AS", (*parser).storedAs},
	{"WITH SERDEPROPERTIES", (*parser).options},
	{"USING", (*parser).using},
	{"OPTIONS", (*parser).options},
	{"LOCATION", (*parser).location},
	{"TBLPROPERTIES", func(p *parser, _ int) { p.layout.properties = p.properties(&p.Spec.Properties) }},

	{"AS", refused(noQueries)},
	{"SELECT", refused(noQueries)},
	{"LIKE", refused("LIKE cannot be honoured, because the statement alone must say what the table is; list the columns")},
	{"SKEWED BY", refused("SKEWED BY cannot be declared; remove it, and a table that has it keeps it")},
	{"STORED BY", refused("STORED BY cannot be honoured, because a storage handler runs inside Hive; " + otherResources)},
	{"CLUSTER BY", refused("CLUSTER BY belongs to table formats such as Delta; for buckets, write CLUSTERED BY (...) INTO n BUCKETS")},
	{"WITH", refused("Trino's WITH (...) is not read; write STORED AS, PARTITIONED BY, LOCATION and TBLPROPERTIES")},
}

const (
	noQueries      = "AS SELECT cannot be honoured, because the provider runs no queries; list the columns, and fill the table in an engine"
	otherResources = "write USING iceberg or STORED BY ICEBERG for Iceberg, or create the table in an engine and import it as a metastore_table"
)

func refused(reason string) func(*parser, int) {
	return func(p *parser, start int) { p.Fail(start, "%s", reason) }
}

func (p *parser) comment(int) {
	p.Spec.Comment = new("")
	*p.Spec.Comment, p.layout.comment = p.strings("a comment")
}

func (p *parser) location(int) {
	p.Spec.Location = new("")
	*p.Spec.Location, p.layout.location = p.strings("a location")
}

func (p *parser) clusteredBy(start int) {
	bucketing := p.Spec.Bucketing
	bucketing.Columns = p.names()
	if p.Accept("SORTED BY") {
		p.List(func() {
			name := p.Name("a column name")
			bucketing.SortBy = append(bucketing.SortBy, meta.SortColumn{Name: name, Descending: !p.Accept("ASC") && p.Accept("DESC")})
		})
	}
	p.Expect("INTO")
	at := p.Next()
	count, err := strconv.ParseInt(p.Word(), 10, 32)
	if err != nil || count == 0 {
		p.Fail(at, "expected a number of buckets from 1 up")
	}
	bucketing.Count = int(count)
	p.Expect("BUCKETS")
	p.layout.bucketing = p.since(start)
}

// furtherStatements reads the ALTER TABLE statements in which Hive 4's SHOW CREATE TABLE gives constraints.
func (p *parser) furtherStatements() {
	for p.Symbol(';') {
		if p.AtEnd() || p.Peek() == ';' {
			continue
		}
		start := p.Next()
		if p.Accept("ALTER TABLE") {
			p.ownName()
			if p.addedConstraint() {
				continue
			}
		}
		p.Fail(start, "a second statement starts here; an entry holds one CREATE TABLE, and after it only ALTER TABLE ... ADD CONSTRAINT")
	}
	if !p.AtEnd() {
		p.Expected(`";"`)
	}
}

func (p *parser) check() {
	spec := &p.Spec
	if spec.Columns == nil && spec.Serde == nil && (spec.Format == nil || *spec.Format != "avro") {
		p.Fail(p.layout.end, "the table needs a list of columns, unless its serde supplies them")
	}
	if spec.Location != nil && strings.Contains(*spec.Location, "${") {
		p.Fail(p.layout.location.start, "the location holds a variable that nothing fills in; read the file with templatefile()")
	}
	if problems := spec.Problems(); len(problems) > 0 {
		p.Fail(p.placeOf(problems[0].Path), "%v", problems[0].Message)
	}
}

// placeOf finds the part of the statement that a problem's path leads to.
func (p *parser) placeOf(path []any) int {
	last := func(items []item, key string) int {
		for _, it := range slices.Backward(items) {
			if it.key == key {
				return it.start
			}
		}
		return 0
	}
	var position int
	var key string
	if len(path) > 1 {
		position, _ = path[1].(int)
		key, _ = path[1].(string)
	}
	switch path[0] {
	case "columns":
		return last(p.layout.body, strings.ToLower(p.Spec.Columns[position].Name))
	case "partition_keys":
		return last(p.layout.partitions, strings.ToLower(p.Spec.PartitionKeys[position].Name))
	case "constraints":
		return p.layout.constraints[position].start
	case "properties":
		return last(p.layout.properties, key)
	case "serde_properties":
		return last(p.layout.serdeProperties, key)
	case "location":
		return p.layout.location.start
	case "bucket_count", "bucket_columns", "sort_columns":
		return p.layout.bucketing.start
	}
	return p.layout.kind.start
}
