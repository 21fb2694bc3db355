PROGRAM := terraform-provider-metastore
TESTENV := go run ./internal/testenv/cmd/testenv
GO_TEST := go test -timeout 30m

export CHECKPOINT_DISABLE := 1
export AWS_EC2_METADATA_DISABLED := true

.DEFAULT_GOAL := build
.PHONY: build test need-go

build: need-go
	CGO_ENABLED=0 go build -o $(PROGRAM) .

test: need-go
	$(TESTENV) run -- $(GO_TEST) -race ./...

need-go:
	@command -v go >/dev/null || { echo 'Go is missing. Install it from https://go.dev/dl, or with "brew install go".' >&2; exit 1; }

-include make/*.mk
