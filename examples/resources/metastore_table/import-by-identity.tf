import {
  to       = metastore_table.orders
  identity = { database = "shop", name = "orders" }
}
