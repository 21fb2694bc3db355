terraform import metastore_database.shop shop
