data "metastore_functions" "masks" {
  database = "shop"
  pattern  = "mask_*"
}
