data "metastore_catalog" "hive" {
  name = "hive"
}
