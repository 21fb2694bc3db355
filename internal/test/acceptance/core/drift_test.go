package core_test

import (
	"maps"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
)

func TestOnlyDeclaredFieldsDriftAndOnlyTheyAreWritten(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	declared := lake.Config(orders(`properties = { tier = "gold", mine = "1" }` + "\n" + `serde_properties = { mine = "1" }`))
	Run(t, resource.TestStep{Config: declared}, resource.TestStep{
		PreConfig: func() {
			lake.AlterTable("orders", func(table *meta.Table) {
				maps.Copy(table.Properties, map[string]string{"numRows": "10", "never.seen": "x"})
				table.SerdeProperties["theirs"], table.Comment, table.Owner, table.Columns[0].Comment = "x", "Theirs", "ops", "Their key"
			})
		},
		Config: declared, PlanOnly: true,
	}, resource.TestStep{
		PreConfig:        func() { lake.AlterTable("orders", func(table *meta.Table) { table.Properties["tier"] = "tin" }) },
		Config:           declared,
		ConfigPlanChecks: BeforeApply(Updates("metastore_table.orders.properties.tier")),
		Check:            Then(func() { Equal(t, "tier", lake.Table("orders").Properties["tier"], "gold") }),
	}, resource.TestStep{
		Config: lake.Config(orders(`properties = { tier = "gold" }`)),
		Check: Then(func() {
			table := lake.Table("orders")
			Equal(t, "properties", meta.IgnorePatterns{}.Adoptable(table.Properties), map[string]string{"tier": "gold", "never.seen": "x"})
			Equal(t, "serde properties", table.SerdeProperties, map[string]string{"serialization.format": "1", "theirs": "x"})
			Equal(t, "undeclared", []string{table.Properties["numRows"], table.Comment, table.Owner, table.Columns[0].Comment}, []string{"10", "Theirs", "ops", "Their key"})
		}),
	}, resource.TestStep{
		PreConfig:        func() { lake.Must(lake.Outside.DropTable(t.Context(), lake.Name("orders"), false)) },
		Config:           declared,
		ConfigPlanChecks: BeforeApply(plancheck.ExpectResourceAction("metastore_table.orders", plancheck.ResourceActionCreate)),
	})
}

func TestExclusivePropertiesRemoveAllButTheEnginesAndTheIgnored(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	lake.Settings = `ignore_properties = ["scanner.*"]`
	add := func(key string) func() {
		return func() {
			lake.AlterTable("orders", func(table *meta.Table) {
				maps.Copy(table.Properties, map[string]string{key: "x", "numRows": "1", "scanner.at": "noon"})
			})
		}
	}
	left := func(want map[string]string) resource.TestCheckFunc {
		return Then(func() {
			table := lake.Table("orders")
			Equal(t, "properties", meta.IgnorePatterns{}.Adoptable(table.Properties), want)
			Equal(t, "numRows", table.Properties["numRows"], "1")
		})
	}
	plain, exclusive := lake.Config(orders(`properties = { tier = "gold" }`)), lake.Config(orders(`properties = { tier = "gold" }`+"\nexclusive_properties = true"))
	clean := map[string]string{"tier": "gold", "scanner.at": "noon"}
	Run(t, resource.TestStep{Config: plain},
		resource.TestStep{PreConfig: add("before"), Config: exclusive, Check: left(clean)},
		resource.TestStep{PreConfig: add("after"), Config: exclusive, ConfigPlanChecks: BeforeApply(Updates("metastore_table.orders.properties.after")), Check: left(clean)},
		resource.TestStep{PreConfig: add("spared"), Config: plain, Check: left(map[string]string{"tier": "gold", "scanner.at": "noon", "spared": "x"})})
}

func TestAStalePlanIsRefusedAndWritesNothing(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	meanwhile := func(key, value string) resource.ConfigPlanChecks {
		return BeforeApply(Meanwhile(func() { lake.AlterTable("orders", func(table *meta.Table) { table.Properties[key] = value }) }))
	}
	commented := func(properties string) string {
		return lake.Config(orders("comment = \"New\"\nproperties = " + properties))
	}
	unwritten := func() { Equal(t, "comment", lake.Table("orders").Comment, "") }
	Run(t, resource.TestStep{Config: lake.Config(orders(`properties = { tier = "gold" }`))}, resource.TestStep{
		Config: commented(`{ tier = "gold" }`), ConfigPlanChecks: meanwhile("tier", "tin"),
		ExpectError: Says("plan is stale", `properties["tier"]`),
	}, resource.TestStep{
		PreConfig: unwritten,
		Config:    commented(`{ tier = "gold", fresh = "mine" }`), ConfigPlanChecks: meanwhile("fresh", "theirs"),
		ExpectError: Says("plan is stale", `properties["fresh"]`),
	}, resource.TestStep{
		PreConfig: unwritten,
		Config:    commented(`{ tier = "gold", fresh = "mine" }`), ConfigPlanChecks: meanwhile("numRows", "99"),
		Check: Then(func() {
			table := lake.Table("orders")
			Equal(t, "table", []string{table.Comment, table.Properties["fresh"], table.Properties["numRows"]}, []string{"New", "mine", "99"})
		}),
	})
}
