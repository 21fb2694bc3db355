resource "metastore_cache_pool" "hot" {
  name    = "hot"
  owner   = "impala"
  mode    = "755"
  limit   = 4 * 1024 * 1024 * 1024
  max_ttl = "7d"
}
