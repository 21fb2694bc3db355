resource "metastore_view" "large_orders" {
  database = metastore_table.orders.database
  name     = "large_orders"
  dialect  = "hive"
  sql      = "SELECT id, total FROM ${metastore_table.orders.id} WHERE total > 1000"
}
