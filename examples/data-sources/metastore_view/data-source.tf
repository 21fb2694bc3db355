data "metastore_view" "large_orders" {
  database = "shop"
  name     = "large_orders"
}

output "large_orders_sql" {
  value = data.metastore_view.large_orders.sql
}
