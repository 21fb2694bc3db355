package iceberg_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/model/iceberg"
	. "terraform-provider-metastore/internal/test/acctest"
)

func TestATableSetTakesBothDialects(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	set := func(sparkColumns, rest string) string {
		return lake.Config(`resource "metastore_table_set" "all" {
  database      = "$db"
  force_destroy = ["spark", "hive"]
  tables = {
    plain = "CREATE TABLE plain (id int)"
    hive  = "CREATE EXTERNAL TABLE hive (at timestamp) PARTITIONED BY (region string) STORED BY ICEBERG STORED AS ORC"
    spark = "CREATE TABLE spark (` + sparkColumns + `) USING iceberg PARTITIONED BY (days(at)) TBLPROPERTIES (tier = 'gold')` + rest + `"
  }
}`)
	}
	const evolved = "id bigint, at timestamp, memo string"
	Run(t, resource.TestStep{
		Config: set("id int NOT NULL, at timestamp, note string", ""),
		Check: Then(func() {
			spark, hive := stored(lake, "spark"), stored(lake, "hive")
			Equal(t, "Spark's table", []string{spark.columns(), spark.partitioning()}, []string{"1 id int; 2 at timestamptz; 3 note string", "1000 day 2"})
			Equal(t, "Hive's table", []string{hive.columns(), hive.partitioning()}, []string{"1 at timestamp; 2 region string", "1000 identity 2"})
			Equal(t, "its properties", hive.properties(), map[string]any{"engine.hive.enabled": "true", "write.format.default": "orc", codec: "zstd"})
			Equal(t, "its handler", lake.Table("hive").Properties["storage_handler"], iceberg.StorageHandler)
		}),
	}, resource.TestStep{
		Config: set(evolved, ""), ExpectError: Says("Dropping column note", "ALTER TABLE spark RENAME COLUMN note"),
	}, resource.TestStep{
		PreConfig: func() {
			commitOutside(lake, "hive", addSnapshot)
			commitOutside(lake, "spark", func(d document) { d.properties()["tier"] = "tin" })
		},
		Config:           set(evolved, "; ALTER TABLE spark RENAME COLUMN note TO memo; ALTER TABLE spark WRITE ORDERED BY memo"),
		ConfigPlanChecks: BeforeApply(Updates("metastore_table_set.all.tables.spark"), Meanwhile(func() { commitOutside(lake, "spark", addSnapshot) })),
		Check: Then(func() {
			d := stored(lake, "spark")
			Equal(t, "the table", []any{d.columns(), d.order(), d.properties()["tier"], len(d.list("snapshots"))},
				[]any{"1 id long; 2 at timestamptz; 3 memo string", "3 asc nulls-first", "gold", 1})
		}),
	})
	Equal(t, "the table is there", lake.HasTable("spark"), false)
}
