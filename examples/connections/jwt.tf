provider "metastore" {
  uris = ["https://hms-1.example.com:9083/metastore"]

  auth {
    token_file = "/var/run/secrets/metastore/token"
  }

  tls {
    ca_file = "/etc/pki/lake/ca.pem"
  }
}
