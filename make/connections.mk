.PHONY: test-connections

# Starts its own servers, one mode at a time: a KDC, ten metastores, PostgreSQL, ZooKeeper and Waggle Dance.
test-connections: need-go
	$(GO_TEST) -tags connections ./internal/acceptance/connections
