data "metastore_federations" "all" {}
