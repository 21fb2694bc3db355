//go:build enforcement

// Package enforcement_test asks a real HiveServer2 and a real Trino who may read what the provider has granted.
package enforcement_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// engine runs a statement as a user.
type engine func(user, statement string) ([][]string, error)

const tables = `
resource "metastore_table" "t" {
  count         = 2
  database      = "$db"
  name          = ["orders", "dim_day"][count.index]
  format        = "text"
  columns       = [{ name = "id", type = "bigint" }, { name = "note", type = "string" }]
  force_destroy = true
}
resource "metastore_role" "analyst" { name = "$db" }
`

const (
	toAnn = `
resource "metastore_grant" "ann" {
  principal      = "ann"
  principal_type = "user"
  database       = "$db"
  table          = metastore_table.t[0].name
  privileges     = ["select"]
}`
	toTheRole = `
resource "metastore_database_grants" "dimensions" {
  principal      = metastore_role.analyst.name
  principal_type = "role"
  database       = "$db"
  pattern        = "dim_*"
  privileges     = ["ALL"]
  depends_on     = [metastore_table.t]
}`
	bobInTheRole = `
resource "metastore_role_member" "bob" {
  role           = metastore_role.analyst.name
  principal      = "bob"
  principal_type = "user"
}`
)

// putRow writes a file of Hive's default text format into a table's folder.
func putRow(lake *Lake, table, row string) {
	folder := strings.TrimPrefix(lake.Table(table).Location, "file:")
	lake.Must(errors.Join(os.MkdirAll(folder, 0o777), os.WriteFile(filepath.Join(folder, "rows"), []byte(row+"\n"), 0o644)))
}

func enforces(t *testing.T, run engine, denial string) {
	lake := New(t).WithDatabase()
	readers := func(want ...string) resource.TestCheckFunc {
		return Then(func() {
			var got []string
			for _, table := range []string{"dim_day", "orders"} {
				putRow(lake, table, "1\x01first")
				for _, user := range []string{"ann", "bob"} {
					rows, err := run(user, "SELECT note FROM "+lake.DB+"."+table)
					if fmt.Sprint(rows) == "[[first]]" {
						got = append(got, user+" "+table)
					} else if !strings.Contains(fmt.Sprint(err), denial) {
						t.Fatalf("%s on %s got %v, and no denial: %v", user, table, rows, err)
					}
				}
			}
			Equal(t, "who reads what", got, want)
		})
	}
	Run(t,
		resource.TestStep{Config: lake.Config(tables), Check: readers()},
		resource.TestStep{Config: lake.Config(tables, toAnn, toTheRole, bobInTheRole), Check: readers("bob dim_day", "ann orders")},
		resource.TestStep{Config: lake.Config(tables, bobInTheRole), Check: readers()},
	)
}

func TestTrino(t *testing.T) {
	trino := testenv.NewTrino(t, "hive.security=sql-standard")
	run := func(user, statement string) ([][]string, error) {
		return trino.As(user).SQL(t.Context(), strings.Replace(statement, "FROM ", "FROM hive.", 1))
	}
	t.Run("enforces grants", func(t *testing.T) { enforces(t, run, "Access Denied") })
	t.Run("reads tables, and no view of Hive", func(t *testing.T) { reads(t, run, "Hive views are not supported") })
}

func TestHiveServer2(t *testing.T) {
	hive := newHiveServer2(t, testenv.SharedMetastore(t))
	run := func(user, statement string) ([][]string, error) { return hive.SQL(t.Context(), user, statement) }
	t.Run("enforces grants", func(t *testing.T) { enforces(t, run, "Permission denied") })
	t.Run("reads tables and views", func(t *testing.T) { reads(t, run, "[[Bob]]") })
	t.Run("prints what a set adopts", func(t *testing.T) { adopts(t, run) })
}

// reads expects the given rows or error from a view in Hive's dialect.
func reads(t *testing.T, run engine, fromView string) {
	lake := New(t).WithDatabase()
	config := lake.Config(`
resource "metastore_table" "orders" {
  database      = "$db"
  name          = "orders"
  format        = "text"
  columns       = [{ name = "total", type = "decimal(12,2)" }, { name = "buyer", type = "struct<name:string,age:int>" }]
  force_destroy = true
}
locals { formats = ["parquet", "orc", "avro"] }
resource "metastore_table" "empty" {
  count          = 3
  database       = "$db"
  name           = "in_${local.formats[count.index]}"
  format         = local.formats[count.index]
  columns        = [{ name = "note", type = "string" }]
  partition_keys = [{ name = "dt", type = "date" }]
  force_destroy  = true
}
resource "metastore_view" "large" {
  database = "$db"
  name     = "large"
  dialect  = "hive"
  sql      = "SELECT buyer.name AS name FROM ${metastore_table.orders.id} WHERE total > 10"
  columns  = [{ name = "name", type = "string" }]
}
resource "metastore_database_grants" "reader" {
  principal      = "ann"
  principal_type = "user"
  database       = "$db"
  privileges     = ["SELECT"]
  depends_on     = [metastore_view.large, metastore_table.empty]
}`)
	sees := func(statement, want string) {
		t.Helper()
		rows, err := run("ann", lake.Expand(statement))
		if got := fmt.Sprint(rows, err); !strings.Contains(got, want) || strings.HasPrefix(want, "[") && err != nil {
			t.Errorf("%s gave %s, want %s", statement, got, want)
		}
	}
	Run(t, resource.TestStep{Config: config, Check: Then(func() {
		putRow(lake, "orders", "9.5\x01Ann\x0230\n20\x01Bob\x0240")
		sees("SELECT buyer.name FROM $db.orders WHERE total = 9.5", "[[Ann]]")
		sees("SELECT name FROM $db.large", fromView)
		for _, format := range []string{"parquet", "orc", "avro"} {
			sees("SELECT note FROM $db.in_"+format, "[]")
		}
	})})
}

var madeByHive = map[string]string{
	"plain": `CREATE EXTERNAL TABLE $db.plain (id BIGINT COMMENT 'It\'s the key', tags MAP<STRING,ARRAY<INT>>) COMMENT 'Orders'
		PARTITIONED BY (dt DATE) STORED AS PARQUET TBLPROPERTIES ('team'='sales')`,
	"delimited": `CREATE EXTERNAL TABLE $db.delimited (a STRING, b VARCHAR(10)) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' ESCAPED BY '\\'`,
	"bucketed":  `CREATE EXTERNAL TABLE $db.bucketed (id INT, seen TIMESTAMP) CLUSTERED BY (id) SORTED BY (seen DESC) INTO 4 BUCKETS STORED AS ORC`,
	"keyed":     `CREATE EXTERNAL TABLE $db.keyed (id INT NOT NULL DISABLE, note STRING, PRIMARY KEY (id) DISABLE RELY) STORED AS AVRO`,
	"managed":   `CREATE TABLE $db.managed (id INT) STORED AS ORC`,
}

func adopts(t *testing.T, run engine) {
	lake := New(t).WithDatabase()
	var entries strings.Builder
	for name, statement := range madeByHive {
		_, err := run(User, lake.Expand(statement))
		lake.Must(err)
		rows, err := run(User, "SHOW CREATE TABLE "+lake.DB+"."+name)
		lake.Must(err)
		fmt.Fprintf(&entries, "%s = %q\n", name, strings.Join(slices.Concat(rows...), "\n"))
	}
	before := lake.Table("plain")
	set := `
import {
  to = metastore_table_set.all
  id = "$db"
}
resource "metastore_table_set" "all" {
  database = "$db"
  tables   = {` + "\n" + entries.String() + "}\n}"
	Run(t, resource.TestStep{
		Config: lake.Config(set), ConfigPlanChecks: BeforeApply(NoChanges()),
		Check: Then(func() { Equal(t, "the parameters", lake.Table("plain").Properties, before.Properties) }),
	}, resource.TestStep{Config: lake.Config("removed {\n from = metastore_table_set.all\n lifecycle { destroy = false }\n}")})
}
