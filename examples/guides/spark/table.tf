resource "metastore_table" "visits" {
  database = "shop"
  name     = "visits"
  using    = "csv"
  options  = { header = "true", sep = ";" }

  columns = [
    { name = "visitId", type = "bigint" },
    { name = "localTime", type = "timestamp_ntz" },
    { name = "city", type = "string collate unicode_ci" },
    { name = "channel", type = "string", default = "'web'" },
  ]
}
