data "metastore_iceberg_view" "daily_events" {
  database = "shop"
  name     = "daily_events"
}

output "dialects" {
  value = keys(data.metastore_iceberg_view.daily_events.sql)
}
