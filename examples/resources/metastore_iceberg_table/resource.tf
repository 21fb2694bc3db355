resource "metastore_iceberg_table" "events" {
  database = "shop"
  name     = "events"
  comment  = "What visitors did"

  columns = [
    { name = "id", type = "bigint", required = true },
    { name = "at", type = "timestamptz", required = true, comment = "When it happened" },
    { name = "kind", type = "string" },
    { name = "device", type = "struct<os:string comment 'In lower case', width:int>" },
    { name = "tags", type = "map<string,string>" },
  ]
  partition_by = ["day(at)", "bucket(16, id)"]
  sort_by      = ["kind", "at desc"]
  properties   = { "write.parquet.compression-codec" = "zstd" }
}
