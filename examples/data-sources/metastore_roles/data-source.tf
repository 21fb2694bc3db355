data "metastore_roles" "teams" {
  pattern = "team_*"
}
