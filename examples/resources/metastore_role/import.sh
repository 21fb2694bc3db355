terraform import metastore_role.analyst analyst
