# copy and diff on a lake that Spark filled, and a move beside Iceberg's Java client.
.PHONY: test-move
test-move: need-go need-micromamba
	METASTORE_TEST_LINE=3.1 $(GO_TEST) -tags move -run 'Spark|Appender' ./internal/test/acceptance/move
