resource "metastore_partitions" "orders" {
  database = "shop"
  table    = "orders"

  partitions = {
    "dt=2025-12-31" = "s3a://archive/orders/2025-12-31"
    "dt=2026-01-01" = null # the default folder, under the table's
  }
}
