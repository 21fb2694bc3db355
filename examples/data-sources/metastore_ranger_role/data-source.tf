data "metastore_ranger_role" "analyst" {
  name = "analyst"
}
