# database.table, or a database alone
terraform import metastore_object_grants.payroll hr.payroll
