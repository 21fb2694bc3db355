data "metastore_partitions" "january" {
  database = "shop"
  table    = "orders"
  pattern  = "dt=2026-01-*"
}

output "january_folders" {
  value = data.metastore_partitions.january.partitions
}
