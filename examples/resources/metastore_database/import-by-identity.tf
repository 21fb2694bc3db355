import {
  to       = metastore_database.shop
  identity = { name = "shop" }
}
