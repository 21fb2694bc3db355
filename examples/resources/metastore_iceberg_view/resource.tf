resource "metastore_iceberg_view" "daily_events" {
  database = "shop"
  name     = "daily_events"
  comment  = "Events by day"

  columns = [
    { name = "day", type = "date" },
    { name = "events", type = "bigint", comment = "Of any kind" },
  ]
  sql = {
    spark = "SELECT to_date(at) AS day, count(*) AS events FROM events GROUP BY 1"
    trino = "SELECT date(at) AS day, count(*) AS events FROM events GROUP BY 1"
  }
}
