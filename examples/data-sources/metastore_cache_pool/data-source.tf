data "metastore_cache_pool" "hot" {
  name = "hot"
}
