provider "metastore" {
  glue {
    region    = "eu-west-1"
    warehouse = "s3://lake/warehouse"
  }
}

resource "metastore_database" "shop" {
  name = "shop"
}

resource "metastore_table" "orders" {
  database       = metastore_database.shop.name
  name           = "orders"
  columns        = [{ name = "id", type = "bigint" }]
  partition_keys = [{ name = "dt", type = "string" }]
}
