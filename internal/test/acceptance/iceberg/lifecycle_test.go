package iceberg_test

import (
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

// lifecycle changes one table in every way. read returns a table's current metadata from its storage.
func lifecycle(lake *Lake, t *testing.T, read func(name string) document) []resource.TestStep {
	t.Helper()
	const second = "at timestamptz; id bigint!; memo string -- Free text; address struct<postcode:bigint,city:string>; qty int"
	changed := []string{`partition_by = ["hour(at)", "bucket(8, id)"]`, `sort_by = ["memo"]`, `properties = { tier = "silver" }`, "format_version = 3"}
	renames := `renamed_columns = { note = "memo", "address.zip" = "postcode" }`
	var uuid any
	return []resource.TestStep{{
		Config: lake.Config(table("orders", "id int!; note string -- Free text; at timestamptz; address struct<zip:int>; old float",
			`partition_by = ["day(at)", "bucket(8, id)"]`, `sort_by = ["id desc"]`, `comment = "Orders"`, `properties = { tier = "gold", team = "a" }`)),
		Check: Then(func() {
			d, entry := read("orders"), lake.Table("orders")
			uuid = d["table-uuid"]
			Equal(t, "columns", d.columns(), "1 id int; 2 note string; 3 at timestamptz; 4 address struct; 5 old float")
			Equal(t, "partitioning", d.partitioning(), "1000 day 3; 1001 bucket[8] 1")
			Equal(t, "order", d.order(), "1 desc nulls-last")
			Equal(t, "properties", d.properties(), map[string]any{"comment": "Orders", "tier": "gold", "team": "a", codec: "zstd"})
			Equal(t, "entry", []string{string(entry.Type), entry.Properties["table_type"], entry.Comment}, []string{"EXTERNAL_TABLE", "ICEBERG", "Orders"})
		}),
	}, {
		Config:      lake.Config(table("orders", second, append(changed, renames)...)),
		ExpectError: Says("Dropping column old", `"column_dropped:old" to allow_changes`),
	}, {
		Config: lake.Config(table("orders:sales", second, append(changed, renames, allow)...)),
		Check: Then(func() {
			d, entry := read("sales"), lake.Table("sales")
			Equal(t, "uuid", d["table-uuid"], uuid)
			Equal(t, "columns", d.columns(), "3 at timestamptz; 1 id long; 2 memo string; 4 address struct; 7 qty int")
			Equal(t, "partitioning", d.partitioning(), "1002 hour 3; 1001 bucket[8] 1")
			Equal(t, "order", d.order(), "2 asc nulls-first")
			Equal(t, "properties", d.properties(), map[string]any{"tier": "silver", codec: "zstd"})
			Equal(t, "version", d["format-version"], 3.0)
			Equal(t, "copied columns", entry.Columns, []meta.Column{
				{Name: "at", Type: "timestamp"}, {Name: "id", Type: "bigint"}, {Name: "memo", Type: "string", Comment: "Free text"},
				{Name: "address", Type: "struct<postcode:bigint,city:string>"}, {Name: "qty", Type: "int"},
			})
			Equal(t, "copied properties", []string{entry.Properties["tier"], entry.Properties["team"], entry.Comment}, []string{"silver", "", ""})
		}),
	}, {
		Config:      lake.Config(),
		ExpectError: Says("Iceberg table", "needs force_destroy"),
	}, {
		// Another spelling is no change.
		Config: lake.Config(table("orders:SALES", "AT timestamp with local time zone; id LONG!; memo varchar(9) -- Free text; "+
			"address STRUCT<postcode BIGINT, City: STRING>; qty integer",
			`partition_by = ["hours( at )", "bucket(id, 8)"]`, `sort_by = ["memo ASC NULLS FIRST"]`, `properties = { tier = "silver" }`, force)),
		ConfigPlanChecks: BeforeApply(Updates("metastore_iceberg_table.orders.force_destroy", "metastore_iceberg_table.orders.allow_breaking_changes",
			"metastore_iceberg_table.orders.renamed_columns")),
		Check: Then(func() { Equal(t, "commits", len(read("sales").list("metadata-log")), 1) }),
	}}
}

func TestLifecycleOnLocalFiles(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	var last string
	Run(t, lifecycle(lake, t, func(name string) document {
		last = pointer(lake, name)
		return stored(lake, name)
	})...)
	Equal(t, "the table is there", lake.HasTable("sales"), false)
	_, err := os.Stat(localPath(last))
	lake.Must(err)
}

func TestOnlyTheDeclaredPartOfTheMetadataIsDrift(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	const address = "metastore_iceberg_table.orders"
	config := func(columns string) string {
		return lake.Config(table("orders", columns, `properties = { tier = "gold" }`, force))
	}
	Run(t, resource.TestStep{
		Config: config("id bigint -- Key; note string"),
	}, resource.TestStep{
		PreConfig: func() {
			commitOutside(lake, "orders", func(d document) {
				addSnapshot(d)
				d.properties()["tier"], d.properties()["theirs"], d["newer-member"] = "bronze", "kept", "kept"
				fields := d.list("schemas")[0].list("fields")
				fields[0]["doc"], fields[1]["doc"] = "Drifted", "Theirs"
			})
			lake.AlterTable("orders", func(t *meta.Table) { t.Properties["tier"], t.Properties["numRows"] = "gold", "3" })
		},
		Config: config("id bigint -- Key; note string"),
		ConfigPlanChecks: BeforeApply(Updates(address+".properties.tier", address+".columns"),
			Meanwhile(func() { commitOutside(lake, "orders", addSnapshot) })),
		Check: Then(func() {
			d := stored(lake, "orders")
			Equal(t, "snapshots", len(d.list("snapshots")), 2)
			Equal(t, "properties", d.properties(), map[string]any{"tier": "gold", "theirs": "kept", codec: "zstd"})
			Equal(t, "comments", d.current("schemas", "schema-id", "current-schema-id", "doc"), "Key; Theirs")
			Equal(t, "what others wrote", []any{d["newer-member"], lake.Table("orders").Properties["numRows"]}, []any{"kept", "3"})
		}),
	}, resource.TestStep{
		Config: config("id bigint -- Key; note string; qty int"),
		ConfigPlanChecks: BeforeApply(Meanwhile(func() {
			commitOutside(lake, "orders", func(d document) { d.properties()["tier"] = "tin" })
		})),
		ExpectError: Says("plan is stale", `properties["tier"]`, "Nothing was written"),
	})
}

func TestExamplesImportAndRead(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	example := lake.Examples("resources/metastore_iceberg_table/resource.tf")
	forced := strings.Replace(example, "{\n", "{\n"+force+"\n", 1)
	has := func(attribute, value string) resource.TestCheckFunc {
		return resource.TestCheckResourceAttr("data.metastore_iceberg_table.events", attribute, value)
	}
	Run(t, resource.TestStep{
		Config: lake.Config(example),
	}, resource.TestStep{
		Config: lake.Config(example), ResourceName: "metastore_iceberg_table.events", ImportState: true, ImportStateKind: resource.ImportBlockWithID,
	}, resource.TestStep{
		PreConfig: func() { commitOutside(lake, "events", addSnapshot) },
		Config:    lake.Config(forced, lake.Examples("data-sources/metastore_iceberg_table/data-source.tf")),
		Check: resource.ComposeAggregateTestCheckFunc(
			has("columns.1.type", "timestamp with local time zone"), has("columns.1.required", "true"), has("partition_by.1", "bucket(16, id)"),
			has("columns.3.type", "struct<os:string comment 'In lower case',width:int>"), has("sort_by.1", "at desc"),
			has("format_version", "2"), has("current_snapshot_id", "1"), has("snapshot_count", "1"),
		),
	})
}

func TestDeleteDataNeedsAServerThatDeletes(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	steps := []resource.TestStep{
		{Config: lake.Config(table("orders", "id int", force, "delete_data = true")), ExpectError: Says("Only Hive 4", "gc.enabled")},
		{Config: lake.Config(table("orders", "id int", force, "delete_data = true", `properties = { "gc.enabled" = "true" }`))},
	}
	if !testenv.IsHive4(lake.Server.Line) {
		steps[1].ExpectError = Says("never deletes an external table's files")
		Run(t, steps...)
		return
	}
	var file string
	steps[1].Check = Then(func() { file = pointer(lake, "orders") })
	Run(t, steps...)
	if _, err := os.Stat(localPath(file)); !os.IsNotExist(err) {
		t.Errorf("%s is still there: %v", file, err)
	}
}

func TestImportAdoptsWithoutAChangeAndRefusesOtherTables(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	lake.CreateTable(lake.Orders())
	theirs := spec(lake, "theirs", "id bigint! -- Key; at date")
	theirs.PartitionBy, theirs.Properties = []string{"month(at)"}, map[string]string{"tier": "gold"}
	_, err := open(t, lake, catalog.Config{}).Create(t.Context(), theirs)
	lake.Must(err)
	Run(t, resource.TestStep{
		Config: lake.Config(importing("orders"), table("orders", "id bigint")), ExpectError: Says("not an Iceberg table. Use metastore_table"),
	}, resource.TestStep{
		Config: lake.Config(importing("theirs"), table("theirs", "id bigint!; at date")), ConfigPlanChecks: BeforeApply(NoChanges()),
	}, resource.TestStep{
		Config: lake.Config(table("theirs", "key bigint!; day date", `renamed_columns = { id = "key", at = "day" }`, force)),
		Check: Then(func() {
			d := stored(lake, "theirs")
			Equal(t, "columns", d.current("schemas", "schema-id", "current-schema-id", "id", "name", "doc"), "1 key Key; 2 day <nil>")
			Equal(t, "partitioning", d.partitioning(), "1000 month 2")
			Equal(t, "properties", d.properties(), map[string]any{"tier": "gold", codec: "zstd"})
		}),
	})
}
