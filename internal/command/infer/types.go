package infer

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/textdata"
)

const maxPrecision = 38

// typer chooses the types of text's values, and the options under which Spark parses them. It takes the widest type of each
// kind, since the sample is not all that the folder will ever hold.
type typer struct {
	*inference
	// hasOptions is set for Spark's CSV. In JSON and in Hive's text format, only ISO dates and plain numbers are parsed.
	hasOptions bool
	isJSON     bool
	delimiter  string
	// usesCommas and usesPoints say that some column has numbers which can only have that sign before their fraction.
	usesCommas, usesPoints bool
	// isoDates and isoTimes say that some column has those, which rules out a pattern.
	isoDates, isoTimes bool
	// nullWord is the first that stands among values of another type.
	nullWord textdata.Example
}

func newTyper(in *inference, s *sheet, isHives bool) *typer {
	t := &typer{inference: in, hasOptions: !isHives, delimiter: s.dialect.Delimiter}
	for i := range s.columns {
		values := &s.columns[i]
		commas, points := values.AllAre(textdata.CommaDecimal), values.AllAre(textdata.Grouped)
		t.usesCommas, t.usesPoints = t.usesCommas || commas && !points, t.usesPoints || points && !commas
		t.isoDates = t.isoDates || values.AllAre(textdata.Date)
		t.isoTimes = t.isoTimes || values.AllAre(textdata.Timestamp) && !values.AllAre(textdata.Date)
	}
	return t
}

func (t *typer) typeOf(column string, values *textdata.Tally) string {
	chosen := t.choose(column, values)
	if _, word := values.With(textdata.NullWord); chosen != "string" && t.nullWord.Value == "" {
		t.nullWord = word
	}
	return chosen
}

func (t *typer) choose(column string, values *textdata.Tally) string {
	switch given, _ := values.Without(textdata.NullWord); {
	case given == 0:
		t.guess(column, "Column %q has no value in the sample, so it is a string.", column)
		return "string"
	case values.AllAre(textdata.Boolean):
		return "boolean"
	case values.AllAre(textdata.Integer):
		return "bigint"
	case values.AllAre(textdata.Double), values.AllAre(textdata.Grouped), values.AllAre(textdata.Decimal), values.AllAre(textdata.CommaDecimal):
		return t.number(column, values)
	case values.AllAre(textdata.Date):
		return "date"
	case values.AllAre(textdata.Timestamp) && !t.hasOptions && !t.isJSON && !values.AllAre(textdata.HiveTimestamp):
		_, odd := values.Without(textdata.HiveTimestamp | textdata.NullWord)
		t.guess(column, "Column %q is a string, since Hive's text format would read the timestamp %s as null.", column, at(odd))
		return "string"
	case values.AllAre(textdata.Timestamp):
		return "timestamp"
	}
	if patterns := slices.DeleteFunc(textdata.Patterns(), func(p textdata.Pattern) bool { return !values.AllAre(p.Form) }); len(patterns) > 0 && t.hasOptions {
		return t.patterned(column, values, patterns)
	}
	t.explainString(column, values)
	return "string"
}

func (t *typer) number(column string, values *textdata.Tally) string {
	_, example := values.Without(textdata.Integer | textdata.NullWord)
	commas, points := values.AllAre(textdata.CommaDecimal), values.AllAre(textdata.Grouped) || values.AllAre(textdata.Decimal)
	isOpen := commas && points && strings.ContainsAny(example.Value, ",.") && t.usesCommas == t.usesPoints
	switch isGerman := t.usesCommas && !t.usesPoints; {
	case commas && t.hasOptions && (isGerman || !points) && values.WholeDigits+values.CommaScale <= maxPrecision:
		if t.spec.SerdeProperties["locale"] == "" {
			t.guess(column, "Column %q has numbers with a decimal comma, such as %s, so the locale is de-DE. If that is no number, declare string.", column, at(example))
		}
		t.spec.SerdeProperties["locale"] = "de-DE"
		return decimal(values.WholeDigits, values.CommaScale)
	case values.AllAre(textdata.Double):
		if isOpen && t.delimiter == ";" {
			t.guess(column, "Column %q is a double, although the point in %s could also set off thousands.", column, at(example))
		}
		return "double"
	case isOpen:
		t.guess(column, "Column %q is a string, since the comma in %s could set off either thousands or the fraction.", column, at(example))
	case values.WholeDigits+values.Scale > maxPrecision:
		t.guess(column, "Column %q is a string, since no type of number holds all the digits of its values.", column)
	case values.AllAre(textdata.Decimal) && !t.usesCommas:
		return decimal(maxPrecision-values.Scale, values.Scale)
	case points && t.hasOptions && !t.usesCommas:
		return decimal(values.WholeDigits, values.Scale)
	default:
		t.guess(column, "Column %q is a string, since its numbers, such as %s, are written otherwise than those that the table parses.", column, at(example))
	}
	return "string"
}

// decimal has at least the 18 digits that cost no more than a bigint.
func decimal(whole, scale int) string {
	return fmt.Sprintf("decimal(%d,%d)", max(whole+scale, 18), scale)
}

// patterned takes the patterns that fit all values. A table has one for its dates, and one for its times.
func (t *typer) patterned(column string, values *textdata.Tally, patterns []textdata.Pattern) string {
	_, example := values.Without(textdata.NullWord)
	name, option, hasISO := "date", "dateFormat", t.isoDates
	if patterns[0].HasTime {
		name, option, hasISO = "timestamp", "timestampFormat", t.isoTimes
	}
	chosen := t.spec.SerdeProperties[option]
	switch isChosen := func(p textdata.Pattern) bool { return p.Java == chosen }; {
	case slices.ContainsFunc(patterns, isChosen):
		return name
	case len(patterns) > 1:
		t.guess(column, "Column %q is a string, since %s could be %s or %s. To read it as a %s, declare that, and set the option %s.",
			column, at(example), patterns[0].Java, patterns[1].Java, name, option)
	// The locale also decides on the names of months, and on AM and PM.
	case chosen != "" || hasISO || t.usesCommas && (strings.Contains(patterns[0].Java, "MMM") || strings.HasSuffix(patterns[0].Java, "a")):
		t.guess(column, "Column %q is a string, since %s is written otherwise than the table's other columns, and a table has one %s.", column, at(example), option)
	default:
		t.spec.SerdeProperties[option] = patterns[0].Java
		return name
	}
	return "string"
}

// explainString names the value that keeps a column from the type that most of its values have.
func (t *typer) explainString(column string, values *textdata.Tally) {
	if values.AllAre(textdata.Numeric) {
		_, code := values.Without(textdata.Integer | textdata.Double | textdata.NullWord)
		t.note("Column %q is a string, which keeps the spelling of %s.", column, at(code))
		return
	}
	forms := []textdata.Forms{textdata.Numeric | textdata.Grouped | textdata.CommaDecimal, textdata.Timestamp, textdata.Boolean, textdata.Object, textdata.List}
	for _, pattern := range textdata.Patterns() {
		forms = append(forms, pattern.Form)
	}
	for _, form := range forms {
		fitting, usual := values.With(form)
		if others, odd := values.Without(form | textdata.NullWord); fitting > 0 && others > 0 && (fitting >= others || t.isJSON && form != textdata.Timestamp) {
			t.disagree(column, "Column %q is a string, since it has both %s and %s.", column, at(usual), at(odd))
			return
		}
	}
	if values.AllAre(forms[0]) {
		t.disagree(column, "Column %q is a string, since its numbers are written in several ways.", column)
	}
}

// chooseNullValue names the word for a missing value, so that it is null among text too. Spark reads any that a type cannot
// parse as null.
func (t *typer) chooseNullValue(columns []textdata.Tally) {
	for i := range columns {
		if _, word := columns[i].With(textdata.NullWord); word.Value == `\N` {
			t.nullWord = word
		}
	}
	if word := t.nullWord; word.Value != "" {
		t.spec.SerdeProperties["nullValue"] = word.Value
		t.guess("", "%s is taken for a missing value, in every column.", at(word))
	}
}

// at is a value with its place.
func at(example textdata.Example) string {
	if example.Line == 0 {
		return fmt.Sprintf("%.40q (%s)", example.Value, example.File)
	}
	return fmt.Sprintf("%.40q (%s, line %d)", example.Value, example.File, example.Line)
}
