-- Written every hour by the web servers' loader.
CREATE EXTERNAL TABLE visits (
  customer_id BIGINT,  -- null until the visitor logs in
  page        STRING   -- without its query string
)
PARTITIONED BY (dt STRING)
STORED AS PARQUET;
