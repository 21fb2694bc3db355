provider "metastore" {
  uris = ["thrift://hms-1.example.com:9083"]

  # After kinit. The service principal is hive/_HOST in the host's realm.
  kerberos {}
}
