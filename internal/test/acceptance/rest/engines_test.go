//go:build rest

package rest_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

func withPyIceberg(l *lake) {
	appends := func(row, want string) resource.TestCheckFunc {
		return Then(func() {
			Equal(l, "the rows", testenv.PyIceberg(l, l.uri, l.expand(`table = catalog.load_table("$db.orders")
table.append(pa.Table.from_pylist([`+row+`], schema=table.schema().as_arrow()))
print(sorted(tuple(row.values()) for row in table.scan().to_arrow().to_pylist()))`)), want)
		})
	}
	const both = "[(1, 'a', None), (2, 'b', 0.5)]"
	const evolved = id + `, { name = "memo", type = "string" }, { name = "rate", type = "double" }`
	Run(l.T,
		resource.TestStep{
			Config: l.withNamespace().config(table(`{ name = "id", type = "int" },`+note, `partition_by = ["bucket(4, id)"]`)),
			Check:  appends(`{"id": 1, "note": "a"}`, "[(1, 'a')]"),
		},
		resource.TestStep{
			Config: l.config(table(evolved, `renamed_columns = { note = "memo" }`, `partition_by = ["memo"]`)),
			Check:  appends(`{"id": 2, "memo": "b", "rate": 0.5}`, both),
		},
	)

	// The destroy kept the files, so the newest metadata file brings the table back.
	files, err := filepath.Glob(strings.TrimPrefix(l.server.Warehouse, "file:") + l.expand("/$db/orders/metadata/*.metadata.json"))
	l.must(err)
	newest := fmt.Sprintf("register_from = %q", "file:"+slices.Max(files))
	Run(l.T, resource.TestStep{
		Config: l.config(table(evolved, newest, `comment = "Back"`)),
		Check:  appends(`{"id": 3, "memo": "c"}`, strings.Replace(both, "]", ", (3, 'c', None)]", 1)),
	})
}

func withSpark(l *lake) {
	spark := testenv.NewIcebergSpark(l, l.server.SparkFlags()...)
	run := func(statements ...string) (rows string) {
		for _, statement := range statements {
			rows = fmt.Sprint(spark.MustSQL(l, l.expand(statement)))
		}
		return rows
	}
	step := func(config, want string, statements ...string) resource.TestStep {
		return resource.TestStep{Config: config, Check: Then(func() { Equal(l, statements[len(statements)-1], run(statements...), want) })}
	}
	view := func(columns, query string) string {
		return fmt.Sprintf(`resource "metastore_iceberg_view" "v" {
  database = "$db"
  name     = "v"
  columns  = [%s]
  sql      = { spark = "%s", trino = "%[2]s" }
}`, columns, query)
	}
	const key = `{ name = "id", type = "bigint", required = true }`
	const added = key + `, { name = "memo", type = "string" }, { name = "state", type = "string", required = true, default = "'%s'" },
{ name = "price", type = "decimal(5,2)", default = "1.5" }, { name = "at", type = "timestamptz", default = "'2024-01-31 10:30:00+01:00'" }`
	withDefault := func(state string) string {
		return table(fmt.Sprintf(added, state), "format_version = 3", `renamed_columns = { note = "memo" }`, `identifier_fields = ["id"]`)
	}
	const oldRow = "[1 a new 1.50 2024-01-31 09:30:00]"
	l.withNamespace()
	Run(l.T,
		step(l.config(table(key+","+note, `partition_by = ["bucket(4, id)"]`), view(id, "SELECT id FROM orders")), "[[1]]",
			"INSERT INTO rest.$db.orders VALUES (1, 'a')", "SELECT id FROM rest.$db.v"),
		step(l.config(withDefault("new"), view(id+","+note, "SELECT id, state FROM orders")), "[[1 new]]", "SELECT id, note FROM rest.$db.v"),
		step(l.config(withDefault("open")), "["+oldRow+" [2 b open 1.50 2024-01-31 09:30:00]]",
			"INSERT INTO rest.$db.orders (id, memo) VALUES (2, 'b')", "SELECT * FROM rest.$db.orders ORDER BY id"),
	)

	// The same resource in a Hive Metastore, and on a view that Spark made there.
	hive := New(l.T).WithDatabase()
	l.db = hive.DB
	run("CREATE VIEW lake.$db.v AS SELECT 7L AS id")
	Run(l.T,
		step(hive.Config("import {\nto = metastore_iceberg_view.v\nid = \"$db.v\"\n}", view(id+","+note, "SELECT 1L, 'a'")), "[[1 a]]",
			"SELECT id, note FROM lake.$db.v"),
		step(hive.Config(), "[]", "SHOW VIEWS IN lake.$db"),
		step(hive.Config(view(id, "SELECT 2L")), "[[2]]", "SELECT id FROM lake.$db.v"),
	)
}

func besideAppender(l *lake) {
	const changes = 50
	columns, renames, counter := []string{id}, "", 0
	config := func() string {
		properties := `properties = { "commit.retry.num-retries" = "50", "write.metadata.previous-versions-max" = "100000", step = "%d" }`
		return l.config(table(strings.Join(columns, ","), fmt.Sprintf(properties, counter), renames))
	}
	column := func(name string, i int, kind string) string {
		return fmt.Sprintf(`{ name = "%s%d", type = %q }`, name, i, kind)
	}
	var appender *testenv.IcebergAppender
	l.withNamespace()
	steps := []resource.TestStep{{Config: config(), Check: Then(func() { appender = l.server.NewAppender(l, l.db, "orders") })}}
	for i := range changes {
		last := len(columns) - 1
		switch i % 5 {
		case 0:
			columns = append(columns, column("c", i, "int"))
		case 1:
			columns[last] = column("c", i-1, "bigint")
		case 2:
			columns[last], renames = column("r", i, "bigint"), fmt.Sprintf(`renamed_columns = { c%d = "r%d" }`, i-2, i)
		default:
			counter++
		}
		steps = append(steps, resource.TestStep{Config: config(), ConfigPlanChecks: BeforeApply(Meanwhile(func() { appender.AwaitCommit() }))})
	}
	steps[changes].Check = Then(func() {
		appender.AwaitCommit()
		committed, found := appender.Finish()
		m := l.do(http.MethodGet, "namespaces/$db/tables/orders", "").object("metadata")
		l.Logf("%d changes beside %d appends", changes, committed)
		Equal(l, "the data files", found, committed)
		Equal(l, "the snapshots", len(m.list("snapshots")), committed)
		Equal(l, "the commits", len(m.list("metadata-log")), committed+changes)
		Equal(l, "the schemas", len(m.list("schemas")), 1+changes*3/5)
	})
	Run(l.T, steps...)
}
