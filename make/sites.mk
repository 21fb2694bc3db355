# Suites against the servers that sites run beside the default ones. They are too slow for CI.
.PHONY: test-hive4 test-mariadb test-enforcement
test-hive4 test-mariadb test-enforcement: need-go need-micromamba

SERVER_SUITES := ./internal/test/acceptance/core ./internal/test/catalogtest ./internal/access/hmsgrant

test-hive4:
	METASTORE_TEST_LINE=4.1 $(TESTENV) run -- $(GO_TEST) -tags servers $(SERVER_SUITES)
	METASTORE_TEST_LINE=4.2 $(TESTENV) run -- $(GO_TEST) -tags servers $(SERVER_SUITES)

# MariaDB must be installed: conda-forge does not have it.
test-mariadb:
	METASTORE_TEST_DATABASE=mariadb $(TESTENV) run -- $(GO_TEST) -tags mariadb,servers ./internal/test/acceptance/mariadb $(SERVER_SUITES)
	$(MAKE) soak SOAK_DATABASE=mariadb

test-enforcement:
	METASTORE_TEST_LINE=4.0 $(GO_TEST) -tags enforcement ./internal/test/acceptance/enforcement
