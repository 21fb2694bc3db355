package fileimport

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/conversion"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
)

// mostReasons is how many different reasons a table's refusal gives.
const mostReasons = 5

// tally sums up some files.
type tally struct {
	files, empty int
	rows         int64
	// refused is by reason.
	refused                              map[string]sample
	undated, nanoseconds, int96, zeroKey sample
}

// sample is the first of some files that have one thing in common.
type sample struct {
	location, column string
	count            int
}

func (s sample) plus(other sample) sample {
	if s.count == 0 {
		return other
	}
	s.count += other.count
	return s
}

func (s sample) String() string {
	if s.count == 1 {
		return s.location
	}
	return fmt.Sprintf("%s (and %d more)", s.location, s.count-1)
}

func (t *tally) count(file listed, o outcome) {
	switch {
	case o.reason != nil:
		attrs.SetEntry(&t.refused, o.reason.Error(), t.refused[o.reason.Error()].plus(sample{location: file.location(), count: 1}))
	case o.admitted == nil:
		t.empty++
	default:
		t.files, t.rows = t.files+1, t.rows+o.admitted.Rows
		note := func(s *sample, column string) {
			if column != "" {
				*s = s.plus(sample{o.admitted.Location, column, 1})
			}
		}
		note(&t.undated, o.admitted.Undated)
		note(&t.nanoseconds, o.admitted.Nanoseconds)
		note(&t.int96, o.admitted.INT96)
		note(&t.zeroKey, o.admitted.ZeroKey)
	}
}

func (t *tally) add(other tally) {
	t.files, t.empty, t.rows = t.files+other.files, t.empty+other.empty, t.rows+other.rows
	t.undated, t.nanoseconds = t.undated.plus(other.undated), t.nanoseconds.plus(other.nanoseconds)
	t.int96, t.zeroKey = t.int96.plus(other.int96), t.zeroKey.plus(other.zeroKey)
	for reason, files := range other.refused {
		attrs.SetEntry(&t.refused, reason, t.refused[reason].plus(files))
	}
}

func (t *tally) report(folders int, isPartitioned bool, readers []evolve.Reader) (r evolve.Report) {
	reasons := slices.SortedFunc(maps.Keys(t.refused), func(a, b string) int {
		return cmp.Or(t.refused[b].count-t.refused[a].count, strings.Compare(t.refused[a].location, t.refused[b].location))
	})
	for _, reason := range reasons[:min(len(reasons), mostReasons)] {
		r.Findings.Add(conversion.Refusal("%s: %s.", t.refused[reason], strings.TrimSuffix(reason, ".")))
	}
	if len(reasons) > mostReasons {
		r.Findings.Add(conversion.Refusal("Other files are refused for %d more reasons.", len(reasons)-mostReasons))
	}
	if len(reasons) > 0 {
		return r
	}
	what := counted(t.rows, "row") + " in " + counted(int64(t.files), "file")
	if isPartitioned {
		what += " of " + counted(int64(folders), "partition")
	}
	r.Note("convert to Iceberg in place: %s; no data file is written", what)
	if t.empty > 0 {
		r.Note("leave out %s without rows", counted(int64(t.empty), "file"))
	}
	if t.undated.count > 0 {
		r.Findings = append(r.Findings, finding.Finding{Code: finding.CodeCalendarUnchecked, Remedy: finding.Allow.Remedy(), Message: fmt.Sprintf(
			"%s may be in an older calendar, and does not say how old the values of column %s are. Iceberg would shift dates before 1582-10-15 and "+
				"timestamps before 1900. Check with a query that the table has none.", t.undated, t.undated.column)})
	}
	if t.nanoseconds.count > 0 {
		r.Findings = append(r.Findings, finding.Finding{Code: finding.CodeNotKept, Level: finding.Warning, Message: fmt.Sprintf(
			"%s may have nanoseconds in column %s. They stay in the file, but Iceberg shows only microseconds, as Spark does now.", t.nanoseconds, t.nanoseconds.column)})
	}
	if t.int96.count > 0 {
		r.Findings = append(r.Findings, misread("trino", readers, evolve.Reader.IsTrinoLike, fmt.Sprintf(
			"%s has INT96 timestamps in column %s. Spark reads them in an Iceberg table, but Trino 434 fails every query of that column "+
				"until Spark has rewritten the files.", t.int96, t.int96.column)))
	}
	if t.zeroKey.count > 0 {
		r.Findings = append(r.Findings, misread("pyiceberg", readers, func(r evolve.Reader) bool { return r.Engine == "pyiceberg" }, fmt.Sprintf(
			"%s has zero or false as the value of its partition key %s. Spark and Trino read that, but pyiceberg 0.10.0 shows NULL "+
				"until Spark has rewritten the files.", t.zeroKey, t.zeroKey.column)))
	}
	return r
}

// misread must be allowed if the engine is among the readers. As for a widening, every engine counts if none is listed.
func misread(engine string, readers []evolve.Reader, isEngine func(evolve.Reader) bool, message string) finding.Finding {
	f := finding.Finding{Code: finding.CodeReaderMisreads, Subject: engine, Message: message, Remedy: finding.Allow.Remedy()}
	if len(readers) > 0 && !slices.ContainsFunc(readers, isEngine) {
		f.Level, f.Remedy = finding.Warning, finding.Remedy{}
	}
	return f
}

func counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
