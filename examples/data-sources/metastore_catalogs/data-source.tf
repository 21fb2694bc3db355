data "metastore_catalogs" "all" {}
