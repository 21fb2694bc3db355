package core_test

import (
	"testing"

	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const shop = `
resource "metastore_database" "shop" {
  name = "$db"
}`

// orders is the table of acctest.Lake.Orders, with more attributes.
func orders(more string) string {
	return `
resource "metastore_table" "orders" {
  database       = "$db"
  name           = "orders"
  columns        = [{ name = "id", type = "bigint" }, { name = "note", type = "string" }]
  partition_keys = [{ name = "dt", type = "string" }]
` + more + "\n}"
}

func importing(address, id string) string {
	return "import {\n  to = " + address + "\n  id = \"" + id + "\"\n}"
}
