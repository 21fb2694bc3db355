data "metastore_table" "orders" {
  database = "shop"
  name     = "orders"
}

output "orders_properties" {
  value = data.metastore_table.orders.properties
}
