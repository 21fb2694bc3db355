data "metastore_ranger_policies" "shop" {
  service = "hive"
  pattern = "shop*"
}
