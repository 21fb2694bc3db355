data "metastore_data_connectors" "crm" {
  pattern = "crm*"
}
