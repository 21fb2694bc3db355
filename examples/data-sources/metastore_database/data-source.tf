data "metastore_database" "shop" {
  name = "shop"
}

output "shop_location" {
  value = data.metastore_database.shop.location
}
