terraform import metastore_table_set.logs shop
