list "metastore_function" "shop" {
  provider = metastore
  limit    = 1000

  config {
    databases = ["shop"]
  }
}
