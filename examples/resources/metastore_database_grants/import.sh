terraform import metastore_database_grants.analysts 'role/analyst/shop.orders*|dim_*'
