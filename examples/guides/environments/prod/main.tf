terraform {
  required_providers {
    metastore = { source = "terraform.local/local/metastore" }
  }
}

provider "metastore" {
  uris = ["thrift://hms-prod:9083"]
}

module "shop" {
  source    = "../modules/shop"
  database  = "shop"
  warehouse = "s3a://lake-prod"
}
