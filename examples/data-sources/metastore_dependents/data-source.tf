data "metastore_dependents" "total" {
  database = "shop"
  name     = "orders"
  column   = "total"
}

output "views_that_need_total" {
  value = data.metastore_dependents.total.views[*].id
}
