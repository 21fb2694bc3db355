resource "metastore_database" "shop" {
  name    = "shop"
  comment = "Orders and customers"
}

resource "metastore_table" "customers" {
  database = metastore_database.shop.name
  name     = "customers"
  format   = "orc"
  columns = [
    { name = "id", type = "bigint" },
    { name = "address", type = "struct<city:string,zip:string>" },
  ]
}

resource "metastore_table" "orders" {
  database = metastore_database.shop.name
  name     = "orders"
  comment  = "One row for each order"
  format   = "parquet"
  columns = [
    { name = "id", type = "bigint" },
    { name = "customer_id", type = "bigint" },
    { name = "total", type = "decimal(12,2)", comment = "With tax" },
  ]
  partition_keys = [{ name = "dt", type = "string" }]
  properties     = { tier = "gold" }
}

resource "metastore_view" "daily_revenue" {
  database = metastore_database.shop.name
  name     = "daily_revenue"
  sql      = "SELECT dt, sum(total) AS revenue FROM ${metastore_table.orders.id} GROUP BY dt"
  columns = [
    { name = "dt", type = "string" },
    { name = "revenue", type = "decimal(22,2)" },
  ]
}

resource "metastore_function" "shout" {
  database   = metastore_database.shop.name
  name       = "shout"
  class_name = "org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper"
}

resource "metastore_table_set" "shop" {
  database = metastore_database.shop.name
  tables   = { for f in fileset("${path.module}/tables", "*.sql") : trimsuffix(f, ".sql") => file("${path.module}/tables/${f}") }
}
