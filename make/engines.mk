.PHONY: test-spark

# Real Spark writes and reads the tables, views and functions. Its Hive client cannot use Hive 4.
test-spark: need-go need-micromamba
	METASTORE_TEST_LINE=3.1 $(GO_TEST) -count=1 -tags spark -run '^TestSpark$$' ./internal/acceptance/engines
