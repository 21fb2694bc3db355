CREATE EXTERNAL TABLE clicks (
  visitor bigint,
  url     string COMMENT 'Without the query'
)
PARTITIONED BY (dt string)
STORED AS PARQUET
TBLPROPERTIES ('tier' = 'gold');
