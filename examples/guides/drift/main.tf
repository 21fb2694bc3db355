terraform {
  required_providers {
    metastore = { source = "terraform.local/local/metastore" }
  }
}

variable "read_only" {
  type    = bool
  default = false
}

variable "audit" {
  description = "Fail the plan if the database has tables or views that are not declared here."
  type        = bool
  default     = false
}

provider "metastore" {
  read_only = var.read_only
}

resource "metastore_database" "shop" {
  name = "shop"
}

resource "metastore_table" "orders" {
  database   = metastore_database.shop.name
  name       = "orders"
  columns    = [{ name = "id", type = "bigint" }]
  properties = { tier = "gold" }
}

data "metastore_inventory" "shop" {
  count     = var.audit ? 1 : 0
  databases = [metastore_database.shop.name]
  managed   = [metastore_table.orders.id, "${metastore_database.shop.name}.tmp_*"]

  lifecycle {
    postcondition {
      condition     = length(self.unmanaged) == 0
      error_message = "Not in git: ${join(", ", self.unmanaged)}"
    }
  }
}
