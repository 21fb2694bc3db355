data "metastore_ranger_roles" "all" {}
