data "metastore_ranger_services" "lake" {
  pattern = "lake_*"
}
