data "metastore_role" "admin" {
  name = "admin"
}

output "admins" {
  value = data.metastore_role.admin.members[*].principal
}
