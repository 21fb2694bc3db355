package core_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"

	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestExamplesApplyAndAreFoundByDataSources(t *testing.T) {
	t.Parallel()
	lake := New(t)
	database := lake.Examples("resources/metastore_database/resource.tf")
	objects := strings.ReplaceAll(
		lake.Examples("resources/metastore_table/resource.tf", "resources/metastore_view/resource.tf", "resources/metastore_function/resource.tf"),
		lake.Expand(`= "$db"`), "= metastore_database.shop.name")
	var reads []string
	for _, name := range []string{"database", "databases", "table", "tables", "view", "views", "function", "functions", "server"} {
		reads = append(reads, lake.Examples("data-sources/metastore_"+name+"/data-source.tf"))
	}
	has := func(address, attribute, value string) resource.TestCheckFunc {
		return resource.TestCheckResourceAttr("data.metastore_"+address, attribute, lake.Expand(value))
	}
	yes := map[bool]string{true: "true", false: "false"}
	steps := []resource.TestStep{{
		Config: lake.Config(database, objects),
		Check: Then(func() {
			Equal(t, "bucketing", lake.Table("customers").Bucketing.String(), "16 buckets by id, sorted by joined desc")
			log := lake.Table("access_log")
			Equal(t, "input format", log.Storage.InputFormat, "org.apache.hadoop.mapred.TextInputFormat")
			Equal(t, "regex", log.SerdeProperties["input.regex"], `(\S+) (.*)`)
		}),
	}, {
		Config: lake.Config(database, objects, strings.Join(reads, "\n")),
		Check: resource.ComposeAggregateTestCheckFunc(
			has("database.shop", "owner_type", "group"), has("databases.shops", "names.#", "1"), has("databases.shops", "names.0", "$db"),
			has("table.orders", "columns.1.comment", "With tax"), has("table.orders", "kind", "hive"), has("table.orders", "constraints.0.columns.0", "id"),
			resource.TestCheckResourceAttrSet("data.metastore_table.orders", "properties.transient_lastDdlTime"),
			has("tables.sales", "names.#", "2"), has("views.all", "names.#", "1"), has("views.all", "names.0", "large_orders"),
			has("view.large_orders", "dialect", "hive"), has("function.mask_card", "resources.0.type", "jar"), has("functions.masks", "names.0", "mask_card"),
			has("server.this", "supports_locks", "true"), has("server.this", "supports_catalogs", yes[lake.Server.Line != testenv.Line23]),
			has("server.this", "supports_data_connectors", yes[testenv.IsHive4(lake.Server.Line)]),
		),
	}}
	// OpenTofu has resource identity only from 1.12.
	if !testenv.IsTofu() {
		steps[0].ConfigStateChecks = []statecheck.StateCheck{statecheck.ExpectIdentity("metastore_table.orders", map[string]knownvalue.Check{
			"database": knownvalue.StringExact(lake.DB), "name": knownvalue.StringExact("orders"),
		})}
		for _, address := range []string{"database.shop", "table.orders", "view.large_orders", "function.mask_card"} {
			steps = append(steps, resource.TestStep{
				Config: lake.Config(database, objects), ResourceName: "metastore_" + address, ImportState: true, ImportStateKind: resource.ImportBlockWithResourceIdentity,
			})
		}
	}
	Run(t, steps...)
}
