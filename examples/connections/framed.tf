provider "metastore" {
  uris    = ["thrift://hms-1.example.com:9083"]
  framed  = true
  compact = true
}
