package iceberg

import (
	"strings"

	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/syntax/hivetype"
	"terraform-provider-metastore/internal/syntax/lex"
)

const zonedTimestamp = "timestamp with local time zone"

// primitives maps the words that Hive lacks, or reads otherwise than Iceberg must, to their canonical types.
var primitives = map[string]string{
	"timestamptz": zonedTimestamp, "timestamp_ltz": zonedTimestamp, "timestamp_ntz": "timestamp",
	"time": "time", "uuid": "uuid", "timestamp_ns": "timestamp_ns", "timestamptz_ns": "timestamptz_ns",
	"variant": "variant", "unknown": "unknown",
}

// standIns are what Spark too stores for the Hive types that Iceberg lacks.
var standIns = map[string]string{"tinyint": "int", "smallint": "int", "char": "string", "varchar": "string"}

// Dialect decides what a bare "timestamp" means.
type Dialect int

// Hive's timestamp has no time zone, and Spark's has one.
const (
	Hive Dialect = iota
	Spark
)

var sparkNames = map[string]string{zonedTimestamp: "timestamp", "timestamp": "timestamp_ntz"}

type typeParser struct {
	*lex.Scanner
	dialect Dialect
}

// ParseType reads a type in Hive's spelling, with Iceberg's additions, as a column without a name.
func ParseType(text string) (Column, error) {
	return fieldtree.ParseAll(text, func(s *lex.Scanner) Column { return ReadType(s, Hive) })
}

// ReadType reads the type that is next in a longer text.
func ReadType(s *lex.Scanner, dialect Dialect) Column {
	p := typeParser{Scanner: s, dialect: dialect}
	return fieldtree.ReadType[defaults](s, p.primitive)
}

// TypeIn spells a declared column's type as a statement of the dialect must.
func TypeIn(dialect Dialect, spec ColumnSpec) string {
	columns := []Column{ColumnSyntax.Column(spec)}
	for _, field := range fieldtree.Flatten(columns) {
		if name, differs := sparkNames[field.Type]; differs && dialect == Spark {
			field.Type = name
		}
	}
	return columns[0].TypeText()
}

func (p *typeParser) primitive(start int, word string) string {
	if name, ok := primitives[word]; ok {
		return name
	}
	switch word {
	case "timestamp":
		if p.Accept("with local time zone") || p.Accept("with time zone") || !p.Accept("without time zone") && p.dialect == Spark {
			return zonedTimestamp
		}
		return word
	case "fixed", "geometry", "geography":
		return p.parameterized(start, word)
	case "uniontype", "void", "interval_year_month", "interval_day_time", "interval":
		p.Fail(start, "Iceberg has no type %s", word)
	}
	p.At = start
	if p.AtString() {
		p.Expected("a type")
	}
	parsed := hivetype.Read(p.Scanner)
	if parsed.Collation != "" {
		p.Fail(start, "Iceberg has no collations")
	}
	if standIn, ok := standIns[parsed.Name]; ok {
		return standIn
	}
	return parsed.String()
}

// parameterized has iceberg-go judge the parameters of a type that only Iceberg has.
func (p *typeParser) parameterized(start int, word string) string {
	text := word
	if p.Symbol('(') {
		parameters, _, _ := strings.Cut(p.Rest(), ")")
		p.At = p.Next() + len(parameters)
		p.ExpectSymbol(')')
		text += "(" + strings.TrimSpace(parameters) + ")"
	}
	stored, err := storedPrimitive(text)
	if err != nil || text == "fixed(0)" {
		p.Fail(start, "%.60s is not a type: write it like fixed(16), geometry(srid:4326) or geography(srid:4326, spherical)", text)
	}
	return primitiveText(stored)
}
