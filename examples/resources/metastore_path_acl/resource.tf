resource "metastore_database" "shop" {
  name = "shop"
}

resource "metastore_path_acl" "shop" {
  path  = metastore_database.shop.location
  owner = "hive"
  group = "etl"
  mode  = "770"

  acl = ["group:analysts:r-x"]

  # What tables, partitions and files that are created later inherit.
  default_acl = ["group:analysts:r-x"]
}
