terraform import metastore_cache_directive.orders shop.orders
terraform import metastore_cache_directive.rates hot:/reference/rates
