.PHONY: test-access

# Access policies against a real HDFS, a real Sentry, and Ranger's own validator and policy engine.
test-access: need-go
	$(TESTENV) run -- $(GO_TEST) -tags access ./internal/policy/... ./internal/acceptance/access
