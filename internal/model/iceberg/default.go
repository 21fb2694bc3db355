package iceberg

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/syntax/lex"
)

// literalKind is how the defaults of one type are written. They are declared as SQL literals, and stored in the JSON form
// of Iceberg's specification.
type literalKind struct {
	// example is a literal of the type. If it has quotes, so must every other.
	example string
	// stored converts a literal's text, without its keyword and quotes, for a column of the type.
	stored func(text, columnType string) (any, error)
}

const dateLayout, microLayout, nanoLayout, zoneLayout = "2006-01-02", "15:04:05.999999", "15:04:05.999999999", "-07:00"

var literalKinds = map[string]literalKind{
	"boolean":        {"true", storedBoolean},
	"int":            {"42", storedInteger(32)},
	"bigint":         {"42", storedInteger(64)},
	"float":          {"1.5", storedFloat(32)},
	"double":         {"1.5", storedFloat(64)},
	"decimal":        {"9.99", storedDecimal},
	"string":         {"'new'", func(text, _ string) (any, error) { return text, nil }},
	"uuid":           {"'f79c3e09-677c-4bbd-a479-3f349cb785e7'", storedUUID},
	"binary":         {"X'0AFF'", storedBytes},
	"fixed":          {"X'0AFF'", storedBytes},
	"date":           {"DATE '2024-01-31'", storedTime(dateLayout)},
	"time":           {"TIME '10:30:00'", storedTime(microLayout)},
	"timestamp":      {"TIMESTAMP '2024-01-31 10:30:00'", storedTime(dateLayout + "T" + microLayout)},
	"timestamp_ns":   {"TIMESTAMP '2024-01-31 10:30:00'", storedTime(dateLayout + "T" + nanoLayout)},
	zonedTimestamp:   {"TIMESTAMP '2024-01-31 10:30:00+00:00'", storedTime(dateLayout + "T" + microLayout + zoneLayout)},
	"timestamptz_ns": {"TIMESTAMP '2024-01-31 10:30:00+00:00'", storedTime(dateLayout + "T" + nanoLayout + zoneLayout)},
}

func literalKindOf(columnType string) (literalKind, bool) {
	name, _, _ := strings.Cut(columnType, "(")
	kind, ok := literalKinds[name]
	return kind, ok
}

// parseDefault returns the stored form of a literal, which is nil for NULL.
func parseDefault(literal, columnType string) (any, error) {
	literal = strings.TrimSpace(literal)
	if strings.EqualFold(literal, fieldtree.NoDefault) {
		return nil, nil
	}
	kind, ok := literalKindOf(columnType)
	if !ok {
		return nil, fmt.Errorf("a column of type %s cannot have a default", columnType)
	}
	text, err := kind.unquote(literal)
	var value any
	if err == nil {
		value, err = kind.stored(text, columnType)
	}
	if err != nil {
		return nil, fmt.Errorf("the default %.60q is no constant of type %s. Write a SQL literal, such as %s", literal, columnType, kind.example)
	}
	return value, nil
}

func (k literalKind) unquote(literal string) (text string, err error) {
	keyword, _, isQuoted := strings.Cut(k.example, "'")
	if !isQuoted {
		return literal, nil
	}
	err = lex.ReadFragment(literal, func(s *lex.Scanner) {
		// TIMESTAMP_NTZ and TIMESTAMP_LTZ count as TIMESTAMP. Bytes need their X, or they could be meant as text.
		word := strings.ToUpper(s.Word())
		wanted, _, _ := strings.Cut(word, "_")
		if wanted != strings.TrimSpace(keyword) && (word != "" || keyword == "X") {
			s.Expected(k.example)
		}
		text = s.Literal("a value")
		if !s.AtEnd() {
			s.Expected("the end")
		}
	})
	return text, err
}

var errBadLiteral = errors.New("not a value of the type")

func storedBoolean(text, _ string) (any, error) {
	if !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false") {
		return nil, errBadLiteral
	}
	return strings.EqualFold(text, "true"), nil
}

func storedInteger(bits int) func(string, string) (any, error) {
	return func(text, _ string) (any, error) {
		number, err := strconv.ParseInt(strings.TrimSuffix(strings.ToUpper(text), "L"), 10, bits)
		return json.Number(strconv.FormatInt(number, 10)), err
	}
}

func storedFloat(bits int) func(string, string) (any, error) {
	return func(text, _ string) (any, error) {
		number, err := strconv.ParseFloat(strings.TrimRight(text, "dDfF"), bits)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, errBadLiteral
		}
		// Iceberg's Java library refuses a floating-point default that is written like a whole number.
		text = strconv.FormatFloat(number, 'g', -1, bits)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return json.Number(text), nil
	}
}

// plainDecimal bounds the exponent, which decides how large a number the text makes.
var plainDecimal = regexp.MustCompile(`^[+-]?(\d{1,80}\.?\d{0,80}|\.\d{1,80})(E[+-]?\d{1,2})?$`)

func storedDecimal(text, columnType string) (any, error) {
	var precision, scale int
	_, err := fmt.Sscanf(columnType, "decimal(%d,%d)", &precision, &scale)
	text = strings.TrimSuffix(strings.ToUpper(text), "BD")
	if err != nil || !plainDecimal.MatchString(text) {
		return nil, errBadLiteral
	}
	number, _ := new(big.Rat).SetString(text)
	needed, _ := number.FloatPrec()
	text = number.FloatString(scale)
	whole, _, _ := strings.Cut(strings.TrimLeft(text, "-0"), ".")
	if needed > scale || len(whole) > precision-scale {
		return nil, errBadLiteral
	}
	return text, nil
}

func storedUUID(text, _ string) (any, error) {
	id, err := uuid.Parse(text)
	return id.String(), err
}

func storedBytes(text, columnType string) (any, error) {
	bytes, err := hex.DecodeString(text)
	if err != nil || columnType != "binary" && columnType != fmt.Sprintf("fixed(%d)", len(bytes)) {
		return nil, errBadLiteral
	}
	return strings.ToUpper(text), nil
}

func storedTime(layout string) func(string, string) (any, error) {
	return func(text, _ string) (any, error) {
		moment, err := time.Parse(strings.Replace(layout, zoneLayout, "Z07:00", 1), strings.Replace(text, " ", "T", 1))
		isTooFine := !strings.Contains(layout, nanoLayout) && moment.Nanosecond()%1000 != 0
		if err != nil || isTooFine {
			return nil, errBadLiteral
		}
		return moment.UTC().Format(layout), nil
	}
}

// literal is a stored value of the column in one spelling, or empty if no literal can express it.
func literal(c Column, stored any) string {
	kind, ok := literalKindOf(c.Type)
	if !ok || stored == nil {
		return ""
	}
	// Writers differ in how many zeros they store.
	value, err := kind.stored(fmt.Sprint(stored), c.Type)
	if err != nil {
		return ""
	}
	text := fmt.Sprint(value)
	keyword, _, isQuoted := strings.Cut(kind.example, "'")
	if !isQuoted {
		return text
	}
	if keyword == "TIMESTAMP " {
		text = strings.Replace(text, "T", " ", 1)
	}
	return keyword + lex.QuoteString(text)
}

// sameDefault compares two stored values of the column's type.
func sameDefault(c Column, a, b any) bool {
	return reflect.DeepEqual(a, b) || literal(c, a) != "" && literal(c, a) == literal(c, b)
}
