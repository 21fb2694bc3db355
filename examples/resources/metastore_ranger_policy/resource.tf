resource "metastore_ranger_policy" "orders" {
  service = "hive"
  name    = "shop orders"

  resource {
    databases = ["shop"]
    tables    = ["orders", "orders_*"]
    columns   = ["*"]
  }

  allow {
    groups      = ["analysts"]
    permissions = ["select"]
  }

  allow {
    users       = ["etl"]
    permissions = ["select", "update"]
  }

  deny {
    groups      = ["contractors"]
    permissions = ["all"]
  }
}

# The first mask that matches a user wins, so exemptions come first.
resource "metastore_ranger_policy" "card_mask" {
  service = "hive"
  name    = "mask card numbers"

  resource {
    databases = ["shop"]
    tables    = ["orders"]
    columns   = ["card"]
  }

  mask {
    groups = ["fraud"]
    type   = "MASK_NONE"
  }

  mask {
    groups = ["public"]
    type   = "MASK_SHOW_LAST_4"
  }
}

resource "metastore_ranger_policy" "own_region" {
  service = "hive"
  name    = "orders by region"

  resource {
    databases = ["shop"]
    tables    = ["orders"]
  }

  row_filter {
    groups = ["emea"]
    filter = "region = 'EMEA'"
  }
}
