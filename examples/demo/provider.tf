terraform {
  required_providers {
    metastore = { source = "terraform.local/local/metastore" }
  }
}

# The metastore's address comes from HIVE_METASTORE_URIS.
provider "metastore" {}
