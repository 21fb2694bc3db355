# Iceberg REST catalogs, with Spark and pyiceberg. Spark's Hive client cannot use Hive 4.
.PHONY: test-iceberg-rest
test-iceberg-rest: need-go need-micromamba
	METASTORE_TEST_LINE=3.1 $(GO_TEST) -tags rest ./internal/test/acceptance/rest
