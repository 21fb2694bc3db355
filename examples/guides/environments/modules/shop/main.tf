terraform {
  required_providers {
    metastore = { source = "terraform.local/local/metastore" }
  }
}

variable "database" {
  type = string
}

variable "warehouse" {
  description = "The folder that holds the database's folder."
  type        = string
}

variable "disposable" {
  description = "Allow breaking changes, and dropping tables that have partitions."
  type        = bool
  default     = false
}

resource "metastore_database" "shop" {
  name     = var.database
  location = "${var.warehouse}/${var.database}"
}

resource "metastore_table" "orders" {
  database       = metastore_database.shop.name
  name           = "orders"
  columns        = [{ name = "id", type = "bigint" }, { name = "total", type = "decimal(12,2)" }]
  partition_keys = [{ name = "dt", type = "string" }]

  allow_breaking_changes = var.disposable
  force_destroy          = var.disposable
}

resource "metastore_view" "revenue" {
  database = metastore_database.shop.name
  name     = "revenue"
  sql      = "SELECT dt, sum(total) AS total FROM ${metastore_table.orders.id} GROUP BY dt"
  columns  = [{ name = "dt", type = "string" }, { name = "total", type = "decimal(22,2)" }]
}
