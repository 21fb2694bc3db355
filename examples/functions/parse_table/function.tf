locals {
  orders = provider::metastore::parse_table(file("${path.module}/orders.sql"), { db = "shop" })
}

output "columns_without_comment" {
  value = [for column in local.orders.columns : column.name if column.comment == null]
}
