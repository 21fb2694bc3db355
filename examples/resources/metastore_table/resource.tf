resource "metastore_table" "orders" {
  database = "shop"
  name     = "orders"
  comment  = "One row for each order"
  format   = "parquet"

  columns = [
    { name = "id", type = "bigint" },
    { name = "total", type = "decimal(12,2)", comment = "With tax" },
    { name = "items", type = "array<struct<sku:string,qty:int>>" },
  ]
  partition_keys = [{ name = "dt", type = "string" }]
  constraints    = [{ type = "primary_key", columns = ["id"] }]
  properties     = { tier = "gold" }
}

resource "metastore_table" "customers" {
  database       = "shop"
  name           = "customers"
  format         = "orc"
  columns        = [{ name = "id", type = "bigint" }, { name = "joined", type = "date" }]
  bucket_count   = 16
  bucket_columns = ["id"]
  sort_columns   = [{ name = "joined", descending = true }]
}

# A serde that `format` has no name for. Its files are text.
resource "metastore_table" "access_log" {
  database         = "shop"
  name             = "access_log"
  columns          = [{ name = "host", type = "string" }, { name = "request", type = "string" }]
  serde            = "org.apache.hadoop.hive.serde2.RegexSerDe"
  serde_properties = { "input.regex" = "(\\S+) (.*)" }
}
