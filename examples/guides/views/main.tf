resource "metastore_table_set" "shop" {
  database = "shop"
  tables = {
    orders = "CREATE TABLE orders (id bigint, total decimal(12,2), placed date) STORED AS PARQUET"
  }
  views = {
    revenue   = <<-SQL
      CREATE VIEW revenue (day, amount COMMENT 'With tax')
      COMMENT 'One row a day'
      AS SELECT placed, sum(total) AS amount FROM orders GROUP BY placed
    SQL
    best_days = "CREATE VIEW best_days AS SELECT * FROM revenue WHERE amount > 1000"
  }
}
