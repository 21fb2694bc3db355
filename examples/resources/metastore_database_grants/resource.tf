resource "metastore_database_grants" "analysts" {
  principal      = "analyst"
  principal_type = "role"
  database       = "shop"
  pattern        = "orders*|dim_*"
  privileges     = ["SELECT"]
}
