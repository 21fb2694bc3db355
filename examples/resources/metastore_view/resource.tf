resource "metastore_view" "large_orders" {
  database = "shop"
  name     = "large_orders"
  dialect  = "hive"
  sql      = "SELECT id, total FROM shop.orders WHERE total > 1000"
  columns  = [{ name = "id", type = "bigint" }, { name = "total", type = "decimal(12,2)" }]
}
