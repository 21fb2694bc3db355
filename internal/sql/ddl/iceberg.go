package ddl

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/sql/hivetype"
	"terraform-provider-metastore/internal/sql/lex"
)

// IcebergTable is what a statement with USING iceberg or STORED BY ICEBERG declares.
type IcebergTable struct {
	// Spec always declares the partitioning, if only as none.
	Spec    iceberg.Spec
	Dialect iceberg.Dialect

	// places has, by attribute, where the statement gives the value: for a list or map, from its first entry to its last.
	places  map[string]span
	columns []span
}

// CreateSpec is what the statement creates. Hive's statement makes a table that Hive can query.
func (t *IcebergTable) CreateSpec() iceberg.Spec {
	spec := t.Spec
	if t.Dialect == iceberg.Hive {
		spec.Properties = map[string]string{iceberg.PropertyHiveEngine: "true"}
		maps.Copy(spec.Properties, t.Spec.Properties)
	}
	return spec
}

// icebergDialect looks ahead for the clause that makes a table an Iceberg one, since it decides how the columns before
// it are read.
func (s scanner) icebergDialect() (iceberg.Dialect, bool) {
	if !strings.Contains(strings.ToLower(s.code), "iceberg") {
		return 0, false
	}
	for depth := 0; !s.atEnd(); {
		switch {
		case depth == 0 && s.accept("USING ICEBERG"):
			return iceberg.Spark, true
		case depth == 0 && s.accept("STORED BY"):
			return iceberg.Hive, s.icebergHandler()
		default:
			depth += s.skipToken()
		}
	}
	return 0, false
}

func (s *scanner) icebergHandler() bool {
	return s.accept("ICEBERG") || s.atString() && s.literal("") == iceberg.StorageHandler
}

type icebergParser struct {
	*parser
	*IcebergTable
	spec *iceberg.Spec
	// buckets is the partition field of CLUSTERED BY, which comes last.
	buckets []string
}

// iceberg reads all that follows the table's name.
func (p *parser) iceberg(dialect iceberg.Dialect) {
	table := &IcebergTable{
		Spec:    iceberg.Spec{Database: p.Spec.Database, Name: p.Spec.Name, PartitionBy: []string{}},
		Dialect: dialect, places: map[string]span{},
	}
	if p.Spec.Properties != nil {
		p.fail(p.layout.kind.start, "an Iceberg table cannot be one of Hive's ACID tables; remove TRANSACTIONAL")
	}
	i := icebergParser{parser: p, IcebergTable: table, spec: &table.Spec}
	i.entries("columns", func() { i.icebergColumn(i.next(), i.name("a column name")) })
	for !p.atEnd() && p.peek() != ';' {
		i.icebergClause()
	}
	table.Spec.PartitionBy = append(table.Spec.PartitionBy, i.buckets...)
	i.alterations()
	i.settleIcebergProperties()
	if p.Iceberg = table; !p.recorded {
		i.checkIceberg()
	}
}

// note widens the place of an attribute to the token last read.
func (p *icebergParser) note(attribute string, start int) {
	if earlier, ok := p.places[attribute]; ok {
		start = earlier.start
	}
	p.places[attribute] = p.since(start)
}

// entries reads a list in parentheses.
func (p *icebergParser) entries(attribute string, entry func()) {
	p.list(func() {
		start := p.next()
		entry()
		p.note(attribute, start)
	})
}

// delegate has package iceberg read what comes next.
func (p *icebergParser) delegate(read func(string) (string, int, error)) string {
	start := p.next()
	text, length, err := read(p.code[start:])
	if fault, ok := errors.AsType[*hivetype.Error](err); ok {
		p.fail(start+fault.Offset, "%s", fault.Reason)
	}
	p.at = start + length
	// A line end in a nested field's comment is the same however the file was saved.
	if source := p.code[start:p.at]; strings.Contains(source, "\r\n") {
		text, _, _ = read(strings.ReplaceAll(source, "\r\n", "\n"))
	}
	return text
}

func (p *icebergParser) icebergColumn(start int, name string) {
	if p.sees("KEY") || strings.EqualFold(name, "CONSTRAINT") && p.code[start] != '`' {
		p.fail(start, "an Iceberg table has no constraints but NOT NULL")
	}
	column := iceberg.ColumnSpec{Name: name, Type: p.delegate(func(text string) (string, int, error) {
		parsed, length, err := iceberg.ParseTypePrefix(text, p.Dialect)
		return parsed.TypeText(), length, err
	})}
	for more := true; more; {
		switch {
		case p.accept("NOT NULL"):
			column.Required = true
		case column.Comment == nil && p.accept("COMMENT"):
			comment, _ := p.strings("a comment")
			column.Comment = &comment
		case p.sees("DEFAULT"):
			p.fail(p.next(), "a default value cannot be declared; remove it, and a column that has one keeps it")
		default:
			more = false
		}
	}
	p.spec.Columns, p.columns = append(p.spec.Columns, column), append(p.columns, p.since(start))
}

func (p *icebergParser) icebergClause() {
	start := p.next()
	once := func(phrase string) bool {
		if !p.accept(phrase) {
			return false
		}
		if p.seen[phrase] {
			p.fail(start, "the statement has %s twice", phrase)
		}
		p.seen[phrase] = true
		return true
	}
	switch {
	case p.Dialect == iceberg.Spark && once("USING ICEBERG"):
	case p.Dialect == iceberg.Hive && once("STORED BY"):
		p.icebergHandler()
	case once("COMMENT"):
		p.spec.Comment = new("")
		*p.spec.Comment, p.places["comment"] = p.strings("a comment")
	case once("LOCATION"):
		p.spec.Location = new("")
		*p.spec.Location, p.places["location"] = p.strings("a location")
	case once("PARTITIONED BY"):
		p.accept("SPEC")
		p.entries("partition_by", p.partitionField)
	case once("CLUSTERED BY"):
		p.bucketField(start)
	case p.sees("WRITE"):
		p.order()
	case once("STORED AS"):
		at, format := p.next(), strings.ToLower(p.word())
		if !slices.Contains([]string{"parquet", "orc", "avro"}, format) {
			p.fail(at, "Iceberg's files are PARQUET, ORC or AVRO")
		}
		p.setProperty(&p.spec.Properties, at, "write.format.default", format)
	case once("TBLPROPERTIES"), once("OPTIONS"), once("WITH SERDEPROPERTIES"):
		p.layout.properties = append(p.layout.properties, p.properties(&p.spec.Properties)...)
	case once("ROW FORMAT SERDE"):
		if !strings.HasPrefix(p.literal("a class name"), "org.apache.iceberg.") {
			p.fail(start, "an Iceberg table has its own serde; remove ROW FORMAT")
		}
	case p.sees("AS", "SELECT"):
		p.fail(start, noQueries)
	default:
		p.expected("a clause of an Iceberg table, such as PARTITIONED BY, COMMENT, LOCATION or TBLPROPERTIES")
	}
}

// partitionField reads a transform, a column's name, or Hive's form, which also adds the column.
func (p *icebergParser) partitionField() {
	ahead := p.scanner
	ahead.name("a partition field")
	if strings.IndexByte("(.,)", ahead.peek()) >= 0 {
		p.spec.PartitionBy = append(p.spec.PartitionBy, p.delegate(iceberg.ParsePartitionPrefix))
		return
	}
	start, name := p.next(), p.name("")
	p.icebergColumn(start, name)
	p.spec.PartitionBy = append(p.spec.PartitionBy, lex.QuoteName(name))
}

// bucketField reads the form in which Spark's SHOW CREATE TABLE may give a bucket transform.
func (p *icebergParser) bucketField(start int) {
	p.clusteredBy(start)
	b := p.parser.Spec.Bucketing
	if len(b.Columns) != 1 || len(b.SortBy) > 0 {
		p.fail(start, "Iceberg buckets by one column at a time; write PARTITIONED BY (bucket(16, id)), and WRITE ORDERED BY for the order")
	}
	p.buckets = []string{fmt.Sprintf("bucket(%d, %s)", b.Count, lex.QuoteName(b.Columns[0]))}
}

// order reads WRITE ORDERED BY, which is a clause in Hive and an alteration in Spark.
func (p *icebergParser) order() {
	if p.spec.SortBy != nil {
		p.fail(p.next(), "the order is given twice")
	}
	p.expect("WRITE")
	if p.spec.SortBy = []string{}; p.accept("UNORDERED") {
		return
	}
	p.accept("LOCALLY")
	p.expect("ORDERED BY")
	enclosed := p.symbol('(')
	for start, more := p.next(), true; more; more = p.symbol(',') {
		p.spec.SortBy = append(p.spec.SortBy, p.delegate(iceberg.ParseSortPrefix))
		p.note("sort_by", start)
	}
	if enclosed && !p.symbol(')') {
		p.expected(`"," or ")"`)
	}
}

// alterations reads the statements that say what CREATE TABLE cannot: the order in Spark, and renames.
func (p *icebergParser) alterations() {
	const allowed = "a second statement starts here; after an Iceberg table's CREATE TABLE, only ALTER TABLE ... WRITE ORDERED BY " +
		"and ALTER TABLE ... RENAME COLUMN may follow"
	for p.symbol(';') {
		if p.atEnd() || p.peek() == ';' {
			continue
		}
		start := p.next()
		if !p.accept("ALTER TABLE") {
			p.fail(start, allowed)
		}
		switch p.ownName(); {
		case p.sees("WRITE"):
			p.order()
		case p.accept("RENAME COLUMN"):
			from := p.delegate(iceberg.ParsePartitionPrefix)
			p.expect("TO")
			p.setProperty((*map[string]string)(&p.spec.Renames), start, from, p.name("the new name"))
			p.note("renamed_columns", start)
		default:
			p.fail(start, allowed)
		}
	}
	if !p.atEnd() {
		p.expected(`";"`)
	}
}

func (p *icebergParser) checkIceberg() {
	if p.spec.Columns == nil {
		p.fail(p.layout.kind.start, "the table needs at least one column")
	}
	if p.spec.Location != nil && strings.Contains(*p.spec.Location, "${") {
		p.fail(p.places["location"].start, "the location holds a variable that nothing fills in; read the file with templatefile()")
	}
	problems := p.spec.Problems()
	if len(problems) == 0 {
		return
	}
	path := problems[0].Path
	attribute, _ := path[0].(string)
	at := p.places[attribute].start
	if position, ok := path[min(1, len(path)-1)].(int); ok && attribute == "columns" {
		at = p.columns[position].start
	} else if attribute == "properties" {
		at = p.placeOf(path)
	}
	p.fail(at, "%v", problems[0].Err)
}
