data "metastore_data_connector" "crm" {
  name = "crm"
}
