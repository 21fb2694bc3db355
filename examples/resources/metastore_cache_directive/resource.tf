resource "metastore_cache_directive" "orders" {
  database    = "shop"
  table       = "orders"
  pool        = metastore_cache_pool.hot.name
  replication = 2
}

resource "metastore_cache_directive" "rates" {
  path = "/reference/rates"
  pool = metastore_cache_pool.hot.name
}
