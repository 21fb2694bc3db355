provider "metastore" {
  uris = ["thrift://hms-1.example.com:9083"]
  user = "terraform"

  auth {
    password = var.metastore_password
  }

  tls {
    ca_file = "/etc/pki/lake/ca.pem"
  }
}

variable "metastore_password" {
  type      = string
  sensitive = true
  ephemeral = true
}
