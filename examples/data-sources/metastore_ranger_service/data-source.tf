data "metastore_ranger_service" "trino" {
  name = "lake_trino"
}
