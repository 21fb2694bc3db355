resource "metastore_grant" "analysts" {
  principal      = "analyst"
  principal_type = "role"
  database       = "shop"
  table          = "orders"
  privileges     = ["SELECT"]
}
