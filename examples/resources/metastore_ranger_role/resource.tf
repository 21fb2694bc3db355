resource "metastore_ranger_role" "analyst" {
  name        = "analyst"
  description = "Reads the shop's tables"
  groups      = ["analysts"]
  admin_users = ["ann"]
}
