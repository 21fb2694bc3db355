terraform import metastore_cache_pool.hot hot
