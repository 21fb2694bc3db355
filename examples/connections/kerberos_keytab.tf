provider "metastore" {
  uris = ["thrift://hms-1.example.com:9083", "thrift://hms-2.example.com:9083"]

  kerberos {
    service_principal = "hive/_HOST@EXAMPLE.COM"
    keytab            = "/etc/security/terraform.keytab"
    min_qop           = "auth-conf"
  }
}
