terraform {
  required_providers {
    metastore = { source = "terraform.local/local/metastore" }
  }
}

provider "metastore" {
  uris = ["thrift://hms-dev:9083"]
}

module "shop" {
  source     = "../modules/shop"
  database   = "shop_dev"
  warehouse  = "s3a://lake-dev"
  disposable = true
}
