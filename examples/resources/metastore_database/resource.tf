resource "metastore_database" "shop" {
  name       = "shop"
  comment    = "Orders and customers"
  owner      = "sales"
  owner_type = "group"
  properties = { team = "sales" }
}
