terraform import metastore_table.orders shop.orders
