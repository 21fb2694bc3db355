provider "metastore" {
  hive_site = "/etc/hive/conf/hive-site.xml"
}
