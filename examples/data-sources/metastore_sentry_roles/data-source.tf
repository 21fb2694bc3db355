data "metastore_sentry_roles" "all" {}
