variable "crm_password" {
  type      = string
  ephemeral = true
}

resource "metastore_data_connector" "crm" {
  name       = "crm"
  type       = "postgres"
  url        = "jdbc:postgresql://crm.example.com:5432"
  properties = { "hive.sql.dbcp.username" = "hive" }

  secret_properties_wo         = { "hive.sql.dbcp.password" = var.crm_password }
  secret_properties_wo_version = 1
}

# Impala 4.4 and later keeps its data sources as connectors of this form, and sees a new one after INVALIDATE METADATA.
resource "metastore_data_connector" "tickets" {
  name       = "tickets"
  type       = "impalaDataSource"
  url        = "hdfs:///impala/tickets-source.jar"
  comment    = "Impala DataSource Object"
  properties = { className = "com.example.TicketsDataSource", apiVersion = "V1" }
}
