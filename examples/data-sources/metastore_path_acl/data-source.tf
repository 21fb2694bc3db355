data "metastore_path_acl" "warehouse" {
  path = "/warehouse"
}
