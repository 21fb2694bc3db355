provider "metastore" {
  uris = ["thrift://hms-1.example.com:9083"]

  tls {
    ca_file   = "/etc/pki/lake/ca.pem"
    cert_file = "/etc/pki/lake/cert.pem"
    key_file  = "/etc/pki/lake/key.pem"
  }
}
