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

resource "metastore_ranger_service" "trino" {
  name = "lake_trino"
  type = "trino"
  config = {
    "username"             = "rangerlookup"
    "jdbc.driverClassName" = "io.trino.jdbc.TrinoDriver"
    "jdbc.url"             = "jdbc:trino://127.0.0.1:8443"
  }
  secret_config_wo         = { password = "not-kept" }
  secret_config_wo_version = 1
}

resource "metastore_ranger_policy" "trino_orders" {
  service = metastore_ranger_service.trino.name
  name    = "orders but cards"

  resource {
    levels   = { catalog = ["hive"], schema = ["shop"], table = ["orders"], column = ["card_number"] }
    excludes = ["column"]
  }

  allow {
    groups      = ["analysts"]
    permissions = ["select"]
  }
}

resource "metastore_cache_pool" "hot" {
  name    = "hot"
  owner   = "impala"
  mode    = "755"
  limit   = 4 * 1024 * 1024 * 1024
  max_ttl = "7d"
}

resource "metastore_cache_directive" "shop" {
  path = metastore_path_acl.shop.path
  pool = metastore_cache_pool.hot.name
}
