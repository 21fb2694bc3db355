//go:build spark

package adopt_test

// sample is a table as Spark makes it, with rows.
type sample struct {
	name, definition, rows string
	// misprinted has, for "plain" or "serde", the cause for which what SHOW CREATE TABLE prints is refused.
	misprinted map[string]string
}

const (
	idName    = "(id INT, name STRING) "
	oneRow    = "VALUES (1, 'x'), (2, NULL)"
	serdeOf   = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2."
	delimited = "ROW FORMAT DELIMITED FIELDS TERMINATED BY "
)

var (
	printedAsText = map[string]string{"plain": "AS SERDE"}

	samples = []sample{
		{name: "ntz", definition: "(at TIMESTAMP_NTZ, zoned TIMESTAMP) USING parquet LOCATION '$dir/ntz'",
			rows: "VALUES (TIMESTAMP_NTZ'2026-01-01 10:00:00', TIMESTAMP'2026-01-01 10:00:00Z')"},
		{name: "ntz_nested", definition: "(a ARRAY<STRUCT<At: TIMESTAMP_NTZ>>) USING orc",
			rows: "VALUES (array(struct(TIMESTAMP_NTZ'2026-01-01 10:00:00')))"},
		{name: "detailed", definition: "(orderId BIGINT, s STRING DEFAULT 'new', a STRUCT<zip: STRING COMMENT 'x'>) USING parquet",
			rows: "(orderId) VALUES (1)"},
		{name: "defaults", definition: "(id INT, n INT DEFAULT 1 + 2 COMMENT 'Sum', d DECIMAL(4,2) DEFAULT 1.50, Day STRING DEFAULT 'a,b') " +
			"USING orc PARTITIONED BY (Day)", rows: "(id) VALUES (1)"},
		{name: "variants", definition: "(id INT, v VARIANT) USING parquet LOCATION '$dir/variants'", rows: `SELECT 1, parse_json('{"a":[1,2]}')`},
		{name: "intervals", definition: "(a INTERVAL YEAR TO MONTH, b INTERVAL DAY, c STRUCT<d: INTERVAL HOUR TO SECOND>) USING parquet",
			rows: "VALUES (INTERVAL '1-2' YEAR TO MONTH, INTERVAL '3' DAY, struct(INTERVAL '1:2:3' HOUR TO SECOND))"},
		{name: "collated", definition: "(a STRING COLLATE UTF8_LCASE, b ARRAY<STRING COLLATE UNICODE_CI>, c STRUCT<d: STRING COLLATE sr_Cyrl_SRB_AI>) " +
			"USING parquet", rows: "VALUES ('A', array('b'), struct('c'))"},
		{name: "collated_table", definition: idName + "USING parquet DEFAULT COLLATION UTF8_LCASE", rows: oneRow},
		{name: "sized", definition: "(V VARCHAR(9), c CHAR(3), s STRUCT<Code: CHAR(2) COMMENT 'k'>, l ARRAY<VARCHAR(2)>) USING orc",
			rows: "VALUES ('a', 'b', struct('c'), array('d'))"},
		{name: "odd_names", definition: "(`a b` INT, `注文` STRING, s STRUCT<`x:y`: INT, `z z`: INT>) USING parquet", rows: "VALUES (1, 'x', struct(2, 3))"},
		{name: "scalars", definition: "(a TINYINT, b SMALLINT, c FLOAT, d DOUBLE, e DECIMAL(38,10), f BOOLEAN, g BINARY, h DATE) USING parquet",
			rows: "VALUES (1, 2, 3, 4, 5, true, X'41', DATE'2026-01-01')"},
		{name: "maps", definition: "(m MAP<STRING, ARRAY<STRUCT<Zip: INT COMMENT 'It\\'s', tags: MAP<INT, DATE>>>>) USING parquet",
			rows: "VALUES (map('a', array(struct(1, map(1, DATE'2026-01-01')))))"},
		{name: "commented", definition: "(id INT COMMENT 'It\\'s \"the\" key', name STRING) USING parquet COMMENT 'Costs ${x}\\nand %{y}' " +
			"TBLPROPERTIES (tier = 'gold', 'a.b' = '')", rows: oneRow},
		{name: "backslash", definition: idName + `USING parquet COMMENT 'In C:\\temp'`, rows: oneRow,
			misprinted: map[string]string{"plain": "without doubling"}},
		{name: "secrets", definition: idName + "USING csv OPTIONS (password 'p') TBLPROPERTIES ('api.token' = 't')", rows: oneRow},
		{name: "sheets", definition: idName + "USING csv OPTIONS (header 'true', sep ';')", rows: oneRow},
		{name: "sheets_by_day", definition: "(Id INT, Day DATE) USING CSV OPTIONS (nullValue '-') PARTITIONED BY (Day) LOCATION '$dir/by_day'",
			rows: "VALUES (1, DATE'2026-01-01'), (NULL, DATE'2026-01-02')"},
		{name: "events", definition: "(Id BIGINT, at TIMESTAMP) USING json OPTIONS (timestampFormat 'yyyy/MM/dd HH') LOCATION '$dir/events'",
			rows: "VALUES (1, TIMESTAMP'2026-01-01 10:00:00Z')"},
		{name: "lines", definition: "(value STRING) USING text OPTIONS (lineSep '|')", rows: "VALUES ('a'), ('b')"},
		{name: "markup", definition: idName + "USING xml OPTIONS (rowTag 'r')", rows: oneRow},
		{name: "compressed", definition: idName + "USING PARQUET OPTIONS (compression 'gzip')", rows: oneRow},
		{name: "by_option", definition: idName + "USING orc OPTIONS (path '$dir/by_option')", rows: oneRow},
		{name: "bucketed", definition: "(Id INT, Name STRING) USING parquet CLUSTERED BY (Id) SORTED BY (Name) INTO 2 BUCKETS", rows: oneRow},
		{name: "two_keys", definition: "(id INT, Y INT COMMENT 'Year', m VARCHAR(2)) USING orc PARTITIONED BY (Y, m)", rows: "VALUES (1, 2026, '01')"},
		{name: "no_format", definition: idName, rows: oneRow},
		{name: "wide", definition: "(" + wideColumns() + ") USING parquet", rows: "(column_7) VALUES ('x')"},
		{name: "copied", definition: "USING parquet AS SELECT 1 AS `One`, '注文' AS label"},

		{name: "hive_parquet", definition: idName + "STORED AS PARQUET", rows: oneRow},
		{name: "hive_cased", definition: "(orderId INT, a STRUCT<Zip: STRING COMMENT 'x'>) PARTITIONED BY (Day STRING COMMENT 'Day') STORED AS PARQUET",
			rows: "VALUES (1, struct('z'), 'mon')"},
		{name: "hive_default", definition: "(id INT, s STRING DEFAULT 'new') STORED AS ORC LOCATION '$dir/hive_default'", rows: "VALUES (1, 'x')"},
		// Spark cannot read back the rows that it writes to such a table.
		{name: "hive_collated", definition: "(id INT, s STRING COLLATE UTF8_LCASE) STORED AS ORC"},
		{name: "hive_required", definition: "(id INT NOT NULL, name STRING) STORED AS ORC", rows: oneRow},
		{name: "hive_avro", definition: idName + "STORED AS AVRO", rows: oneRow},
		{name: "hive_piped", definition: idName + delimited + "'|' STORED AS TEXTFILE", rows: oneRow, misprinted: printedAsText},
		{name: "hive_lists", definition: "(Id INT, tags MAP<STRING, INT>) " + delimited + `'\t' COLLECTION ITEMS TERMINATED BY ',' MAP KEYS TERMINATED BY ':'`,
			rows: "VALUES (1, map('a', 1, 'b', 2))", misprinted: printedAsText},
		{name: "hive_escaped", definition: idName + delimited + `',' ESCAPED BY '\\'`, rows: "VALUES (1, 'a,b')",
			misprinted: map[string]string{"plain": "AS SERDE", "serde": "without doubling"}},
		{name: "hive_line", definition: "(line STRING) STORED AS TEXTFILE", rows: "VALUES ('a')"},
		{name: "hive_csv", definition: "(a STRING, b STRING) " + serdeOf + "OpenCSVSerde' WITH SERDEPROPERTIES ('separatorChar' = ';')", rows: "VALUES ('a', 'b')"},
		{name: "hive_csv_typed", definition: idName + serdeOf + "OpenCSVSerde'", misprinted: map[string]string{"serde": "that the serde reports"}},
		{name: "hive_json", definition: idName + "ROW FORMAT SERDE 'org.apache.hive.hcatalog.data.JsonSerDe'", rows: oneRow},
		{name: "hive_sequence", definition: idName + "STORED AS SEQUENCEFILE", rows: oneRow},
		{name: "hive_rc", definition: "(Id INT, name STRING) STORED AS RCFILE", rows: oneRow},
		{name: "hive_bucketed", definition: idName + "CLUSTERED BY (id) SORTED BY (id) INTO 2 BUCKETS STORED AS ORC", rows: oneRow},
		{name: "hive_options", definition: idName + "USING hive OPTIONS (fileFormat 'textfile', fieldDelim ';')", rows: oneRow, misprinted: printedAsText},
	}

	// sampleViews has what follows CREATE VIEW and the name. Their names are bare, so each reads its own database.
	sampleViews = []sample{
		{name: "v_listed", definition: "(a) AS SELECT id + 1 AS y FROM hive_parquet"},
		{name: "v_renamed", definition: "(Total COMMENT 'Sum', n) COMMENT 'Sums' AS SELECT sum(id) s, count(*) AS Rows FROM sheets"},
		{name: "v_cased", definition: "TBLPROPERTIES (tier = 'gold') AS SELECT orderId, a\nFROM detailed"},
		{name: "v_ntz", definition: "AS SELECT * FROM ntz"},
		{name: "v_spark_types", definition: "AS SELECT v, a, INTERVAL '1' DAY AS d FROM variants, collated"},
		{name: "v_evolving", definition: "WITH SCHEMA EVOLUTION AS SELECT * FROM v_listed"},
		{name: "v_settings", definition: "AS SELECT CAST(zoned AS STRING) AS local FROM ntz"},
	}
)
