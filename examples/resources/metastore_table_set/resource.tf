resource "metastore_table_set" "logs" {
  database = "shop"
  tables   = { for f in fileset("${path.module}/logs", "*.sql") : trimsuffix(f, ".sql") => file("${path.module}/logs/${f}") }

  # Any other table in the database is drift, but for the analysts' scratch tables.
  exclusive = true
  release   = ["tmp_*"]
}
