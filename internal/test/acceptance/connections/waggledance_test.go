//go:build connections

package connections_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/backend/waggledance"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

const federation = `
primary-meta-store:
  name: primary
  remote-meta-store-uris: %s
  access-control-type: READ_AND_WRITE_AND_CREATE
federated-meta-stores:
- name: east
  remote-meta-store-uris: %s
  access-control-type: READ_AND_WRITE_ON_DATABASE_WHITELIST
  mapped-databases: [%s, %s]
  writable-database-white-list: [%[3]s]
`

// storedSQL has every kind of name that Waggle Dance puts a prefix before, and some that only look so.
const storedSQL = "SELECT east_sales.id, rand() r FROM $db.orders east_sales JOIN (SELECT id FROM `$db`.`orders`) o ON o.id = east_sales.id"

// federated is a table, a view and a function in a database that Waggle Dance calls $virtual.
const federated = `
resource "metastore_table" "orders" {
  database = "$virtual"
  name     = "orders"
  comment  = "First"
  columns  = [{ name = "id", type = "bigint" }]
}
resource "metastore_view" "recent" {
  database = "$virtual"
  name     = "recent"
  comment  = "First"
  sql      = "` + storedSQL + `"
  columns  = [{ name = "id", type = "bigint" }, { name = "r", type = "double" }]
}
resource "metastore_function" "mask" {
  database   = "$virtual"
  name       = "mask"
  class_name = "com.example.First"
}`

func TestWaggleDance(t *testing.T) {
	t.Setenv("HADOOP_USER_NAME", "ann")
	primary := testenv.NewMetastore(t, testenv.MetastoreOptions{Line: testenv.Line23})
	remote := testenv.NewMetastore(t, testenv.MetastoreOptions{Line: testenv.Line31})
	for _, mode := range []struct{ resolution, prefix string }{{"MANUAL", ""}, {"PREFIXED", "east_"}} {
		t.Run(mode.resolution, func(t *testing.T) {
			east, readOnly := On(t, remote).WithDatabase(), On(t, remote).WithDatabase()
			proxy := must(testenv.StartWaggleDance(t.Context(), mode.resolution, fmt.Sprintf(federation, primary.URI, remote.URI, east.DB, readOnly.DB)))
			t.Cleanup(proxy.Stop)
			block := example(t, "connections/waggle_dance.tf", "thrift://waggle-dance.example.com:48869", proxy.URI, "http://waggle-dance.example.com:18000", proxy.AdminURL)
			bare := fmt.Sprintf("provider \"metastore\" {\n  uris = [%q]\n}\n", proxy.URI)
			check(t, "--uris "+proxy.URI+" --waggle-dance-url "+proxy.AdminURL, 0, "Waggle Dance", "Locks supported", "east is up")

			t.Run("primary", func(t *testing.T) { lifecycle(t, On(t, primary), block, "ann") })
			t.Run("constraints", func(t *testing.T) { constraintsInPrimaryOnly(t, block, On(t, primary), mode.prefix+east.DB) })
			t.Run("federated", func(t *testing.T) { federatedLifecycle(t, bare, mode.prefix, east, readOnly) })
			if mode.prefix != "" {
				t.Run("federation", func(t *testing.T) { federationLifecycle(t, block, proxy, On(t, remote)) })
				t.Run("outage", func(t *testing.T) { outage(t, block, bare, mode.prefix, east) })
			}
		})
	}
}

func constraintsInPrimaryOnly(t *testing.T, provider string, primary *Lake, federatedDatabase string) {
	keyed := provider + primary.Expand(shop+strings.Replace(orders, "columns ", `constraints = [{ type = "primary_key", columns = ["id"] }]`+"\ncolumns ", 1))
	Run(t,
		resource.TestStep{
			Config:      strings.Replace(keyed, "metastore_database.shop.name", strconv.Quote(federatedDatabase), 1),
			ExpectError: Says("can add constraints only in a primary store"),
		},
		resource.TestStep{Config: keyed, Check: Then(func() {
			Equal(t, "the number of constraints", len(must(primary.Outside.Constraints(t.Context(), primary.Name("orders")))), 1)
		})},
	)
}

func federatedLifecycle(t *testing.T, provider, prefix string, east, readOnly *Lake) {
	in := func(lake *Lake, text string) string {
		return east.Expand(strings.ReplaceAll(text, "$virtual", prefix+lake.DB))
	}
	second := strings.NewReplacer("First", "Second", `"bigint" }]`, `"bigint" }, { name = "note", type = "string" }]`).Replace(federated) +
		strings.Replace(others, "First", "Second", 1)
	constrained := strings.Replace(second, `name     = "orders"`, `name = "orders"`+"\n"+`constraints = [{ name = "$db_pk", type = "primary_key", columns = ["id"] }]`, 1)
	steps := []resource.TestStep{
		{Config: provider + in(readOnly, federated), ExpectError: Says("You cannot perform this operation", "read-only")},
		{Config: provider + in(east, federated+others)},
		{Config: provider + in(east, second), Check: Then(func() {
			view, sql := east.Table("recent"), east.Expand(storedSQL)
			Equal(t, "the stored view", []string{view.Comment, view.ViewOriginalText, view.ViewExpandedText}, []string{"Second", sql, sql})
			checkChanged(t, east)
		})},
		{Config: provider + in(east, constrained), ExpectError: Says("can add constraints only in a primary store")},
	}
	Run(t, steps...)
	Equal(t, "the table is left", east.HasTable("orders"), false)
}

func federationLifecycle(t *testing.T, provider string, proxy *testenv.WaggleDance, west *Lake) {
	west.Must(west.Outside.CreateDatabase(t.Context(), meta.DatabaseSpec{Name: "sales_staging"}.New(User)))
	admin := must(waggledance.NewAdmin(connection.Settings{WaggleDance: connection.WaggleDance{URL: proxy.AdminURL}}))
	store := func(replacements ...string) string {
		return provider + example(t, "resources/metastore_federation/resource.tf", append(replacements, "thrift://hms-west.example.com:9083", west.URI)...)
	}
	const table = `
resource "metastore_table" "loaded" {
  database = "${metastore_federation.west.database_prefix}sales_staging"
  name     = "loaded"
  columns  = [{ name = "id", type = "bigint" }]
}`
	changed := store(`["sales_.*"]`, `["sales_.*", "crm"]`+"\nlatency_ms = 500\nmapped_tables = { crm = [\"people\"] }\ndatabase_name_mapping = { crm = \"customers\" }") + table
	readers := example(t, "data-sources/metastore_federation/data-source.tf") + example(t, "data-sources/metastore_federations/data-source.tf")
	Run(t,
		resource.TestStep{Config: store(`= "west"`, `= "east"`), ExpectError: Says("already exists", "import {")},
		resource.TestStep{Config: store() + table, Check: Then(func() { must(west.Outside.Table(t.Context(), meta.NewName("sales_staging", "loaded"))) })},
		resource.TestStep{ResourceName: "metastore_federation.west", ImportState: true, ImportStateKind: resource.ImportBlockWithID},
		resource.TestStep{Config: store() + table + strings.Replace(shop, "$db", "west_sales_new", 1), ExpectError: Says("creates databases only in the primary")},
		resource.TestStep{Config: changed + "\n" + readers, Check: resource.ComposeTestCheckFunc(
			resource.TestCheckResourceAttr("data.metastore_federation.west", "available", "true"),
			resource.TestCheckResourceAttr("data.metastore_federations.all", "names.#", "3"),
			Then(func() {
				got := must(admin.Store(t.Context(), "west"))
				Equal(t, "the store", []any{got.LatencyMillis, got.MappedTables, got.NameMapping, got.WritableDatabases},
					[]any{int64(500), map[string][]string{"crm": {"people"}}, map[string]string{"crm": "customers"}, []string{"sales_staging"}})
			}))},
		resource.TestStep{
			PreConfig: func() {
				current := must(admin.Store(t.Context(), "west"))
				drifted := current
				drifted.LatencyMillis = 1
				west.Must(admin.Replace(t.Context(), current, drifted))
			},
			Config: changed, ConfigPlanChecks: BeforeApply(Updates("metastore_federation.west.latency_ms")),
		},
	)
	_, err := admin.Store(t.Context(), "west")
	Equal(t, "reading the removed store", err.Error(), "the federated store west was not found")
}

func outage(t *testing.T, provider, withoutBlock, prefix string, east *Lake) {
	// The table orders has an undo record from the earlier steps, which this declaration does not fit.
	resources := east.Expand(strings.NewReplacer("$virtual", prefix+east.DB, `= "orders"`, `= "visits"`).Replace(federated))
	config := provider + resources
	Run(t,
		resource.TestStep{Config: config},
		resource.TestStep{PreConfig: east.Server.Kill, Config: config, PlanOnly: true, ExpectError: Says("cannot reach its store east")},
		resource.TestStep{Config: withoutBlock + resources, PlanOnly: true, ExpectError: Says("its answer while that store is down", "waggle_dance block")},
		resource.TestStep{PreConfig: func() { east.Must(east.Server.Restart(t.Context())) }, Config: config, ConfigPlanChecks: BeforeApply(NoChanges())},
	)
}
