# The id is database.table. No entries are imported: declare those that you want to manage.
terraform import metastore_partitions.orders shop.orders
