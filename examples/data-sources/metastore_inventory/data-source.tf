data "metastore_inventory" "shop" {
  databases = ["shop"]
  managed   = ["shop.orders", "shop.refunds", "shop.tmp_*"]
}

output "unmanaged" {
  value = { for id in data.metastore_inventory.shop.unmanaged : id => data.metastore_inventory.shop.objects[id] }
}

output "missing" {
  value = data.metastore_inventory.shop.missing
}
