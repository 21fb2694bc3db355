resource "metastore_sentry_role" "loader" {
  name   = "loader"
  groups = ["etl"]

  privilege {
    database = "shop"
    actions  = ["select", "insert"]
  }

  privilege {
    database = "hr"
    table    = "staff"
    columns  = ["id", "name"]
    actions  = ["select"]
  }

  privilege {
    uri     = "hdfs://lake/landing"
    actions = ["all"]
  }
}
