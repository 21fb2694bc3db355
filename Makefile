PROGRAM := terraform-provider-metastore
TESTENV := go run ./internal/test/testenv/cmd/testenv
GO_TEST := go test -count=1 -timeout 30m
RACE_TEST := env CGO_ENABLED=1 $(GO_TEST) -race

# The packages whose tests depend on the metastore's version, or on Terraform's. CI has time for the short list.
SHORT_MATRIX := $(addprefix ./internal/test/acceptance/,core catalogs engines guards soak tablesets) \
	./internal/test/catalogtest ./internal/access/hmsgrant
test-matrix-short: MATRIX := $(SHORT_MATRIX)
test-matrix: MATRIX := $(SHORT_MATRIX) $(addprefix ./internal/test/acceptance/,access faults gitops iceberg partitions)

# With these, one commit and one Go version give the same binary on every machine, so a team can share its lock files.
# Every target has them, so that all share what they compile.
export CGO_ENABLED := 0
export GOFLAGS := $(GOFLAGS) -trimpath -buildvcs=false

# The tags of the suites that need heavy extra servers. Their targets are in make/suites.mk.
TAGS = $(shell grep -rhE '^//go:build [a-z0-9_]+$$' --include='*.go' internal | cut -d' ' -f2 | \
	grep -vxE 'unix|linux|darwin|windows|race|ignore' | sort -u | paste -sd, -)

export CHECKPOINT_DISABLE := 1
export AWS_EC2_METADATA_DISABLED := true

.DEFAULT_GOAL := build
.PHONY: build install demo test test-unit test-matrix test-matrix-short lint generate snapshot need-go need-micromamba need-cc

build: need-go
	go build -o $(PROGRAM) .

install: build
	./$(PROGRAM) install

demo: need-micromamba build
	go run ./internal/test/demo ./$(PROGRAM) examples/demo

test: need-go need-micromamba need-cc
	$(TESTENV) run -- $(RACE_TEST) -tags servers ./...

# Needs only Go. A test outside internal/test that needs a server has the tag "servers", or that of a slower suite.
test-unit: need-go
	$(GO_TEST) $$(go list ./... | grep -v /internal/test/)

# The race detector has seen this code in `make test`, and would double the time.
test-matrix test-matrix-short: need-go need-micromamba
	METASTORE_TEST_LINE=3.1 METASTORE_TEST_CLI=tofu $(TESTENV) run -- $(GO_TEST) -tags servers $(MATRIX) \
		./internal/test/acceptance/refactor
	METASTORE_TEST_LINE=2.3 $(TESTENV) run -- $(GO_TEST) -tags servers $(MATRIX)

# The linter's cache holds paths, so clones cannot share one.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.lint-cache
lint: need-go need-micromamba
	go mod tidy -diff
	go -C tools mod tidy -diff
	go vet -tags '$(TAGS)' ./...
	bin=$$($(TESTENV) conda golangci-lint=2.12.2) && "$$bin/golangci-lint" run --build-tags '$(TAGS)' ./...

generate: need-micromamba build
	terraform=$$(METASTORE_TEST_CLI=terraform $(TESTENV) cli) && tools/generate-docs.sh ./$(PROGRAM) "$$terraform"

# Builds the release binary for this machine alone, in dist/.
snapshot: need-go need-micromamba
	bin=$$($(TESTENV) conda goreleaser=2.11.2) && "$$bin/goreleaser" build --snapshot --single-target --clean

# $(call need,PROGRAM,ADVICE)
need = @command -v $(1) >/dev/null || { echo '$(1) is missing. $(2)' >&2; exit 1; }

need-go:
	$(call need,go,Install it from https://go.dev/dl or with "brew install go".)

need-micromamba:
	$(call need,micromamba,It fetches Java and Terraform. Install it with "brew install micromamba" or as https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html describes.)

need-cc:
	$(call need,$(firstword $(shell go env CC)),The race detector needs a C compiler. Install one with "apt-get install gcc" or "xcode-select --install".)

include make/*.mk
