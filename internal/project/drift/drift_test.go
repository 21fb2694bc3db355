package drift_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/ddl"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/project/drift"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/project/source"
)

// columns takes a list such as "id int, note string".
func columns(list string) any {
	return attrs.Convert(strings.Split(list, ", "), func(column string) any {
		name, dataType, _ := strings.Cut(column, " ")
		return attrs.Object{"name": name, "type": dataType}
	})
}

func texts(list ...string) any { return attrs.Convert(list, func(text string) any { return text }) }

func holds(entries ...string) []drift.Hold {
	return drift.Holds(&planfile.Resource{After: attrs.Object{"held_drift": texts(entries...)}})[""]
}

func TestAttribute(t *testing.T) {
	type sides = drift.Sides[any]
	const metrics = "write.metadata.metrics.column."
	unique := func(column string) any { return []any{attrs.Object{"type": "unique", "columns": texts(column)}} }
	for name, c := range map[string]struct {
		attribute string
		sides     sides
		want      any
		conflict  bool
	}{
		"both add columns": {"columns", sides{Base: columns("a int"), Server: columns("a bigint, hot date"), Declared: columns("A INT, mine int")},
			columns("A bigint, hot date, mine int"), false},
		"reordered and dropped": {"columns", sides{Base: columns("a int, b int, c int"), Server: columns("c int, a int"), Declared: columns("a int, b int, c int")},
			columns("c int, a int"), false},
		"both retype": {"columns", sides{Base: columns("a int"), Server: columns("a bigint"), Declared: columns("a double")}, columns("a double"), true},
		"a held column": {"columns", sides{Base: columns("a int, hot date"), Server: columns("a int, hot date"), Declared: columns("a bigint"),
			Held: holds("column_dropped:hot")}, columns("a bigint, hot date"), false},
		"a held rename": {"columns", sides{Base: columns("a int, new date"), Server: columns("a int, new date"), Declared: columns("a int, old date"),
			Held: holds("column_renamed:new")}, columns("a int, new date"), false},
		"a held column is no rename of a new one": {"columns", sides{Base: columns("a int, hot int"), Server: columns("a int, hot int"),
			Declared: columns("a int, mine int"), Held: holds("column_dropped:hot")}, columns("a int, hot int, mine int"), false},
		"a held drop and order": {"columns", sides{Base: columns("c int, a int"), Server: columns("c int, a int"), Declared: columns("a int, b date, c int"),
			Held: holds("column_inserted:b", "column_reordered")}, columns("c int, a int"), false},
		"a held location": {"location", sides{Base: "/b", Server: "/b", Declared: "/a", Held: holds("location_changed")}, "/b", false},
		"a held property": {"properties", sides{Base: attrs.Object{"gc.enabled": "false"}, Server: attrs.Object{"gc.enabled": "false"},
			Declared: attrs.Object{"gc.enabled": "true", "mine": "1"}, Held: holds("purge_enabled")}, attrs.Object{"gc.enabled": "false", "mine": "1"}, false},
		"what an import recorded is not new": {"properties", sides{Base: attrs.Object{"a": "1", "b": "1"}, Server: attrs.Object{"a": "2", "b": "1"},
			Declared: attrs.Object{"a": "1"}, NoEdits: true}, attrs.Object{"a": "2"}, false},
		"a constraint follows a held rename": {"constraints", sides{Base: unique("new"), Server: unique("new"), Declared: unique("old"),
			Held: holds("column_renamed:new")}, unique("new"), false},
		"a key follows a held rename": {"properties", sides{Base: attrs.Object{metrics + "new": "none"}, Server: attrs.Object{metrics + "new": "none"},
			Declared: attrs.Object{metrics + "old": "none"}, Held: holds("column_dropped:new")}, attrs.Object{metrics + "new": "none"}, false},
		"a held partition": {"partitions", sides{Base: attrs.Object{"a=1": "/b"}, Server: attrs.Object{"a=1": "/b"},
			Declared: attrs.Object{"a=1": "/a", "a=2": "/mine"}, Held: holds("location_changed:a=1")}, attrs.Object{"a=1": "/b", "a=2": "/mine"}, false},
		"new properties beside a hold": {"properties", sides{Declared: attrs.Object{"mine": "1"}, Held: holds("parsing_changed:field.delim")},
			attrs.Object{"mine": "1"}, false},
		"terms keep their spelling": {"sort_by", sides{Server: texts("id", "new desc"), Declared: texts("ID ASC", "old desc"), NoEdits: true},
			texts("ID ASC", "new desc"), false},
		"a partition without a location": {"partitions", sides{Base: attrs.Object{"a=1": nil, "a=2": nil}, Server: attrs.Object{"a=1": nil},
			Declared: attrs.Object{"a=1": nil, "a=2": nil}}, attrs.Object{"a=1": nil}, false},
	} {
		if got, conflict := drift.Attribute(c.attribute, c.sides); fmt.Sprint(got) != fmt.Sprint(c.want) || conflict != c.conflict {
			t.Errorf("%s: got %v and the conflict %v, want %v", name, got, conflict, c.want)
		}
	}
}

func TestCompletedTakesUnknownPartsAndTypesFromThePlan(t *testing.T) {
	declared := []any{attrs.Object{"name": "a", "type": attrs.Unknown, "comment": int64(7)}}
	got := drift.Completed(declared, []any{attrs.Object{"name": "a", "type": "int", "comment": "8"}})
	if text := source.Render(got); text != `[{ name = "a", type = "int", comment = "7" }]` {
		t.Errorf("got %s", text)
	}
}

func TestStatement(t *testing.T) {
	const base = "CREATE EXTERNAL TABLE t (\n  id INT -- key\n) COMMENT 'a' -- why\n;\n"
	parse := func(text string) *ddl.Statement {
		statement, err := ddl.Options{}.ParseRecorded(text, meta.NewName("shop", "t"))
		if err != nil {
			t.Fatal(err)
		}
		return statement
	}
	edited := strings.Replace(base, "'a'", "'mine'", 1)
	for _, c := range []struct{ server, declared, want, conflicts string }{
		{"CREATE EXTERNAL TABLE t (id bigint) COMMENT 'a'", edited, strings.Replace(edited, "INT", "bigint", 1), ""},
		{"CREATE EXTERNAL TABLE t (id int) COMMENT 'b'", edited, edited, "comment"},
		{"CREATE TABLE t (id int) USING iceberg COMMENT 'a';\n", base, "CREATE TABLE t (\n  id INT -- key\n)\n-- why\nUSING iceberg COMMENT 'a';\n", ""},
		{"CREATE TABLE t (id int) USING iceberg", edited, edited, "another table format"},
	} {
		got := drift.Statement(drift.Sides[*ddl.Statement]{Base: parse(base), Server: parse(c.server), Declared: parse(c.declared)})
		conflicts := strings.Join(got.Conflicts, " ")
		if got.Text != c.want || !got.InPlace || !strings.Contains(conflicts, c.conflicts) || c.conflicts == "" && conflicts != "" {
			t.Errorf("%s: got %+v", c.server, got)
		}
	}
}
