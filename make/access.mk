.PHONY: test-access test-ranger-admin

# Access policies against a real HDFS, Sentry and KDC, and Ranger's own validator and policy engine. Sentry is
# 2.0.0, or is compiled from SENTRY_SOURCE: a folder with the source of 2.1.0.
test-access: need-go
	METASTORE_TEST_SENTRY_SOURCE="$(abspath $(SENTRY_SOURCE))" $(TESTENV) run -- $(GO_TEST) -tags access ./internal/policy/... ./internal/acceptance/access

# The Ranger tests against a real Ranger Admin, which is compiled from RANGER_SOURCE: a folder with the source of 2.7.0.
test-ranger-admin: need-go
	$(if $(RANGER_SOURCE),,$(error Set RANGER_SOURCE to a folder with the source of Apache Ranger 2.7.0))
	METASTORE_TEST_RANGER_SOURCE="$(abspath $(RANGER_SOURCE))" $(GO_TEST) -tags access,rangeradmin ./internal/policy/ranger
	METASTORE_TEST_RANGER_SOURCE="$(abspath $(RANGER_SOURCE))" $(GO_TEST) -tags access,rangeradmin ./internal/acceptance/access -run Ranger
