data "metastore_federation" "west" {
  name = "west"
}
