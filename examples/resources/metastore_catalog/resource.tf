resource "metastore_catalog" "research" {
  name     = "research"
  location = "s3a://lake/research"
  comment  = "Experiments, apart from production"
}
