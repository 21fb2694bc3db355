data "metastore_views" "all" {
  database = "shop"
}
