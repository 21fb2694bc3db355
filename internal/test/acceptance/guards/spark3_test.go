//go:build spark3

package guards_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

// widenings has each kind, on both sides of each limit. The value reads back as want under the new type.
var widenings = []struct{ from, to, value, want string }{
	{"tinyint", "smallint", "7", "7"},
	{"tinyint", "int", "7", "7"},
	{"smallint", "int", "300", "300"},
	{"tinyint", "bigint", "7", "7"},
	{"smallint", "bigint", "300", "300"},
	{"int", "bigint", "-2000000000", "-2000000000"},
	{"float", "double", "1.5", "1.5"},
	{"smallint", "double", "300", "300.0"},
	{"int", "double", "70000", "70000.0"},
	{"smallint", "decimal(5,0)", "300", "300"},
	{"int", "decimal(10,0)", "70000", "70000"},
	{"int", "decimal(12,2)", "70000", "70000.00"},
	{"bigint", "decimal(20,0)", "5000000000", "5000000000"},
	{"decimal(5,2)", "decimal(9,2)", "123.45", "123.45"},
	{"decimal(9,2)", "decimal(10,2)", "-123.45", "-123.45"},
	{"decimal(10,2)", "decimal(18,2)", "123.45", "123.45"},
	{"decimal(18,2)", "decimal(19,2)", "-123.45", "-123.45"},
	{"decimal(9,2)", "decimal(30,2)", "-123.45", "-123.45"},
	{"decimal(19,2)", "decimal(38,2)", "-123.45", "-123.45"},
	{"decimal(5,2)", "decimal(9,4)", "123.45", "123.4500"},
	{"decimal(20,2)", "decimal(30,4)", "123.45", "123.4500"},
	{"varchar(5)", "varchar(10)", "'abc'", "abc"},
	{"varchar(5)", "string", "'abc'", "abc"},
	{"char(3)", "varchar(5)", "'abc'", "abc"},
	{"int", "string", "70000", "70000"},
	{"date", "string", "DATE '2026-01-31'", "2026-01-31"},
	{"array<int>", "array<bigint>", "array(1, 2)", "[1, 2]"},
	{"array<smallint>", "array<int>", "array(1S, 2S)", "[1, 2]"},
	{"struct<a:int>", "struct<a:bigint>", "named_struct('a', 1)", "{1}"},
}

// Spark writes a row, every widening that the format allows is applied, and Spark then reads each column alone. It must
// succeed exactly where the provider says so.
func TestSpark3ReadsWhatReadersAllows(t *testing.T) {
	lake := New(t).WithDatabase()
	spark, err := testenv.StartSpark3(t.Context(), lake.Server)
	lake.Must(err)
	t.Cleanup(spark.Stop)
	Equal(t, "Spark's version", strings.Fields(spark.MustSQL(t, "SELECT version()")[0][0])[0], testenv.Spark3Version)
	for _, format := range []string{"parquet", "orc"} {
		t.Run(format, func(t *testing.T) { checkWidenings(t, lake, spark, format) })
	}
}

func checkWidenings(t *testing.T, lake *Lake, spark *testenv.Spark, format string) {
	before := meta.TableSpec{Database: lake.DB, Name: format + "_rows", Format: &format}
	after := before
	var values, wants []string
	var readable []bool
	for i, w := range widenings {
		from, to := meta.ColumnSpec{Name: fmt.Sprint("c", i), Type: w.from}, meta.ColumnSpec{Name: fmt.Sprint("c", i), Type: w.to}
		allows := func(readers ...evolve.Reader) bool {
			one := func(column meta.ColumnSpec) *meta.Table {
				return meta.TableSpec{Format: &format, Columns: []meta.ColumnSpec{column}}.New(User)
			}
			return evolve.Judge(one(from), one(to), readers...).Err() == nil
		}
		if allows() {
			before.Columns, after.Columns = append(before.Columns, from), append(after.Columns, to)
			values, wants = append(values, w.value), append(wants, w.want)
			readable = append(readable, allows(evolve.Reader{Engine: "spark", Version: "3.5"}))
		}
	}
	client, name := catalog.New(lake.Outside, catalog.Config{User: User}), before.FullName()
	_, err := client.CreateTable(t.Context(), before)
	lake.Must(err)
	spark.MustSQL(t, fmt.Sprintf("INSERT INTO %s VALUES (%s)", name, strings.Join(values, ", ")))
	edit := meta.Diff(before.Fields(), after.Fields(), meta.PrivateState{})
	_, err = client.UpdateTable(t.Context(), catalog.TableUpdate{From: name, To: name, Edit: edit})
	lake.Must(err)

	failures := 0
	for i, column := range after.Columns {
		rows, err := spark.SQL(t.Context(), fmt.Sprintf("SELECT %s FROM %s", column.Name, name))
		reads := err == nil && rows[0][0] == wants[i]
		if reads != readable[i] || err == nil && !reads {
			t.Errorf("%s to %s: the provider says readable=%t, and Spark gives %v, %.300v", before.Columns[i].Type, column.Type, readable[i], rows, err)
		}
		if !reads {
			failures++
		}
	}
	t.Logf("Spark fails on %d of %d widenings", failures, len(after.Columns))
}
