.PHONY: soak test-faults fuzz-types

SOAK_CHANGES ?= 2000
SOAK_SEED ?= 1

# Eight writers on a metastore on PostgreSQL, with locks and then without.
soak: need-go need-micromamba
	$(GO_TEST) -count=1 -v ./internal/acceptance/soak -postgres -changes $(SOAK_CHANGES) -seed $(SOAK_SEED)

# Every fault on every call of every kind of write, real signals, and a server that restarts.
test-faults: need-go need-micromamba
	go test -timeout 90m -count=1 -tags faults ./internal/acceptance/faults

fuzz-types: need-go
	go test ./internal/hivetype -run '^$$' -fuzz FuzzParse -fuzztime 5m
