package glue_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/gluetest"
)

// everything has one resource of each kind that Glue supports. The replacements edit its text.
func everything(icebergFolder string, replacements ...string) string {
	return strings.NewReplacer(replacements...).Replace(`
resource "metastore_database" "shop" {
  name    = "$db"
  comment = "First"
}
resource "metastore_table" "orders" {
  database       = metastore_database.shop.name
  name           = "orders"
  columns        = [{ name = "id", type = "bigint", comment = "First" }, /*column*/]
  partition_keys = [{ name = "dt", type = "string" }]
}
resource "metastore_partitions" "orders" {
  database   = metastore_table.orders.database
  table      = metastore_table.orders.name
  partitions = { "dt=1" = null, "dt=2" = "s3://cold/2" }
}
resource "metastore_view" "ids" {
  database = metastore_database.shop.name
  name     = "ids"
  dialect  = "trino"
  sql      = "SELECT 'First' AS id"
  columns  = [{ name = "id", type = "string" }]
}
resource "metastore_function" "clean" {
  database   = metastore_database.shop.name
  name       = "clean"
  class_name = "com.example.First"
}
resource "metastore_table_set" "logs" {
  database = metastore_database.shop.name
  tables = {
    clicks = "CREATE EXTERNAL TABLE clicks (url string COMMENT 'First') STORED AS ORC"
    visits = "CREATE TABLE visits (id bigint) USING parquet"
    frozen = "CREATE TABLE frozen (id bigint COMMENT 'First') USING iceberg LOCATION '` + icebergFolder + `-set'"
  }
  force_destroy = ["frozen"]
}
resource "metastore_iceberg_table" "events" {
  database      = metastore_database.shop.name
  name          = "events"
  location      = "` + icebergFolder + `"
  columns       = [{ name = "id", type = "bigint", comment = "Two\nlines" }, /*column*/]
  force_destroy = true
}
data "metastore_glue_policy_document" "own" {
  access    = "write"
  databases = [metastore_database.shop.name]
}`)
}

func TestEveryKindOfObjectOnGlue(t *testing.T) {
	t.Parallel()
	a, folder := newAccount(t), "file:"+t.TempDir()+"/iceberg"
	second := []string{"First", "Second", "/*column*/", `{ name = "qty", type = "int" }`}
	var policy struct{ Statement []struct{ Action []string } }
	Run(t, resource.TestStep{
		Config: a.config(everything(folder)),
		Check: resource.ComposeTestCheckFunc(
			resource.TestCheckResourceAttrWith("data.metastore_glue_policy_document.own", "json", func(text string) error {
				return json.Unmarshal([]byte(text), &policy)
			}),
			Then(func() {
				a.has("the default location", a.table("orders").At("StorageDescriptor", "Location"), "s3://lake/warehouse/"+a.db+".db/orders")
				a.has("Spark's provider", a.table("visits").At("Parameters", "spark.sql.sources.provider"), "parquet")
				a.has("the table type", a.table("events").At("Parameters", "table_type"), "ICEBERG")
			})),
	}, resource.TestStep{
		Config: a.config(everything(folder, second...)),
		Check: Then(func() {
			partition := gluetest.Moto(t, "GetPartition", `{"DatabaseName": %q, "TableName": "orders", "PartitionValues": ["2"]}`, a.db)
			a.has("the partition's new column", partition.At("Partition", "StorageDescriptor", "Columns", 1, "Name"), "qty")
			a.has("the set's comment", a.table("clicks").At("StorageDescriptor", "Columns", 0, "Comment"), "Second")
			a.has("the set's Iceberg comment", a.table("frozen").At("StorageDescriptor", "Columns", 0, "Comment"), "Second")
			a.has("the view's version", a.table("ids")["VersionId"], "2")
			a.has("the database's comment", gluetest.Moto(t, "GetDatabase", `{"Name": %q}`, a.db).At("Database", "Description"), "Second")
			metadata, err := os.ReadFile(strings.TrimPrefix(a.table("events").At("Parameters", "metadata_location").(string), "file:"))
			a.has("reading the Iceberg metadata", err, nil)
			says(t, string(metadata), `"qty"`, `Two\nlines`)
		}),
	}, resource.TestStep{
		PreConfig: func() {
			gluetest.Moto(t, "CreateTable", `{"DatabaseName": %q, "TableInput": {"Name": "theirs"}}`, a.db)
		},
		Config:      a.config(),
		ExpectError: Says("database is not empty: it holds theirs", "force_destroy"),
	}, resource.TestStep{
		PreConfig: func() {
			a.has("their table", a.table("theirs")["Name"], "theirs")
			gluetest.Moto(t, "DeleteTable", `{"DatabaseName": %q, "Name": "theirs"}`, a.db)
		},
		Config: a.config(),
	})
	for _, call := range a.Calls("") {
		if len(policy.Statement) == 0 || !slices.Contains(policy.Statement[0].Action, "glue:"+call.Operation) {
			t.Fatalf("the write policy does not allow %s, which the provider called", call.Operation)
		}
	}
}
