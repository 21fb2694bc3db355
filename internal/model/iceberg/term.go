package iceberg

import (
	"fmt"
	"strconv"
	"strings"

	ice "github.com/apache/iceberg-go"
)

// term is an entry of a partition spec or a sort order: a transform of one column.
type term struct {
	transform ice.Transform
	source    fieldPath
	// Only a sort order has these.
	descending, nullsLast bool
}

// transforms has the names that Spark, Hive and Trino use for the transforms without a parameter.
var transforms = map[string]ice.Transform{
	"identity": ice.IdentityTransform{},
	"year":     ice.YearTransform{}, "years": ice.YearTransform{},
	"month": ice.MonthTransform{}, "months": ice.MonthTransform{},
	"day": ice.DayTransform{}, "days": ice.DayTransform{}, "date": ice.DayTransform{},
	"hour": ice.HourTransform{}, "hours": ice.HourTransform{}, "date_hour": ice.HourTransform{},
}

// ParsePartitionPrefix reads the partition field that opens text, and returns its canonical text and how many bytes it
// spans. Its errors are of type *hivetype.Error.
func ParsePartitionPrefix(text string) (string, int, error) {
	s := scanner{text: text}
	t := s.term()
	if s.fault != nil {
		return "", 0, s.fault
	}
	return t.String(), s.at, nil
}

// ParseSortPrefix is ParsePartitionPrefix for an entry of a sort order.
func ParseSortPrefix(text string) (string, int, error) {
	s := scanner{text: text}
	t := s.sortTerm()
	if s.fault != nil {
		return "", 0, s.fault
	}
	return t.String(), s.at, nil
}

// termSyntax is (*scanner).term or (*scanner).sortTerm.
type termSyntax func(*scanner) term

func (read termSyntax) parse(text string) (term, error) {
	s := scanner{text: text}
	return read(&s), s.end()
}

// canonical is the same for every spelling of a list of terms.
func (read termSyntax) canonical(texts []string) string {
	parts := make([]string, len(texts))
	for i, text := range texts {
		if t, err := read.parse(text); err == nil {
			text = t.String()
		}
		parts[i] = strings.ToLower(text)
	}
	return strings.Join(parts, ", ")
}

var (
	partitionSyntax termSyntax = (*scanner).term
	sortSyntax      termSyntax = (*scanner).sortTerm
)

func (s *scanner) term() term {
	start := s.next()
	t := term{transform: ice.IdentityTransform{}, source: s.path()}
	if !s.symbol("(") {
		return t
	}
	switch name := t.source.key(); {
	case name == "bucket" || name == "truncate":
		// Spark and Hive put the number first, and Trino last.
		width, first := s.width()
		if first {
			s.expect(",")
		}
		if t.source = s.path(); !first {
			s.expect(",")
			if width, first = s.width(); !first {
				s.expected("a number, as in " + name + "(16, id)")
			}
		}
		if t.transform = (ice.BucketTransform{NumBuckets: width}); name == "truncate" {
			t.transform = ice.TruncateTransform{Width: width}
		}
	case transforms[name] != nil:
		t.transform, t.source = transforms[name], s.path()
	default:
		s.fail(start, "unknown transform %.40q: use year, month, day, hour, bucket or truncate", name)
	}
	s.expect(")")
	return t
}

// width reads a number, if one is next.
func (s *scanner) width() (int, bool) {
	before, start := s.at, s.next()
	word := s.word()
	if word == "" || strings.Trim(word, "0123456789") != "" {
		s.at = before
		return 0, false
	}
	width, err := strconv.ParseInt(word, 10, 32)
	if err != nil || width == 0 {
		s.fail(start, "the number must be from 1 to 2147483647")
	}
	return int(width), true
}

func (s *scanner) sortTerm() term {
	t := s.term()
	t.descending = !s.accept("asc") && s.accept("desc")
	t.nullsLast = !s.accept("nulls first") && (s.accept("nulls last") || t.descending)
	return t
}

// String leaves out the defaults: ascending, with null as the smallest value.
func (t term) String() string {
	var text string
	switch transform := t.transform.(type) {
	case ice.IdentityTransform:
		text = t.source.String()
	case ice.BucketTransform:
		text = fmt.Sprintf("bucket(%d, %s)", transform.NumBuckets, t.source)
	case ice.TruncateTransform:
		text = fmt.Sprintf("truncate(%d, %s)", transform.Width, t.source)
	default:
		text = fmt.Sprintf("%s(%s)", transform, t.source)
	}
	if t.descending {
		text += " desc"
	}
	switch {
	case t.nullsLast == t.descending:
		return text
	case t.nullsLast:
		return text + " nulls last"
	default:
		return text + " nulls first"
	}
}

// boundTerm is a term with the column that it names.
type boundTerm struct {
	term
	column *placed
}

func (read termSyntax) bind(text string, fields fieldIndex) (boundTerm, error) {
	t, err := read.parse(text)
	if err != nil {
		return boundTerm{}, fmt.Errorf("%q: %w", text, err)
	}
	column := fields.byPath[t.source.key()]
	switch {
	case column == nil:
		return boundTerm{}, fmt.Errorf("%s is not one of the table's columns", t.source)
	case column.isNested() || column.inCollection():
		return boundTerm{}, fmt.Errorf("%s must be of a primitive type, and not inside an array or a map", t.source)
	}
	if stored, err := storedPrimitive(column.Type); err != nil || !t.transform.CanTransform(stored) {
		return boundTerm{}, fmt.Errorf("%s cannot be applied to a column of type %s", t, column.Type)
	}
	return boundTerm{t, column}, nil
}
