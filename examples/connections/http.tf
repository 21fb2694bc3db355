provider "metastore" {
  uris = ["http://hms-1.example.com:9083/metastore"]
  user = "terraform"
}
