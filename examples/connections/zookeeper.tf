provider "metastore" {
  uris = [
    "zookeeper://zk-1.example.com:2181/hive_metastore",
    "zookeeper://zk-2.example.com:2181/hive_metastore",
  ]
}
