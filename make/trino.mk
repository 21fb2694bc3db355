.PHONY: test-trino

# Real Trino queries the views. Its package is a download of 700 MB.
test-trino: need-go need-micromamba
	$(GO_TEST) -count=1 -tags trino -run '^TestTrinoQueries' ./internal/acceptance/engines
