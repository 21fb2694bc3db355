locals {
  marts = provider::metastore::definitions(file("${path.module}/marts.sql"))
}

resource "metastore_table_set" "marts" {
  database = "marts"
  tables   = local.marts.tables
  views    = local.marts.views
}
