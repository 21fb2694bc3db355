# service/policy
terraform import metastore_ranger_policy.orders "hive/shop orders"

# A policy in a security zone: service@zone/policy
terraform import metastore_ranger_policy.orders "hive@sales/shop orders"
