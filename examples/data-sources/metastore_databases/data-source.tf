data "metastore_databases" "shops" {
  pattern = "shop*"
}
