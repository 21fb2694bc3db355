resource "metastore_federation" "west" {
  name               = "west"
  uris               = ["thrift://hms-west.example.com:9083"]
  mapped_databases   = ["sales_.*"]
  writable_databases = ["sales_staging"]
}
