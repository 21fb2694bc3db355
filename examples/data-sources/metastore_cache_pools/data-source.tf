data "metastore_cache_pools" "all" {}
