# principal_type/principal/database.table, or /database alone
terraform import metastore_grant.analysts role/analyst/shop.orders

# A grant on columns
terraform import metastore_grant.support "user/bob/shop.orders(id,total)"
