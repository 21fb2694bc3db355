import {
  to       = metastore_view.large_orders
  identity = { database = "shop", name = "large_orders" }
}
