package iceberg

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTypesHaveOneCanonicalText(t *testing.T) {
	for text, want := range map[string]string{
		" LONG ": "bigint", "smallint": "int", "VARCHAR(9)": "string", "numeric": "decimal(10,0)", "timestamp_ltz": zonedTimestamp,
		"TIMESTAMP WITH TIME ZONE": zonedTimestamp, "timestamp_ntz": "timestamp", "FIXED( 16 )": "fixed(16)", "geometry(srid:4326)": "geometry(srid:4326)",
		"MAP<STRING, ARRAY<uuid NOT NULL>>":           "map<string,array<uuid not null>>",
		"STRUCT<`a b` INT NOT NULL COMMENT \"it's\">": "struct<`a b`:int not null comment 'it\\'s'>",
	} {
		parsed, err := ParseType(text)
		must(t, err)
		equal(t, text, parsed.TypeText(), want)
		spec := declare(t, "a "+text)
		spec.FormatVersion = 3
		equal(t, "stored "+text, created(t, spec, "").Columns[0].TypeText(), want)
	}
}

func TestMistakesAreFoundOffline(t *testing.T) {
	typed := func(text string) func(*Spec) { return func(s *Spec) { s.Columns[0].Type = text } }
	partitioned := func(terms ...string) func(*Spec) { return func(s *Spec) { s.PartitionBy = terms } }
	for phrase, edit := range map[string]func(*Spec){
		`expected ">"`: typed("array<int"), "no type uniontype": typed("uniontype<int>"), "precision": typed("decimal(99)"),
		"is not a type": typed("fixed(x)"), "two fields": typed("struct<a:int,A:int>"), "deeper": typed(strings.Repeat("array<", 1<<20)),
		"duplicate column": func(s *Spec) { s.Columns[1].Name = "A" },
		"not one of":       partitioned("x"), "cannot be applied": partitioned("hour(b)"), "redundant": partitioned("day(b)", "month(b)"),
		"unknown transform": partitioned("week(b)"), "from 1 to": partitioned("bucket(0, a)"), "inside an array": partitioned("c.element"),
		"nothing more":   partitioned("a desc"),
		"renamed too":    func(s *Spec) { s.Renames = Renames{"a": "b", "b": "a"} },
		"only spelling":  func(s *Spec) { s.Renames = Renames{"a": "A"} },
		"only at file:":  func(s *Spec) { s.Location = new("oss://bucket/t") },
		"needs a scheme": func(s *Spec) { s.Location = new("/t") },
		"format_version": func(s *Spec) { s.Properties = map[string]string{"format-version": "2"} },
		"gzip":           func(s *Spec) { s.Properties = map[string]string{propertyCodec: "lz4"} },
	} {
		spec := declare(t, "a int, b date, c array<int>")
		edit(&spec)
		var errs []error
		for _, problem := range spec.Problems() {
			errs = append(errs, problem)
		}
		says(t, errors.Join(errs...), phrase)
	}
}

func TestAnyTextIsRefusedOrReadsBackTheSame(t *testing.T) {
	tokens := strings.Fields("struct< array< map< > , : int a ` ' \" ( ) 1 . not null comment fixed geometry bucket day desc nulls last é timestamp")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(tokens), 0, 7).Draw(t, "tokens"), " ")
		if parsed, err := ParseType(text); err == nil {
			again, err := ParseType(parsed.TypeText())
			equal(t, text, []any{again, err}, []any{parsed, nil})
		}
		if parsed, err := sortSyntax.parse(text); err == nil {
			again, err := sortSyntax.parse(parsed.String())
			equal(t, text, []any{again, err}, []any{parsed, nil})
		}
	})
}

func TestDriftKeepsSpellingAndLeavesUndeclaredCommentsOut(t *testing.T) {
	recorded := []ColumnSpec{{Name: "A", Type: "LONG"}, {Name: "s", Type: "STRUCT<x INT COMMENT 'ours', y INT>"}}
	actual := declare(t, "a bigint comment 'theirs', s struct<x:int comment 'drifted', y:int comment 'theirs'>, n int comment 'theirs'").Columns
	equal(t, "the tracked columns", ColumnSyntax.Tracked(recorded, actual),
		[]ColumnSpec{{Name: "A", Type: "LONG"}, {Name: "s", Type: "struct<x:int comment 'drifted',y:int>"}, {Name: "n", Type: "int"}})
}
