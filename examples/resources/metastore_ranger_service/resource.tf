variable "lookup_password" {
  type      = string
  ephemeral = true
}

resource "metastore_ranger_service" "trino" {
  name = "lake_trino"
  type = "trino"
  config = {
    "username"             = "rangerlookup"
    "jdbc.driverClassName" = "io.trino.jdbc.TrinoDriver"
    "jdbc.url"             = "jdbc:trino://trino.example.com:8443"
  }
  secret_config_wo         = { password = var.lookup_password }
  secret_config_wo_version = 1
}

resource "metastore_ranger_policy" "trino_orders" {
  service = metastore_ranger_service.trino.name
  name    = "orders but cards"

  resource {
    levels = {
      catalog = ["hive"]
      schema  = ["shop"]
      table   = ["orders"]
      column  = ["card_number"]
    }
    excludes = ["column"]
  }

  allow {
    groups      = ["analysts"]
    permissions = ["select"]
  }
}
