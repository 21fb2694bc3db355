provider "metastore" {
  uris = ["thrift://hms-1.example.com:9083", "thrift://hms-2.example.com:9083"]
}
