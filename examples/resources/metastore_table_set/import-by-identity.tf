import {
  to       = metastore_table_set.logs
  identity = { database = "shop" }
}
