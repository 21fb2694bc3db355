package core_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
)

const firstLake = `
resource "metastore_database" "shop" {
  name       = "$db"
  comment    = "Orders and customers"
  properties = { team = "sales", old = "x" }
}
resource "metastore_table" "orders" {
  database         = metastore_database.shop.name
  name             = "Orders"
  comment          = "One row an order"
  columns          = [{ name = "ID", type = "BIGINT", comment = "Key" }, { name = "tags", type = "MAP<STRING, DECIMAL(9, 2)>" }]
  partition_keys   = [{ name = "dt", type = "string", comment = "Day" }]
  properties       = { tier = "gold", old = "x" }
  serde_properties = { mine = "1" }
}
resource "metastore_view" "recent" {
  database   = metastore_database.shop.name
  name       = "recent"
  comment    = "Lately"
  sql        = "SELECT id FROM $db.orders;\n"
  columns    = [{ name = "id", type = "bigint" }]
  properties = { old = "x" }
}
resource "metastore_function" "mask" {
  database   = metastore_database.shop.name
  name       = "mask"
  class_name = "com.example.Mask"
  resources  = [{ type = "JAR", uri = "s3a://lake/mask-1.jar" }]
}`

const secondLake = `
resource "metastore_database" "shop" {
  name       = "$db"
  comment    = "Orders and customers"
  owner      = "ops"
  owner_type = "ROLE"
  properties = { team = "data" }
}
resource "metastore_table" "orders" {
  database       = metastore_database.shop.name
  name           = "orders"
  owner          = "ops"
  columns        = [{ name = "id", type = "bigint" }, { name = "tags", type = "map<string,decimal(9,2)>" }, { name = "qty", type = "Integer", comment = "Items" }]
  partition_keys = [{ name = "dt", type = "string" }]
  properties     = { tier = "silver" }
}
resource "metastore_view" "recent" {
  database = metastore_database.shop.name
  name     = "latest"
  sql      = "SELECT qty FROM $db.orders"
  columns  = [{ name = "qty", type = "int" }]
}
resource "metastore_function" "mask" {
  database   = metastore_database.shop.name
  name       = "mask"
  class_name = "com.example.Mask2"
  resources  = [{ type = "jar", uri = "s3a://lake/mask-2.jar" }, { type = "file", uri = "s3a://lake/words.txt" }]
}`

func TestEveryKindIsCreatedUpdatedAndDestroyed(t *testing.T) {
	t.Parallel()
	lake := New(t)
	function := func(name string) *meta.Function {
		f, err := lake.Outside.Function(t.Context(), lake.Name(name))
		lake.Must(err)
		return f
	}
	var survives func() bool
	var created int64
	Run(t, resource.TestStep{
		Config: lake.Config(firstLake),
		Check: Then(func() {
			Equal(t, "database comment", lake.Database().Comment, "Orders and customers")
			table := lake.Table("orders")
			Equal(t, "type", table.Type, meta.ExternalTable)
			Equal(t, "format", table.Storage.Format(), "parquet")
			Equal(t, "owner", table.Owner, User)
			Equal(t, "columns", table.Columns, []meta.Column{{Name: "id", Type: "bigint", Comment: "Key"}, {Name: "tags", Type: "map<string,decimal(9,2)>"}})
			Equal(t, "view", lake.Table("recent").ViewExpandedText, lake.Expand("SELECT id FROM $db.orders"))
			Equal(t, "resources", function("mask").Resources, []meta.FunctionResource{{Type: "jar", URI: "s3a://lake/mask-1.jar"}})
			survives, created = lake.PutFile("orders"), table.CreateTime
		}),
	}, resource.TestStep{
		Config: lake.Config(secondLake),
		Check: Then(func() {
			database := lake.Database()
			Equal(t, "database", []string{database.Owner, database.OwnerType}, []string{"ops", "role"})
			Equal(t, "database properties", database.Properties, map[string]string{"team": "data"})
			table := lake.Table("orders")
			Equal(t, "creation time", table.CreateTime, created)
			Equal(t, "table", []string{table.Comment, table.Owner, table.Columns[0].Comment, table.PartitionKeys[0].Comment}, []string{"", "ops", "", ""})
			Equal(t, "new column", table.Columns[2], meta.Column{Name: "qty", Type: "int", Comment: "Items"})
			Equal(t, "properties", meta.IgnorePatterns{}.Adoptable(table.Properties), map[string]string{"tier": "silver"})
			Equal(t, "serde properties", table.SerdeProperties, map[string]string{"serialization.format": "1"})
			view := lake.Table("latest")
			Equal(t, "view", []string{view.Comment, view.Properties["old"], view.Columns[0].Name}, []string{"", "", "qty"})
			Equal(t, "old view exists", lake.HasTable("recent"), false)
			Equal(t, "resources", len(function("mask").Resources), 2)
		}),
	}, resource.TestStep{
		Config: lake.Config(strings.NewReplacer(`"mask"`+"\n", `"hide"`+"\n", "Mask2", "Mask3").Replace(secondLake)),
		Check:  Then(func() { Equal(t, "class", function("hide").ClassName, "com.example.Mask3") }),
	})
	found, err := driver.Exists(lake.Outside.Database(t.Context(), lake.DB))
	lake.Must(err)
	Equal(t, "database exists", found, false)
	Equal(t, "file survives", survives(), true)
	Equal(t, "locks", len(lake.Locks()), 0)
}
