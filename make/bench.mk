.PHONY: bench fuzz test-spark-export

ROW ?= .
TABLES ?= 1000

# Prints the table of results in the performance guide. ROW is resources, set, events, apply or scale. It starts a
# metastore of its own, on the line that has both a notification log and a Spark client.
bench: need-go need-micromamba
	env -u METASTORE_TEST_SERVER_3_1 METASTORE_TEST_LINE=3.1 \
		$(GO_TEST) -tags bench ./internal/bench -run '^$$' -bench 'Targets/$(ROW)' -benchtime 1x -args -tables $(TABLES)

fuzz: need-go
	go test ./internal/ddl -run '^$$' -fuzz FuzzParse -fuzztime 60s -fuzzminimizetime 1x

# Exports and imports what real Spark made, and has Spark use what a table set made, under Terraform and OpenTofu.
test-spark-export: need-go need-micromamba
	METASTORE_TEST_LINE=3.1 $(GO_TEST) -tags spark ./internal/acceptance/adopt -run Spark
