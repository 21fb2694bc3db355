.PHONY: test-refactorings
SEQUENCES ?= 300
SEED ?= 1

# Random refactorings, outside edits and interrupts, and the control that runs them without the checks.
test-refactorings: need-go need-micromamba
	$(GO_TEST) -timeout 90m -v ./internal/test/acceptance/refactor -run RandomRefactorings -sequences $(SEQUENCES) -seed $(SEED)
