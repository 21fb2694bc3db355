terraform {
  required_providers {
    metastore = { source = "terraform.local/local/metastore" }
  }
}

provider "metastore" {
  uris = ["thrift://hms-1:9083", "thrift://hms-2:9083"] # or HIVE_METASTORE_URIS, comma-separated
}
