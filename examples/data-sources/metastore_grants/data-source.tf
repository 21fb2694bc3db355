# Everyone's grants on one table
data "metastore_grants" "payroll" {
  database = "hr"
  table    = "payroll"
}

# One user's grants on all objects
data "metastore_grants" "ann" {
  principal      = "ann"
  principal_type = "user"
}
