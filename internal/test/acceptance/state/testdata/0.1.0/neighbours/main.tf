terraform {
  required_providers {
    metastore = { source = "terraform.local/local/metastore" }
  }
}

variable "store" {
  default = "thrift://127.0.0.1:9083"
}

resource "metastore_federation" "west" {
  name               = "west"
  uris               = [var.store]
  mapped_databases   = ["sales_.*"]
  writable_databases = ["sales_staging"]
}

resource "metastore_path_acl" "shop" {
  path        = "/shop"
  owner       = "hive"
  group       = "etl"
  mode        = "770"
  acl         = ["group:analysts:r-x"]
  default_acl = ["group:analysts:r-x"]
}

resource "metastore_ranger_role" "analyst" {
  name        = "analyst"
  description = "Reads the shop's tables"
  groups      = ["analysts"]
  admin_users = ["ann"]
}

resource "metastore_ranger_policy" "orders" {
  service = "hive"
  name    = "shop orders"

  resource {
    databases = ["shop"]
    tables    = ["orders", "orders_*"]
    columns   = ["*"]
  }

  allow {
    roles       = [metastore_ranger_role.analyst.name]
    users       = ["etl"]
    permissions = ["select"]
  }

  deny {
    groups      = ["contractors"]
    permissions = ["all"]
  }
}

resource "metastore_sentry_role" "loader" {
  name   = "loader"
  groups = ["etl"]

  privilege {
    database = "shop"
    actions  = ["select", "insert"]
  }
}
