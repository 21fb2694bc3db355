package iceberg_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
)

func TestRegisterFromBringsADroppedTableBack(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	_, err := open(t, lake, catalog.Config{}).Create(t.Context(), spec(lake, "old", "id bigint; note string"))
	lake.Must(err)
	commitOutside(lake, "old", addSnapshot)
	file, uuid := pointer(lake, "old"), stored(lake, "old")["table-uuid"]
	lake.Must(lake.Outside.DropTable(t.Context(), lake.Name("old"), false))

	from := fmt.Sprintf("register_from = %q", file)
	const columns = "id bigint; note string; added int"
	Run(t, resource.TestStep{
		Config: lake.Config(table("orders", "id bigint", from)), PlanOnly: true,
		ExpectError: Says("Dropping column note", "Register the table as"),
	}, resource.TestStep{
		Config: lake.Config(table("orders", columns, from, force)),
		Check: Then(func() {
			d := stored(lake, "orders")
			Equal(t, "the table", []any{d["table-uuid"], len(d.list("snapshots"))}, []any{uuid, 1})
			Equal(t, "columns", d.columns(), "1 id long; 2 note string; 3 added int")
			Equal(t, "the file before", lake.Table("orders").Properties["previous_metadata_location"], file)
		}),
	}, resource.TestStep{
		Config:           lake.Config(table("orders", columns, force)),
		ConfigPlanChecks: BeforeApply(Updates("metastore_iceberg_table.orders.register_from")),
	})
}

func TestDefaultsAndIdentifierFieldsAreMendedAndCleared(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	plain := table("orders", "id bigint!; state string", "format_version = 3", "exclusive_properties = true", force)
	declared := strings.Replace(plain, `type = "string" }]`, `type = "string", default = "\"new\"" }]`+"\nidentifier_fields = [\"ID\"]", 1)
	has := func(want string) resource.TestCheckFunc {
		return Then(func() {
			d := stored(lake, "orders")
			got := d.current("schemas", "schema-id", "current-schema-id", "write-default")
			for _, schema := range d.list("schemas") {
				if ids, _ := schema["identifier-field-ids"].([]any); schema["schema-id"] == d["current-schema-id"] {
					got += fmt.Sprint(" ", ids)
				}
			}
			Equal(t, "the defaults and the identifier fields", got, want)
		})
	}
	Run(t, resource.TestStep{Config: lake.Config(declared), Check: has("<nil>; new [1]")}, resource.TestStep{
		PreConfig: func() {
			commitOutside(lake, "orders", func(d document) {
				schema := d.list("schemas")[0]
				schema.list("fields")[1]["write-default"], schema["identifier-field-ids"] = "theirs", []int{}
			})
		},
		Config: lake.Config(declared), Check: has("<nil>; new [1]"),
	}, resource.TestStep{Config: lake.Config(plain), Check: has("<nil>; <nil> []")})
}

func TestTheViewExampleIsStoredAsIcebergStoresIt(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	example := lake.Examples("resources/metastore_iceberg_view/resource.tf")
	changed := strings.Replace(example, "count(*)", "count(id)", 1)
	Run(t, resource.TestStep{
		Config: lake.Config(example),
		Check: Then(func() {
			entry := lake.Table("daily_events")
			Equal(t, "the entry", []any{entry.Type, entry.Properties["table_type"]}, []any{meta.VirtualView, "ICEBERG-VIEW"})
			Equal(t, "the dialects", len(stored(lake, "daily_events").list("versions")[0].list("representations")), 2)
		}),
	}, resource.TestStep{
		Config: lake.Config(example), ResourceName: "metastore_iceberg_view.daily_events",
		ImportState: true, ImportStateKind: resource.ImportBlockWithID,
	}, resource.TestStep{
		Config: lake.Config(strings.Replace(example, "trino =", "#", 1)), PlanOnly: true, ExpectError: Says("trino query", "dialect_dropped"),
	}, resource.TestStep{
		Config:   lake.Config(example, "resource \"metastore_database\" \"eu\" {\nname = \"$db.eu\"\n}"),
		PlanOnly: true, ExpectError: Says("only an Iceberg REST catalog"),
	}, resource.TestStep{
		Config: lake.Config(changed, strings.Replace(lake.Examples("data-sources/metastore_iceberg_view/data-source.tf"),
			"}", "depends_on = [metastore_iceberg_view.daily_events]\n}", 1)),
		Check: resource.TestCheckResourceAttr("data.metastore_iceberg_view.daily_events", "version_id", "2"),
	})
	Equal(t, "the view after the destroy", lake.HasTable("daily_events"), false)
}
