data "metastore_sentry_role" "loader" {
  name = "loader"
}
