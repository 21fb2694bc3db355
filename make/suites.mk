# The suites that are too slow for CI. docs/guides/testing.md says what each one runs against.
SUITES := test-access test-ranger-admin test-connections test-faults test-iceberg test-spark test-spark-export test-trino soak bench
.PHONY: $(SUITES) fuzz
$(SUITES): need-go need-micromamba

test-access:
	$(TESTENV) run -- $(GO_TEST) -tags access,servers ./internal/access/... ./internal/test/acceptance/access ./internal/test/acceptance/state

# RANGER_URL is a throwaway Ranger Admin on loopback. The tests delete its policies and roles.
test-ranger-admin:
	$(if $(RANGER_URL),,$(error Set RANGER_URL to a throwaway Ranger Admin whose user admin has the password ranger-test-password))
	METASTORE_TEST_RANGER_URL="$(RANGER_URL)" $(GO_TEST) -tags access,rangeradmin ./internal/access/ranger
	METASTORE_TEST_RANGER_URL="$(RANGER_URL)" $(GO_TEST) -tags access,rangeradmin ./internal/test/acceptance/access -run Ranger

test-connections:
	$(GO_TEST) -tags connections ./internal/test/acceptance/connections

test-faults:
	$(GO_TEST) -timeout 90m -tags faults ./internal/test/acceptance/faults

# Spark's Hive client cannot use Hive 4.
test-iceberg:
	METASTORE_TEST_LINE=3.1 $(GO_TEST) -tags iceberg ./internal/test/acceptance/iceberg
	METASTORE_TEST_LINE=4.0 $(GO_TEST) -tags iceberg -skip TestWithSpark ./internal/test/acceptance/iceberg

test-spark:
	METASTORE_TEST_LINE=3.1 $(GO_TEST) -tags spark -run '^TestSpark$$' ./internal/test/acceptance/engines

test-spark-export:
	METASTORE_TEST_LINE=3.1 $(GO_TEST) -tags spark -run Spark ./internal/test/acceptance/adopt

# Trino is a download of 700 MB.
test-trino:
	$(GO_TEST) -tags trino -run '^TestTrinoQueries' ./internal/test/acceptance/engines

SOAK_CHANGES ?= 2000
SOAK_SEED ?= 1
SOAK_DATABASE ?= postgres
soak:
	METASTORE_TEST_DATABASE=$(SOAK_DATABASE) $(TESTENV) run -- $(GO_TEST) -v -timeout 0 ./internal/test/acceptance/soak -changes $(SOAK_CHANGES) -seed $(SOAK_SEED)

ROW ?= .
TABLES ?= 1000
bench:
	$(GO_TEST) -tags bench ./internal/test/bench -run '^$$' -bench 'Targets/($(ROW))' -benchtime 1x -args -tables $(TABLES)

FUZZ_TIME ?= 5m
fuzz: need-go
	go test ./internal/syntax/hivetype -run '^$$' -fuzz FuzzParse -fuzztime $(FUZZ_TIME)
	go test ./internal/ddl -run '^$$' -fuzz 'FuzzParse$$' -fuzztime $(FUZZ_TIME)
	go test ./internal/ddl -run '^$$' -fuzz FuzzSplit -fuzztime $(FUZZ_TIME)
