list "metastore_database" "shop" {
  provider = metastore

  config {
    pattern = "shop*"
  }
}
