data "metastore_server" "this" {}

output "can_lock" {
  value = data.metastore_server.this.supports_locks
}
