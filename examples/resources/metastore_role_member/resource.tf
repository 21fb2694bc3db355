resource "metastore_role_member" "ann" {
  role              = "analyst"
  principal         = "ann"
  principal_type    = "user"
  with_admin_option = true
}
