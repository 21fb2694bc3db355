package textdata

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Forms is the set of ways in which a value can be read.
type Forms uint64

// The forms. Those of numbers are for a value that loses nothing when it is read so: 007 is only Digits and Numeric.
const (
	Boolean Forms = 1 << iota
	Integer
	Double
	// Decimal is as 1234.5, Grouped may also be as 1,234.5, and CommaDecimal is as 1234,5 or 1.234,5.
	Decimal
	Grouped
	CommaDecimal
	// Digits is anything that engines parse as an integer, and Numeric as a double.
	Digits
	Numeric
	// NullWord is a word that often stands for a missing value.
	NullWord
	// Date and Timestamp are as ISO 8601 writes them. A date is a Timestamp too.
	Date
	Timestamp
	// HiveTimestamp is a Timestamp with a space, seconds and no zone, which is the only kind that Hive's text format parses.
	HiveTimestamp
	// Dated starts with a year and a hyphen, as all that engines take for a date without being given its pattern.
	Dated
	// Quoted, Object and List are JSON's.
	Quoted
	Object
	List
	firstPattern
)

var nullWords = []string{`\N`, "NULL", "null", "Null", "NA", "N/A", "n/a", "#N/A", "None", "-"}

// Pattern is a way to write a date or a time that is not ISO 8601's.
type Pattern struct {
	// Java is the pattern as Spark takes it.
	Java    string
	HasTime bool
	Form    Forms
	layout  string
}

// Patterns lists those that are recognised.
func Patterns() (patterns []Pattern) {
	for _, date := range [][2]string{
		{"2006/1/2", "yyyy/M/d"}, {"2/1/2006", "d/M/yyyy"}, {"1/2/2006", "M/d/yyyy"}, {"2.1.2006", "d.M.yyyy"}, {"2-1-2006", "d-M-yyyy"},
		{"1-2-2006", "M-d-yyyy"}, {"2 Jan 2006", "d MMM yyyy"}, {"2-Jan-2006", "d-MMM-yyyy"}, {"Jan 2, 2006", "MMM d, yyyy"},
	} {
		for _, clock := range [][2]string{{}, {" 15:04", " H:mm"}, {" 15:04:05", " H:mm:ss"}, {" 3:04 PM", " h:mm a"}, {" 3:04:05 PM", " h:mm:ss a"}} {
			patterns = append(patterns, Pattern{date[1] + clock[1], clock[0] != "", firstPattern << len(patterns), date[0] + clock[0]})
		}
	}
	return patterns
}

// Example is a value and where it is.
type Example struct {
	File  string
	Line  int
	Value string
}

// Tally counts the values of a column by their forms. Its zero value is empty.
type Tally struct {
	groups []group
	// Count leaves out nulls and empty cells.
	Count int
	// Least and Greatest are those of the integers, and 0.
	Least, Greatest int64
	// WholeDigits is the most that a number has before its point, and Scale and CommaScale after a point and after a comma.
	WholeDigits, Scale, CommaScale int
	patterns                       []Pattern
}

type group struct {
	forms Forms
	count int
	first Example
}

// Add counts a cell of CSV, unless it is empty.
func (t *Tally) Add(value Example) {
	if value.Value != "" {
		t.add(t.formsOf(value.Value), value)
	}
}

func (t *Tally) add(forms Forms, value Example) {
	t.Count++
	for i := range t.groups {
		if t.groups[i].forms == forms {
			t.groups[i].count++
			return
		}
	}
	t.groups = append(t.groups, group{forms, 1, value})
}

// With counts the values that have one of the forms, and returns the first.
func (t *Tally) With(forms Forms) (int, Example) { return t.where(forms, true) }

// Without counts the values that have none of the forms, and returns the first.
func (t *Tally) Without(forms Forms) (int, Example) { return t.where(forms, false) }

func (t *Tally) where(forms Forms, has bool) (count int, first Example) {
	for _, g := range t.groups {
		if (g.forms&forms != 0) == has {
			count, first = count+g.count, cmp.Or(first, g.first)
		}
	}
	return count, first
}

// AllAre reports whether there are values of the form, and no others but a NullWord.
func (t *Tally) AllAre(form Forms) bool {
	fitting, _ := t.With(form)
	others, _ := t.Without(form | NullWord)
	return fitting > 0 && others == 0
}

func (t *Tally) formsOf(value string) Forms {
	switch {
	case len(value) > 80:
		return 0
	case slices.Contains(nullWords, value):
		return NullWord
	case strings.EqualFold(value, "true") || strings.EqualFold(value, "false"):
		return Boolean
	case slices.Contains([]string{"NaN", "Inf", "-Inf", "Infinity", "-Infinity"}, value):
		return Double | Numeric
	}
	if forms := t.numberForms(value); forms != 0 {
		return forms
	}
	if len(value) < 6 || !isDigits(value[len(value)-1:]) && !strings.HasSuffix(value, "Z") && !strings.HasSuffix(value, "M") && !isDigits(value[:4]) {
		return 0
	}
	return t.timeForms(value)
}

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

func (t *Tally) numberForms(value string) (forms Forms) {
	if strings.Trim(value, "0123456789+-.,eE") != "" {
		return 0
	}
	unsigned := strings.TrimPrefix(value, "-")
	number, err := strconv.ParseFloat(value, 64)
	if err == nil {
		forms |= Numeric
	}
	if integer, err := strconv.ParseInt(value, 10, 64); err == nil {
		forms, t.Least, t.Greatest = forms|Digits, min(t.Least, integer), max(t.Greatest, integer)
	}
	// A leading zero or plus makes a code, or the number of a telephone.
	if strings.HasPrefix(value, "+") || len(unsigned) > 1 && unsigned[0] == '0' && isDigits(unsigned[1:2]) {
		return forms
	}
	if forms&Digits != 0 {
		forms |= Integer
	}
	// 12E3 is more often a code than a number.
	if mantissa, exponent, isScientific := strings.Cut(strings.ToLower(unsigned), "e"); isScientific {
		if err == nil && (strings.Contains(mantissa, ".") || !isDigits(exponent)) {
			forms |= Double
		}
		return forms
	}
	if whole, scale, ok := splitNumber(unsigned, ",", "."); ok {
		forms, t.WholeDigits, t.Scale = forms|Grouped, max(t.WholeDigits, whole), max(t.Scale, scale)
		if err == nil {
			forms |= Decimal
		}
		// Programs print a double with up to 17 digits, which need not be the shortest way.
		if err == nil && (whole+scale <= 15 || strconv.FormatFloat(math.Abs(number), 'f', scale, 64) == unsigned && (scale > 0 || math.Abs(number) < 1<<53) ||
			strconv.FormatFloat(math.Abs(number), 'f', -1, 64) == unsigned && scale > 0) {
			forms |= Double
		}
	}
	if whole, scale, ok := splitNumber(unsigned, ".", ","); ok {
		forms, t.WholeDigits, t.CommaScale = forms|CommaDecimal, max(t.WholeDigits, whole), max(t.CommaScale, scale)
	}
	return forms
}

// splitNumber counts the digits before and after the point.
func splitNumber(unsigned, thousands, point string) (wholeDigits, scale int, ok bool) {
	whole, fraction, hasPoint := strings.Cut(unsigned, point)
	if hasPoint && !isDigits(fraction) {
		return 0, 0, false
	}
	if whole == "" {
		return 0, len(fraction), hasPoint
	}
	isGrouped := strings.Contains(whole, thousands)
	for part := range strings.SplitSeq(whole, thousands) {
		if !isDigits(part) || isGrouped && (len(part) > 3 || wholeDigits > 0 && len(part) != 3 || whole[0] == '0') {
			return 0, 0, false
		}
		wholeDigits += len(part)
	}
	return wholeDigits, len(fraction), true
}

func (t *Tally) timeForms(value string) (forms Forms) {
	if isDigits(value[:4]) && value[4] == '-' {
		return Dated | isoForms(value)
	}
	// Each pattern has a year of four digits, and none a fraction of a second.
	hasYear := strings.Contains(value, "19") || strings.Contains(value, "20") || strings.Contains(value, "9999")
	if !hasYear || len(value) > 24 || strings.LastIndex(value, ".") > strings.Index(value, ":") && strings.Contains(value, ":") {
		return 0
	}
	if t.patterns == nil {
		t.patterns = Patterns()
	}
	for _, pattern := range t.patterns {
		if strings.Count(pattern.layout, ":") != strings.Count(value, ":") || strings.Count(pattern.layout, " ") != strings.Count(value, " ") {
			continue
		}
		if _, err := time.Parse(pattern.layout, value); err == nil {
			forms |= pattern.Form
		}
	}
	return forms
}

// isoForms refuses digits past the microseconds, which Spark would cut off.
func isoForms(value string) Forms {
	if _, err := time.Parse(time.DateOnly, value); err == nil {
		return Date | Timestamp
	}
	spaced := strings.Replace(value, "T", " ", 1)
	for _, layout := range []string{time.DateTime, time.DateTime + "Z07:00", time.DateTime + "Z0700", time.DateTime + "Z07", time.DateTime + " UTC", "2006-01-02 15:04"} {
		if at, err := time.Parse(layout, spaced); err == nil && at.Nanosecond()%1000 == 0 && !strings.Contains(value, ",") {
			if layout == time.DateTime && spaced == value {
				return Timestamp | HiveTimestamp
			}
			return Timestamp
		}
	}
	return 0
}
