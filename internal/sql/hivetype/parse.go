package hivetype

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"terraform-provider-metastore/internal/sql/lex"
)

// Limits on what Parse accepts.
const (
	MaxDepth  = 100       // arrays, maps, structs and unions inside one another
	MaxLength = 256 << 10 // bytes of text
)

// Hive's own limits.
const (
	maxPrecision     = 38
	defaultPrecision = 10
	maxChar          = 255
	maxVarchar       = 65535
)

// plainTypes maps each one-word type without parameters to its canonical name. No metastore accepts the aliases.
var plainTypes = map[string]string{
	"boolean": "boolean",
	"tinyint": "tinyint", "byte": "tinyint",
	"smallint": "smallint", "short": "smallint",
	"int": "int", "integer": "int",
	"bigint": "bigint", "long": "bigint",
	"float": "float", "real": "float",
	"double": "double",
	"string": "string",
	"binary": "binary",
	"date":   "date",
	// The metastore has one name for both of Spark's timestamps.
	"timestamp": "timestamp", "timestamp_ltz": "timestamp", "timestamp_ntz": "timestamp",
	"interval_year_month": "interval_year_month",
	"interval_day_time":   "interval_day_time",
	"void":                "void",
}

// foreignTypes names the Hive type for words that people bring from other databases.
var foreignTypes = map[string]string{
	"bool": "boolean", "text": "string", "json": "string", "uuid": "string", "datetime": "timestamp",
	"varbinary": "binary", "bytes": "binary", "blob": "binary", "number": "decimal",
	"row": "struct<name:type>", "list": "array<type>", "union": "uniontype<type,type>",
}

// Error is a fault in the text of a type.
type Error struct {
	Offset    int // in bytes, from 0
	Character int // in characters, from 1
	Reason    string
}

func (e *Error) Error() string {
	return fmt.Sprintf("at character %d: %s", e.Character, e.Reason)
}

// Parse reads a type in any spelling that Hive or Spark accepts or stores. Its errors are of type *Error.
func Parse(text string) (Type, error) {
	parsed, length, err := ParsePrefix(text)
	if err != nil {
		return Type{}, err
	}
	p := parser{text: text, at: length}
	if p.skipSpace(); p.at < len(text) {
		return Type{}, p.expected("the end of the type")
	}
	return parsed, nil
}

// ParsePrefix reads the type that opens text, and returns how many bytes it spans. Its errors are of type *Error.
func ParsePrefix(text string) (Type, int, error) {
	p := parser{text: text}
	parsed, err := p.anyType(0)
	if err == nil {
		err = p.checkLength()
	}
	if err != nil {
		return Type{}, 0, err
	}
	return parsed, p.at, nil
}

type parser struct {
	text string
	at   int
}

func (p *parser) checkLength() error {
	if p.at > MaxLength {
		return p.fail(0, "the type is longer than the limit of %d bytes", MaxLength)
	}
	return nil
}

func (p *parser) anyType(depth int) (Type, error) {
	if err := p.checkLength(); err != nil {
		return Type{}, err
	}
	p.skipSpace()
	start := p.at
	word := strings.ToLower(p.word())
	if name, ok := plainTypes[word]; ok {
		return p.plain(word, name)
	}
	switch word {
	case "":
		return Type{}, p.expected("a type")
	case "decimal", "dec", "numeric":
		return p.decimal(start)
	case "char", "character":
		return p.sized(start, "char", maxChar)
	case "varchar":
		return p.sized(start, word, maxVarchar)
	case "array", "map", "uniontype", "struct":
		if depth == MaxDepth {
			return Type{}, p.fail(start, "types nest deeper than the limit of %d", MaxDepth)
		}
		return p.container(start, word, depth+1)
	}
	if instead, ok := foreignTypes[word]; ok {
		return Type{}, p.fail(start, "Hive has no type %q; use %s", word, instead)
	}
	return Type{}, p.fail(start, "unknown type %.40q", word)
}

// plain reads the words that may follow a type without parameters.
func (p *parser) plain(word, name string) (Type, error) {
	switch {
	case word == "double":
		p.keywords("precision")
	case word == "string":
		p.keywords("collate", "utf8_binary")
	case word != "timestamp":
	case p.keywords("with", "local", "time", "zone"):
		name = "timestamp with local time zone"
	case p.keywords("with", "time", "zone"):
		return Type{}, p.fail(p.at, `Hive has no "timestamp with time zone"; use "timestamp with local time zone"`)
	default:
		p.keywords("without", "time", "zone")
	}
	if p.symbol('(') {
		return Type{}, p.fail(p.at-1, "%s takes no length or precision", name)
	}
	return Type{Name: name}, nil
}

func (p *parser) decimal(start int) (Type, error) {
	given, err := p.params(2)
	if err != nil {
		return Type{}, err
	}
	params := []int{defaultPrecision, 0}
	copy(params, given)
	if params[0] < 1 || params[0] > maxPrecision {
		return Type{}, p.fail(start, "a decimal's precision must be from 1 to %d, not %d", maxPrecision, params[0])
	}
	if params[1] > params[0] {
		return Type{}, p.fail(start, "a decimal's scale (%d) cannot exceed its precision (%d)", params[1], params[0])
	}
	return Type{Name: "decimal", Params: params}, nil
}

func (p *parser) sized(start int, name string, longest int) (Type, error) {
	params, err := p.params(1)
	switch {
	case err != nil:
		return Type{}, err
	case len(params) == 0:
		return Type{}, p.fail(start, "%s needs a length, as in %s(50); string has no limit", name, name)
	case params[0] < 1 || params[0] > longest:
		return Type{}, p.fail(start, "the length of a %s must be from 1 to %d, not %d", name, longest, params[0])
	}
	return Type{Name: name, Params: params}, nil
}

// params reads an optional list of numbers in parentheses.
func (p *parser) params(most int) ([]int, error) {
	if !p.symbol('(') {
		return nil, nil
	}
	params := make([]int, 0, most)
	for more := true; more; more = len(params) < most && p.symbol(',') {
		start := p.at
		param, err := strconv.ParseInt(p.word(), 10, 32)
		if err != nil {
			p.at = start
			return nil, p.expected("a number")
		}
		params = append(params, int(param))
	}
	if !p.symbol(')') {
		return nil, p.expected(`")"`)
	}
	return params, nil
}

func (p *parser) container(start int, name string, depth int) (Type, error) {
	if !p.symbol('<') {
		return Type{}, p.expected(`"<" after ` + name)
	}
	t := Type{Name: name}
	var err error
	if name == "struct" {
		t.Fields, err = p.fields(depth)
	} else {
		t.Elems, err = p.elems(depth)
	}
	switch {
	case err != nil:
		return Type{}, err
	case !p.symbol('>'):
		return Type{}, p.expected(`">" to close ` + name)
	case name == "array" && len(t.Elems) != 1:
		return Type{}, p.fail(start, "an array has one element type, as in array<string>")
	case name == "map" && len(t.Elems) != 2:
		return Type{}, p.fail(start, "a map has a key type and a value type, as in map<string,int>")
	}
	return t, nil
}

func (p *parser) elems(depth int) ([]Type, error) {
	var elems []Type
	for more := true; more; more = p.symbol(',') {
		elem, err := p.anyType(depth)
		if err != nil {
			return nil, err
		}
		elems = append(elems, elem)
	}
	return elems, nil
}

func (p *parser) fields(depth int) ([]Field, error) {
	var fields []Field
	seen := map[string]bool{}
	for more := true; more; more = p.symbol(',') {
		p.skipSpace()
		start := p.at
		field, err := p.field(depth)
		if err != nil {
			return nil, err
		}
		folded := strings.ToLower(field.Name)
		if seen[folded] {
			return nil, p.fail(start, "the struct has two fields named %q (case does not count)", field.Name)
		}
		seen[folded] = true
		fields = append(fields, field)
	}
	return fields, nil
}

func (p *parser) field(depth int) (field Field, err error) {
	if field.Name, err = p.fieldName(); err != nil {
		return field, err
	}
	p.symbol(':') // optional in Spark
	if field.Type, err = p.anyType(depth); err != nil {
		return field, err
	}
	p.keywords("not", "null") // Spark prints it; a stored type has no room for it
	if !p.keywords("comment") {
		return field, nil
	}
	if p.skipSpace(); p.at == len(p.text) || (p.text[p.at] != '\'' && p.text[p.at] != '"') {
		return field, p.expected("a comment in quotes")
	}
	field.Comment, err = p.quoted(lex.ScanString)
	return field, err
}

// notInNames holds what would end a field's name in a stored type, where names have no quotes.
const notInNames = ":,<>()`'\""

// fieldName reads a name in backticks, all the text before a colon (as in the stored struct<zip code:int>), or a word.
func (p *parser) fieldName() (string, error) {
	start, rest := p.at, p.text[p.at:]
	var name string
	switch end := strings.IndexAny(rest, notInNames); {
	case end == 0 && rest[0] == '`':
		var err error
		if name, err = p.quoted(lex.ScanName); err != nil {
			return "", err
		}
	case end > 0 && rest[end] == ':':
		name = strings.TrimSpace(rest[:end])
		p.at += end
	default:
		name = p.word()
	}
	switch {
	case name == "":
		return "", p.expected("a field name")
	case strings.ContainsAny(name, notInNames) || strings.ContainsFunc(name, unicode.IsControl) || name != strings.TrimSpace(name):
		return "", p.fail(start, "the metastore keeps field names without quotes, so it cannot hold %.60q: "+
			"leave out control characters, spaces at either end, and %s", name, notInNames)
	}
	return name, nil
}

func (p *parser) quoted(scan func(string) (string, int, error)) (string, error) {
	value, length, err := scan(p.text[p.at:])
	if err != nil {
		return "", p.fail(p.at, "%v", err)
	}
	p.at += length
	return value, nil
}

func (p *parser) skipSpace() {
	p.at = len(p.text) - len(strings.TrimLeftFunc(p.text[p.at:], unicode.IsSpace))
}

func (p *parser) word() string {
	p.skipSpace()
	start := p.at
	p.at += lex.WordLength(p.text[start:])
	return p.text[start:p.at]
}

// keywords reads all of the words or none.
func (p *parser) keywords(words ...string) bool {
	start := p.at
	for _, word := range words {
		if !strings.EqualFold(p.word(), word) {
			p.at = start
			return false
		}
	}
	return true
}

func (p *parser) symbol(c byte) bool {
	start := p.at
	if p.skipSpace(); p.at < len(p.text) && p.text[p.at] == c {
		p.at++
		return true
	}
	p.at = start
	return false
}

func (p *parser) expected(what string) error {
	if p.skipSpace(); p.at == len(p.text) {
		return p.fail(p.at, "expected %s, but the text ends", what)
	}
	rest := p.text[p.at:]
	_, size := utf8.DecodeRuneInString(rest)
	return p.fail(p.at, "expected %s, found %.40q", what, rest[:max(size, lex.WordLength(rest))])
}

func (p *parser) fail(offset int, format string, args ...any) error {
	return &Error{Offset: offset, Character: utf8.RuneCountInString(p.text[:offset]) + 1, Reason: fmt.Sprintf(format, args...)}
}
