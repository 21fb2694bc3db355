package ddl

import (
	"reflect"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/delta"
	"terraform-provider-metastore/internal/model/meta"
)

func deltaStatement(t *testing.T, text string) *Statement {
	t.Helper()
	statement, err := Parse(text, meta.NewName("shop", "t"))
	if err != nil || statement.Delta == nil {
		t.Fatalf("%s: not read as Delta's: %v", text, err)
	}
	return statement
}

const sparkDelta = `CREATE TABLE t (
  id BIGINT NOT NULL COMMENT 'Key', -- never reused
  at TIMESTAMP,
  box STRUCT<local: TIMESTAMP_NTZ, zip: VARCHAR(9)>)
USING delta -- not Iceberg
CLUSTER BY (id, box.zip)
COMMENT 'Orders'
LOCATION 's3://lake/t'
TBLPROPERTIES ('delta.appendOnly' = 'true');
ALTER TABLE t ADD CONSTRAINT Positive CHECK (id > 0); -- since May`

func TestEveryFormOfADeltaTableMeansTheSame(t *testing.T) {
	want := deltaStatement(t, sparkDelta).Delta.Spec
	const columns = "(id long not null comment 'Key', at timestamp, box struct<local timestamp_ntz, zip varchar(9)>"
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(sparkDelta, "\n", "\r\n"), printDelta(want),
		"create external table if not exists shop.T " + columns + ", constraint positive check (id > 0)) using `DELTA` " +
			"options (path 's3://lake/t', delta.appendOnly true) tblproperties (comment = 'Orders'); alter table t cluster by (ID, `box`.zip)",
		"CREATE TABLE spark_catalog.shop.t " + columns + `) USING delta COMMENT 'Orders' LOCATION 's3://lake/t' TBLPROPERTIES ('Type' = 'EXTERNAL',
		 'clusteringColumns' = '[["id"],["box","zip"]]', 'delta.appendOnly' = 'true', 'delta.constraints.positive' = 'id > 0',
		 'location' = 's3://lake/t', 'table_type' = 'DELTA', 'transient_lastDdlTime' = '1')`,
	} {
		got := deltaStatement(t, text).Delta.Spec
		if len(want.Fields().Differing(got.New(""))) > 0 || !reflect.DeepEqual(got.Properties, want.Properties) {
			t.Errorf("%s\nis %+v, want %+v", text, got, want)
		}
	}
	plain, err := Parse("CREATE TABLE t (a int COMMENT 'using delta', `using` int, delta int) /* USING delta */", meta.NewName("shop", "t"))
	if err != nil || plain.Delta != nil {
		t.Errorf("a table that only mentions Delta is %+v: %v", plain, err)
	}
}

func TestADeltaStatementWithoutColumnsDeclaresOnlyItsLocation(t *testing.T) {
	for _, text := range []string{
		"CREATE TABLE t USING delta LOCATION 's3://lake/t'",
		"CREATE TABLE spark_catalog.shop.t (\n  )\nUSING delta\nLOCATION 's3://lake/t'",
		"CREATE EXTERNAL TABLE t LOCATION 's3://lake/t/' TBLPROPERTIES ('table_type' = 'DELTA')",
	} {
		if fields := deltaStatement(t, text).Delta.Spec.Fields(); len(fields) != 3 || !fields.Has("location") {
			t.Errorf("%s declares %v", text, fields)
		}
	}
}

func TestMistakesInADeltaStatementHaveAPlace(t *testing.T) {
	const start = "CREATE TABLE t (a int, b int) USING delta\n"
	for text, want := range map[string]string{
		"CREATE TABLE t USING delta":                                "line 1, column 8: the table needs a list of columns",
		"CREATE MANAGED TABLE t (a int) USING delta":                "line 1, column 8: a new Delta table is always an external",
		"CREATE TABLE t (a int,\nA int) USING delta":                "line 2, column 1: duplicate column",
		"CREATE TABLE t (a int,\nPRIMARY KEY (a)) USING delta":      "line 2, column 1: a Delta table has no constraints but",
		"CREATE TABLE t (a int,\nCHECK (a > 0)) USING delta":        "line 2, column 1: a CHECK of a Delta table",
		"CREATE TABLE t (a int\nCHECK (a > 0)) USING delta":         "line 2, column 1: a CHECK of a Delta table",
		start + "PARTITIONED BY (days(a))":                          "line 2, column 17: Delta partitions by whole columns",
		start + "PARTITIONED BY (c)":                                "line 2, column 17: there is no column c",
		start + "PARTITIONED BY (a) CLUSTER BY (b)":                 "line 2, column 32: a Delta table is either",
		start + "CLUSTERED BY (a) INTO 4 BUCKETS":                   "line 2, column 1: a Delta table has no buckets",
		start + "CLUSTER BY AUTO":                                   "line 2, column 12: only Databricks",
		start + "OPTIONS (mergeSchema true)":                        "line 2, column 10: a Delta table's log has no place",
		start + "LOCATION '/t'":                                     "line 2, column 10: the location \"/t\" needs a scheme",
		start + "TBLPROPERTIES ('delta.appendOnly' = 'yes')":        "line 2, column 16: delta.appendOnly is",
		start + "LOCATION 's3://a' TBLPROPERTIES (location 's3:b')": "line 2, column 34: the location is given twice",
		start + "AS SELECT 1":                                       "line 2, column 1: AS SELECT",
		start + "; ALTER TABLE t ADD COLUMNS (c int)":               "line 2, column 3: a second statement",
	} {
		if _, err := Parse(text, meta.NewName("shop", "t")); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: %v, want %s", text, err, want)
		}
	}
}

func TestDriftIsPatchedIntoADeltaStatement(t *testing.T) {
	const shown = `CREATE TABLE t (a int, b int GENERATED BY DEFAULT AS IDENTITY (START WITH 1) COMMENT 'x', CONSTRAINT c CHECK (a > 0)) USING delta
TBLPROPERTIES ('clusteringColumns' = '[["a"]]')`
	for _, c := range []struct {
		text, old, replacement string
		edit                   func(*delta.Spec)
	}{
		{sparkDelta, "id > 0", "id > 1", func(s *delta.Spec) { s.Properties["delta.constraints.positive"] = "id > 1" }},
		{sparkDelta, "\nALTER TABLE t ADD CONSTRAINT Positive CHECK (id > 0);", "", func(s *delta.Spec) { delete(s.Properties, "delta.constraints.positive") }},
		{sparkDelta, "BIGINT NOT NULL", "BIGINT", func(s *delta.Spec) { s.Columns[0].Required = false }},
		{sparkDelta, "(id, box.zip)", "(box.zip)", func(s *delta.Spec) { s.ClusterBy = s.ClusterBy[1:] }},
		{shown, `[["a"]]`, `[["b"]]`, func(s *delta.Spec) { s.ClusterBy = []string{"b"} }},
		{shown, "'x', ", "'x', `n` date, ", func(s *delta.Spec) { s.Columns = append(s.Columns, delta.ColumnSpec{Name: "n", Type: "date"}) }},
		{shown, "GENERATED BY DEFAULT AS IDENTITY (START WITH 1) COMMENT 'x'", "COMMENT 'y'", func(s *delta.Spec) { s.Columns[1].Comment = new("y") }},
		{shown, ", CONSTRAINT c CHECK (a > 0)", "", func(s *delta.Spec) { delete(s.Properties, "delta.constraints.c") }},
	} {
		server := deltaStatement(t, c.text).Delta.Spec
		c.edit(&server)
		want := strings.Replace(c.text, c.old, c.replacement, 1)
		if got, inPlace := deltaStatement(t, c.text).EditDelta(server.New("")); got != want || !inPlace {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestAStatementWithoutColumnsGainsNoneWhenItIsPrintedAnew(t *testing.T) {
	for _, head := range []string{"CREATE TABLE t USING delta LOCATION 'file:/t'", "CREATE TABLE t () USING delta"} {
		server := deltaStatement(t, "CREATE TABLE t (a int, p int) USING delta PARTITIONED BY (p) LOCATION 'file:/t'").Delta.Spec.New("")
		text, inPlace := deltaStatement(t, head+" OPTIONS ('delta.appendOnly' = 'true')").EditDelta(server)
		if spec := deltaStatement(t, text).Delta.Spec; inPlace || spec.Columns != nil || len(spec.Fields().Differing(server)) > 0 {
			t.Errorf("%s became:\n%s", head, text)
		}
	}
}
