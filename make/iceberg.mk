.PHONY: test-iceberg

# Iceberg tables with real Spark, Iceberg's Java client and SeaweedFS. Spark's Hive client cannot use Hive 4.
test-iceberg: need-go
	METASTORE_TEST_LINE=3.1 $(TESTENV) run -- $(GO_TEST) -tags iceberg ./internal/acceptance/iceberg
	METASTORE_TEST_LINE=4.0 $(TESTENV) run -- $(GO_TEST) -tags iceberg -skip TestWithSpark ./internal/acceptance/iceberg
