provider "metastore" {
  uris = ["thrift://hms-1.example.com:9083"]

  # The password is in METASTORE_KERBEROS_PASSWORD.
  kerberos {
    service_principal = "hive/metastore.example.com@EXAMPLE.COM"
    principal         = "terraform@EXAMPLE.COM"
  }

  tls {
    ca_file = "/etc/pki/lake/ca.pem"
  }
}
