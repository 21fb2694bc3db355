//go:build spark

package engines_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
)

// typeChange has a value that is written as the old type, and how it must read as the new one.
type typeChange struct{ from, to, value, want string }

// typeChanges has each kind of widening. Which of them a format gets is the provider's verdict, and Spark checks that.
var typeChanges = []typeChange{
	{"tinyint", "smallint", "7", "7"},
	{"smallint", "int", "300", "300"},
	{"int", "bigint", "-2000000000", "-2000000000"},
	{"float", "double", "1.5", "1.5"},
	{"int", "double", "70000", "70000.0"},
	{"int", "decimal(12,2)", "70000", "70000.00"},
	{"bigint", "decimal(20,0)", "5000000000", "5000000000"},
	{"decimal(5,2)", "decimal(9,2)", "123.45", "123.45"},
	{"decimal(9,2)", "decimal(30,2)", "-123.45", "-123.45"},
	{"decimal(5,2)", "decimal(9,4)", "123.45", "123.4500"},
	{"varchar(5)", "varchar(10)", "'abc'", "abc"},
	{"varchar(5)", "string", "'abc'", "abc"},
	{"char(3)", "char(5)", "'abc'", "abc  "},
	{"char(3)", "varchar(5)", "'abc'", "abc"},
	{"int", "string", "70000", "70000"},
	{"double", "string", "1.5", "1.5"},
	{"decimal(5,2)", "string", "123.45", "123.45"},
	{"date", "string", "DATE '2026-01-31'", "2026-01-31"},
	{"array<int>", "array<bigint>", "array(1, 2)", "[1, 2]"},
	{"map<string,int>", "map<string,bigint>", "map('a', 1)", "{a -> 1}"},
	{"struct<a:int>", "struct<a:bigint>", "named_struct('a', 1)", "{1}"},
	{"struct<a:int>", "struct<a:int,b:string>", "named_struct('a', 1)", "{1, null}"},
}

// evolving is a partitioned table with a column for each change that is allowed on it.
type evolving struct {
	name, format string
	// datasource is set for a table that Spark makes with USING.
	datasource bool
	changes    []typeChange
}

func (e evolving) columns(changed bool) string {
	texts := []string{"id int"}
	for i, c := range e.changes {
		if texts = append(texts, fmt.Sprintf("c%d %s", i, c.from)); changed {
			texts[i+1] = fmt.Sprintf("c%d %s -- Was %s", i, c.to, c.from)
		}
	}
	if changed {
		texts = append(texts, "added string")
	}
	return strings.Join(texts, "; ")
}

func newEvolving(j judge, format string, datasource bool) evolving {
	e := evolving{name: "hive_" + format, format: format, datasource: datasource}
	probe := meta.TableSpec{Database: j.DB, Name: e.name, Format: &format}.New(User)
	if datasource {
		e.name = "spark_" + format
		j.run("CREATE TABLE $db.probe (c int) USING " + format)
		probe = engine.Logical(j.Table("probe"))
		j.run("DROP TABLE $db.probe")
	}
	e.changes = slices.DeleteFunc(slices.Clone(typeChanges), func(c typeChange) bool {
		before, after := probe.Clone(), probe.Clone()
		before.Columns, after.Columns = parseColumns("c "+c.from), parseColumns("c "+c.to)
		// CSV holds no nested values.
		return evolve.Judge(before, after).Err() != nil || format == "csv" && strings.Contains(c.from, "<")
	})
	for i, c := range e.changes {
		// Hive's CSV serde gives every column as the text that was written, whatever its type.
		if format == "csv" && !datasource {
			e.changes[i].want = strings.Trim(strings.TrimPrefix(c.value, "DATE "), "'")
		}
	}
	if len(e.changes) == 0 {
		j.t.Fatalf("no change is allowed on %s", e.name)
	}
	return e
}

func readsOldRows(j judge) {
	var tables []evolving
	for _, format := range meta.Formats() {
		tables = append(tables, newEvolving(j, format, false))
	}
	for _, format := range []string{"parquet", "orc", "json", "csv"} {
		e := newEvolving(j, format, true)
		j.run(fmt.Sprintf("CREATE TABLE $db.%s (%s, dt string) USING %s PARTITIONED BY (dt)", e.name, strings.ReplaceAll(e.columns(false), ";", ","), format))
		tables = append(tables, e)
	}
	config := func(changed bool) (text string) {
		for _, e := range tables {
			if text += table(e.name, e.columns(changed), byDay, force, fmt.Sprintf("format = %q", e.format)); e.datasource {
				text += importing("table", e.name)
			}
		}
		return j.Config(text)
	}
	Run(j.t, resource.TestStep{Config: config(false), Check: Then(func() {
		for _, e := range tables {
			values := []string{"1"}
			for _, c := range e.changes {
				values = append(values, c.value)
			}
			j.run(fmt.Sprintf("INSERT INTO $db.%s PARTITION (dt = 'mon') VALUES (%s)", e.name, strings.Join(values, ", ")))
			j.sees("SELECT id, dt FROM $db."+e.name, "1|mon")
		}
	})}, resource.TestStep{Config: config(true), Check: Then(func() {
		for _, e := range tables {
			j.run(fmt.Sprintf("INSERT INTO $db.%s PARTITION (dt = 'mon') (id, added) VALUES (2, 'new')", e.name))
			j.sees("SELECT id, added FROM $db."+e.name+" ORDER BY id", "1|NULL", "2|new")
			e.checkOldRow(j)
		}
	})})
}

// checkOldRow asks column by column only to tell which change is to blame.
func (e evolving) checkOldRow(j judge) {
	var names, want []string
	for i, c := range e.changes {
		names, want = append(names, fmt.Sprint("c", i)), append(want, c.want)
	}
	query := func(names ...string) ([]string, error) {
		return j.query("SELECT " + strings.Join(names, ", ") + " FROM $db." + e.name + " WHERE id = 1")
	}
	if rows, err := query(names...); err == nil && slices.Equal(rows, []string{strings.Join(want, "|")}) {
		j.t.Logf("%s: %d changes of type", e.name, len(e.changes))
		return
	}
	j.t.Errorf("%s has lost its old row", e.name)
	for i, c := range e.changes {
		if rows, err := query(names[i]); !slices.Equal(rows, []string{c.want}) {
			j.t.Logf("%s: after %s to %s, %s reads as %q: %.300v", e.name, c.from, c.to, c.value, rows, err)
		}
	}
}
