resource "metastore_function" "mask_card" {
  database   = "shop"
  name       = "mask_card"
  class_name = "com.example.udf.MaskCard"
  resources  = [{ type = "jar", uri = "s3a://lake/udfs/masks-1.4.jar" }]
}
