//go:build trino

package views_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/syntax/query"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
	"terraform-provider-metastore/internal/test/viewtest"
)

func TestTrino(t *testing.T) {
	trino := testenv.NewTrino(t)
	t.Run("expressions", func(t *testing.T) { answerTrinoExpressions(corpusJudge(t, trino)) })
	t.Run("Iceberg", func(t *testing.T) { judgeViewsOfIceberg(corpusJudge(t, trino)) })
	t.Run("corpus", func(t *testing.T) {
		j, file := corpusJudge(t, trino), viewtest.Read(t, "trino_views")
		client := j.client()
		for i, c := range file.Cases {
			// Later views read ours, so that a wrong type would spread.
			if !j.createDerived(client, &meta.View{Name: c.Name, Dialect: meta.DialectTrino, SQL: c.SQL}) {
				t.Errorf("%s is not derived", c.Name)
			}
			j.run(`SELECT * FROM hive.$db."` + c.Name + `"`)
			file.Cases[i].Answers = [][]meta.Column{j.trinoColumns(c.SQL)}
		}
		t.Logf("Trino queried %d views with derived columns", len(file.Cases))
		keep(t, file)
	})
}

// trinoColumns returns the columns that Trino itself stores for a view of the query.
func (j judge) trinoColumns(sql string) []meta.Column {
	j.t.Helper()
	j.run("CREATE OR REPLACE VIEW hive.$db.theirs AS " + sql)
	view, err := j.client().View(j.t.Context(), j.Name("theirs"))
	j.Must(err)
	return view.Columns
}

// answerTrinoExpressions also has Trino query a view of the expressions whose types are derived.
func answerTrinoExpressions(j judge) {
	file, client := viewtest.Read(j.t, "trino_expressions"), j.client()
	schema := viewtest.SchemaOf(viewtest.Tables(j.t, j.DB)...)
	columns := 0
	for i, c := range file.Cases {
		parsed, err := query.Parse(j.Expand(c.SQL), query.Trino)
		j.Must(err)
		result, err := parsed.Analyse(j.DB, schema.LookUp)
		j.Must(err)
		var all, derived []string
		for position, column := range result.Columns {
			all = append(all, fmt.Sprint("c", position))
			if column.Type.Name != "" {
				derived = append(derived, all[position])
			}
		}
		from := " FROM (" + c.SQL + ") q (" + strings.Join(all, ", ") + ")"
		answer := j.trinoColumns("SELECT *" + from)
		for position := range answer {
			// The recorded answers have only Hive's types.
			answer[position].Name, answer[position].TrinoType = "", ""
		}
		file.Cases[i].Answers = [][]meta.Column{answer}
		name := fmt.Sprint("ours", i)
		sql := "SELECT " + strings.Join(derived, ", ") + from
		if j.createDerived(client, &meta.View{Name: name, Dialect: meta.DialectTrino, SQL: sql}) {
			// Trino checks for a stale view when it validates a query, and then need not compile hundreds of expressions.
			j.run("EXPLAIN (TYPE VALIDATE) SELECT * FROM hive.$db." + name)
			columns += len(derived)
		}
	}
	j.t.Logf("Trino validated %d views with %d derived columns", len(file.Cases), columns)
	keep(j.t, file)
}

// judgeViewsOfIceberg has Trino query views whose columns have types that Hive lacks.
func judgeViewsOfIceberg(j judge) {
	j.run("CREATE TABLE lake.$db.moments AS SELECT TIMESTAMP '2026-01-31 10:00:00.123456' AS at, " +
		"TIMESTAMP '2026-01-31 10:00:00.123456 UTC' AS zoned, TIME '10:00:00.123456' AS clock, uuid() AS id, " +
		"ARRAY[TIMESTAMP '2026-01-31 10:00:00.123456'] AS many")
	const sql = "SELECT *, date_trunc('day', at) AS day, at + INTERVAL '1' HOUR AS later, coalesce(at, zoned) AS either, " +
		"at AT TIME ZONE 'UTC' AS utc, CAST(at AS timestamp(0)) AS rounded, CAST(clock AS time(3)) AS short, " +
		"json_parse('1') AS document FROM lake.$db.moments"
	theirs := j.trinoColumns(sql)
	if !j.createDerived(j.client(), &meta.View{Name: "derived", Dialect: meta.DialectTrino, SQL: sql}) {
		j.t.Fatal("the view is not derived")
	}
	derived, err := j.client().View(j.t.Context(), j.Name("derived"))
	j.Must(err)
	Equal(j.t, "the columns", derived.Columns, theirs)
	Equal(j.t, "rows", j.run("SELECT at FROM hive.$db.derived WHERE at < later"), [][]string{{"2026-01-31 10:00:00.123456"}})
}
