package iceberg

import (
	"errors"
	"strings"

	"terraform-provider-metastore/internal/sql/hivetype"
	"terraform-provider-metastore/internal/sql/lex"
)

const zonedTimestamp = "timestamp with local time zone"

// primitives maps the words that Hive lacks, or reads otherwise than Iceberg must, to their canonical types.
var primitives = map[string]string{
	"timestamptz": zonedTimestamp, "timestamp_ltz": zonedTimestamp, "timestamp_ntz": "timestamp",
	"time": "time", "uuid": "uuid", "timestamp_ns": "timestamp_ns", "timestamptz_ns": "timestamptz_ns", "variant": "variant", "unknown": "unknown",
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
	scanner
	dialect Dialect
}

// ParseType reads a type in Hive's spelling, with Iceberg's additions, as a column without a name. Its errors are of
// type *hivetype.Error.
func ParseType(text string) (Column, error) {
	p := typeParser{scanner: scanner{text: text}}
	return p.anyType(0), p.end()
}

// ParseTypePrefix reads the type that opens text, and returns how many bytes it spans.
func ParseTypePrefix(text string, dialect Dialect) (Column, int, error) {
	p := typeParser{scanner: scanner{text: text}, dialect: dialect}
	parsed := p.anyType(0)
	return parsed, p.at, p.err()
}

func (p *typeParser) anyType(depth int) Column {
	start := p.next()
	word := strings.ToLower(p.word())
	switch {
	case start > hivetype.MaxLength:
		p.fail(0, "the type is longer than the limit of %d bytes", hivetype.MaxLength)
	case depth > hivetype.MaxDepth:
		p.fail(start, "types nest deeper than the limit of %d", hivetype.MaxDepth)
	}
	column := Column{Type: word}
	if !column.isNested() {
		return Column{Type: p.primitive(start, word)}
	}
	p.expect("<")
	switch word {
	case arrayType:
		column.Fields = []Column{p.member("element", depth)}
	case mapType:
		key := p.member("key", depth)
		key.Required = true
		p.expect(",")
		column.Fields = []Column{key, p.member("value", depth)}
	default:
		column.Fields = p.structFields(depth)
	}
	p.expect(">")
	return column
}

func (p *typeParser) member(name string, depth int) Column {
	member := p.anyType(depth + 1)
	member.Name, member.Required = name, p.accept("not null")
	return member
}

func (p *typeParser) structFields(depth int) []Column {
	var fields []Column
	seen := map[string]bool{}
	for more := true; more; more = p.symbol(",") {
		start, name := p.next(), p.name()
		if seen[strings.ToLower(name)] {
			p.fail(start, "the struct has two fields named %q (case does not count)", name)
		}
		seen[strings.ToLower(name)] = true
		p.symbol(":")
		field := p.member(name, depth)
		if p.accept("comment") {
			if !strings.HasPrefix(p.rest(), "'") && !strings.HasPrefix(p.rest(), `"`) {
				p.expected("a comment in quotes")
				break
			}
			field.Comment = new(p.quoted(lex.ScanString))
		}
		fields = append(fields, field)
	}
	return fields
}

func (p *typeParser) primitive(start int, word string) string {
	if name, ok := primitives[word]; ok {
		return name
	}
	switch word {
	case "timestamp":
		if p.accept("with local time zone") || p.accept("with time zone") || !p.accept("without time zone") && p.dialect == Spark {
			return zonedTimestamp
		}
		return word
	case "fixed", "geometry", "geography":
		return p.parameterized(start, word)
	case "uniontype", "void", "interval_year_month", "interval_day_time":
		p.fail(start, "Iceberg has no type %s", word)
		return word
	}
	parsed, length, err := hivetype.ParsePrefix(p.text[start:])
	if fault, ok := errors.AsType[*hivetype.Error](err); ok {
		p.fail(start+fault.Offset, "%s", fault.Reason)
		return word
	}
	p.at = start + length
	if standIn, ok := standIns[parsed.Name]; ok {
		return standIn
	}
	return parsed.String()
}

// parameterized has iceberg-go judge the parameters of a type that only Iceberg has.
func (p *typeParser) parameterized(start int, word string) string {
	text := word
	if p.symbol("(") {
		parameters, _, _ := strings.Cut(p.rest(), ")")
		p.at = p.next() + len(parameters)
		p.expect(")")
		text += "(" + strings.TrimSpace(parameters) + ")"
	}
	stored, err := storedPrimitive(text)
	if err != nil || text == "fixed(0)" {
		p.fail(start, "%.60s is not a type: write it like fixed(16), geometry(srid:4326) or geography(srid:4326, spherical)", text)
		return word
	}
	return primitiveText(stored)
}
