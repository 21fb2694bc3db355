# One script with many tables, as it is run in Hive.
resource "metastore_table_set" "ods" {
  database  = "ods"
  tables    = provider::metastore::statements(file("${path.module}/ods.hql"))
  variables = { db = "ods", root = "s3a://lake/ods" }
}

# A folder of scripts, whatever their names.
resource "metastore_table_set" "marts" {
  database = "marts"
  tables = merge([
    for f in fileset(path.module, "marts/**/*.hql") : provider::metastore::statements(file("${path.module}/${f}"))
  ]...)
}
