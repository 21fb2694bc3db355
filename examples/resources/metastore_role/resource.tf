resource "metastore_role" "analyst" {
  name = "analyst"
}
