# These are the only grants on the table. The plan lists any others, and the apply revokes them.
resource "metastore_object_grants" "payroll" {
  database = "hr"
  table    = "payroll"

  grant {
    principal      = "auditor"
    principal_type = "role"
    privileges     = ["SELECT"]
  }

  grant {
    principal         = "payroll_job"
    principal_type    = "user"
    privileges        = ["ALL"]
    with_grant_option = true
  }
}
