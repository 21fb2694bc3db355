data "metastore_locks" "orders" {
  database = "shop"
  table    = "orders"
}

output "orders_held_by" {
  value = [for l in data.metastore_locks.orders.locks : "${l.user} on ${l.host} (${l.type})" if l.acquired]
}
