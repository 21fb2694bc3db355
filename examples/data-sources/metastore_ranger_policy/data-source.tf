data "metastore_ranger_policy" "everything" {
  service = "hive"
  name    = "all - database, table, column"
}

output "unrestricted_users" {
  value = flatten(data.metastore_ranger_policy.everything.allow[*].users)
}
