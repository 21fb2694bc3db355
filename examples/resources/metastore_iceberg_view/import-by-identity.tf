import {
  to       = metastore_iceberg_view.daily_events
  identity = { database = "shop", name = "daily_events" }
}
