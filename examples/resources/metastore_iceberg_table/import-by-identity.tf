import {
  to       = metastore_iceberg_table.events
  identity = { database = "shop", name = "events" }
}
