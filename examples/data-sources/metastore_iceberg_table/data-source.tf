data "metastore_iceberg_table" "events" {
  database = "shop"
  name     = "events"
}

output "events_metadata" {
  value = data.metastore_iceberg_table.events.metadata_location
}
