data "metastore_tables" "sales" {
  database = "shop"
  pattern  = "order*|customer*"
}
