list "metastore_view" "shop" {
  provider = metastore
  limit    = 1000

  config {
    databases = ["shop"]
  }
}
