.PHONY: test-pull bench-lint

# More runs of random outside edits than the default tests have.
PULL_SEEDS ?= 50
test-pull: need-go
	$(GO_TEST) ./internal/command/pull -seeds $(PULL_SEEDS)

bench-lint: need-go need-micromamba
	$(GO_TEST) -tags bench ./internal/test/bench -run '^$$' -bench Lint -benchtime 1x
