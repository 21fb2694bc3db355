data "metastore_function" "mask_card" {
  database = "shop"
  name     = "mask_card"
}

output "mask_card_class_name" {
  value = data.metastore_function.mask_card.class_name
}
