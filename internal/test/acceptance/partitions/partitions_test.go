package partitions_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func withOrders(t *testing.T) *Lake {
	t.Helper()
	lake := New(t).WithDatabase()
	lake.CreateTable(lake.Orders())
	return lake
}

func declared(entries, more string) string {
	return "resource \"metastore_partitions\" \"orders\" {\n database = \"$db\"\n table = \"orders\"\n partitions = {" + entries + "}\n" + more + "\n}"
}

// example is a file under examples/, for the lake's database and file system.
func example(lake *Lake, name string) string {
	text, err := os.ReadFile(filepath.Join("..", "..", "..", "..", "examples", name))
	lake.Must(err)
	return strings.NewReplacer(`"shop"`, `"$db"`, "s3a://archive", lake.Server.Warehouse+"/$db-archive").Replace(string(text))
}

func days(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("dt=%05d", i)
	}
	return names
}

func TestLifecycle(t *testing.T) {
	t.Parallel()
	lake := withOrders(t)
	lake.AddPartitions("orders", "dt=2026-01-09")
	archive := lake.Expand(lake.Server.Warehouse + "/$db-archive")
	file := archive + "/orders/2025-12-31/part-0"
	moved := `"DT=2025-12-31" = "` + archive + `//moved/", "dt=10:30 a%2fb é" = null`
	Run(t,
		resource.TestStep{
			Config: lake.Config(example(lake, "resources/metastore_partitions/resource.tf"), strings.Replace(
				example(lake, "data-sources/metastore_partitions/data-source.tf"), `"orders"`, "metastore_partitions.orders.table", 1)),
			Check: resource.ComposeTestCheckFunc(
				resource.TestCheckResourceAttr("data.metastore_partitions.january", "partitions.dt=2026-01-09", lake.Table("orders").Location+"/dt=2026-01-09"),
				Then(func() {
					Equal(t, "the archived partition's location", lake.Partition("orders", "dt=2025-12-31").Location, "file:"+filepath.Dir(file))
					Equal(t, "a new partition's columns", lake.Partition("orders", "dt=2026-01-01").Columns, lake.Table("orders").Columns)
					lake.Must(os.WriteFile(file, []byte("rows"), 0o600))
				})),
		},
		resource.TestStep{
			Config:           lake.Config(declared(`"DT=2025-12-31/" = "`+archive+`/orders/2025-12-31/", "Dt=2026%2D01-01" = null`, "")),
			ConfigPlanChecks: BeforeApply(NoChanges()),
		},
		resource.TestStep{
			Config: lake.Config(declared(moved, "")), PlanOnly: true,
			ExpectError: Says("location of dt=2025-12-31 would change", "allow_breaking_changes"),
		},
		resource.TestStep{
			Config: lake.Config(declared(moved, "allow_breaking_changes = true")),
			Check: Then(func() {
				Equal(t, "the partitions", lake.PartitionNames("orders"), []string{"dt=10%3A30 a%2Fb é", "dt=2025-12-31", "dt=2026-01-09"})
				Equal(t, "the moved partition's location", lake.Partition("orders", "dt=2025-12-31").Location, archive+"/moved")
			}),
		},
	)
	Equal(t, "what a destroy leaves", lake.PartitionNames("orders"), []string{"dt=2026-01-09"})
	_, err := os.Stat(file)
	lake.Must(err)
}

var othersPartitions = flag.Int("partitions", 250, "how many partitions engines have added in TestReadsOnlyWhatItDeclares")

func TestReadsOnlyWhatItDeclares(t *testing.T) {
	t.Parallel()
	lake, engineMade := withOrders(t), *othersPartitions
	lake.AddPartitions("orders", days(engineMade)...)
	proxy := faultproxy.Start(t, lake.Server.Addr)
	lake.URI = proxy.URI
	proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
		if strings.Contains(call.Method, "partition") && (strings.Contains(call.Method, "_partition_names") || len(call.Request) > 2000 || call.Mentions("dt=00002")) {
			t.Errorf("%s, of %d bytes, concerns undeclared partitions", call.Method, len(call.Request))
		}
		return faultproxy.Action{}
	})
	config := declared(`"dt=00001" = null, "dt=mine" = null`, "")
	Run(t,
		resource.TestStep{Config: lake.Config(config), ExpectError: Says("already exists (dt=00001)", "import {", lake.DB+".orders")},
		resource.TestStep{
			Config: lake.Config(config, "import {\n to = metastore_partitions.orders\n id = \"$db.orders\"\n}"),
			Check:  Then(func() { Equal(t, "the count", len(lake.PartitionNames("orders")), engineMade+1) }),
		},
		resource.TestStep{
			PreConfig: func() {
				lake.Must(lake.Outside.DropPartitions(t.Context(), lake.Table("orders"), [][]string{{"mine"}}))
			},
			Config: lake.Config(config),
			Check:  Then(func() { lake.Partition("orders", "dt=mine") }),
		},
	)
	Equal(t, "the count after a destroy", len(lake.PartitionNames("orders")), engineMade-1)
}

func TestFollowsARenamedTableAndCascades(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	config := func(name, columns string, cascade bool) string {
		return lake.Config(fmt.Sprintf(`
resource "metastore_table" "orders" {
  database       = "$db"
  name           = %q
  columns        = [{ name = "id", type = "bigint" }, { name = "note", type = "string" }%s]
  partition_keys = [{ name = "dt", type = "string" }]
  cascade        = %t
}
resource "metastore_partitions" "orders" {
  database   = metastore_table.orders.database
  table      = metastore_table.orders.name
  partitions = { "dt=1" = null, "dt=2" = null, "dt=3" = null }
}`, name, columns, cascade))
	}
	const qty, tax = `, { name = "qty", type = "int" }`, `, { name = "tax", type = "int" }`
	var created int64
	kept := func(table string, tableColumns, partitionColumns int) resource.TestCheckFunc {
		return Then(func() {
			Equal(t, "the creation time", lake.Table(table).CreateTime, created)
			Equal(t, "the table's columns", len(lake.Table(table).Columns), tableColumns)
			Equal(t, "the partitions", lake.PartitionNames(table), []string{"dt=1", "dt=2", "dt=3"})
			for _, name := range lake.PartitionNames(table) {
				Equal(t, "the columns of "+name, len(lake.Partition(table, name).Columns), partitionColumns)
			}
			grants, err := lake.Outside.Grants(t.Context(), lake.Name(table), "")
			lake.Must(err)
			Equal(t, "the grants", len(grants), 1)
		})
	}
	Run(t,
		resource.TestStep{Config: config("orders", "", true), Check: Then(func() {
			created = lake.Table("orders").CreateTime
			lake.Must(lake.Outside.Grant(t.Context(), []meta.Grant{{
				Principal: meta.Principal{Type: "user", Name: "ann"}, Object: lake.Name("orders"), Privilege: "SELECT", Grantor: meta.Principal{Type: "user", Name: User},
			}}))
		})},
		resource.TestStep{Config: config("orders", qty, true), ConfigPlanChecks: BeforeApply(Updates("metastore_table.orders.columns")), Check: kept("orders", 3, 3)},
		resource.TestStep{Config: config("orders", qty+tax, false), Check: kept("orders", 4, 3)},
		resource.TestStep{Config: config("sales", qty+tax, false), Check: kept("sales", 4, 3)},
	)
}

func TestValidation(t *testing.T) {
	t.Parallel()
	lake := withOrders(t)
	Run(t,
		resource.TestStep{
			Config: lake.Config(declared(`"dt='1'" = null`, "")), PlanOnly: true, ExpectError: Says(`partitions["dt='1'"]`, "values take no quotes"),
		},
		resource.TestStep{Config: lake.Config(declared(`"day=1" = null`, "")), ExpectError: Says("day=1 does not fit", "named dt=…")},
	)
}
