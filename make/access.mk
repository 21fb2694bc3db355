.PHONY: test-access test-ranger-admin

# Access policies against a real HDFS, Sentry and KDC, and Ranger's own validator and policy engine.
test-access: need-go need-micromamba
	$(TESTENV) run -- $(GO_TEST) -tags access ./internal/policy/... ./internal/acceptance/access ./internal/acceptance/state

# The Ranger tests against a throwaway Ranger Admin that is running on loopback. They delete its policies and roles.
test-ranger-admin: need-go need-micromamba
	$(if $(RANGER_URL),,$(error Set RANGER_URL to a throwaway Ranger Admin whose user admin has the password ranger-test-password))
	METASTORE_TEST_RANGER_URL="$(RANGER_URL)" $(GO_TEST) -count=1 -tags access,rangeradmin ./internal/policy/ranger
	METASTORE_TEST_RANGER_URL="$(RANGER_URL)" $(GO_TEST) -count=1 -tags access,rangeradmin ./internal/acceptance/access -run Ranger
