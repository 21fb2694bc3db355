.PHONY: test-spark3

# Spark 3.5 is a download of 300 MB, beside the Spark 4 of the other suites.
test-spark3: need-go need-micromamba
	METASTORE_TEST_LINE=3.1 $(GO_TEST) -tags spark3 -run '^TestSpark3' ./internal/test/acceptance/guards
