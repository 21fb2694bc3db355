name: Test

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          check-latest: true
          cache-dependency-path: "**/go.sum"
      - uses: mamba-org/setup-micromamba@v2
      - name: Cache the test servers
        uses: actions/cache@v4
        with:
          path: ~/.cache/terraform-provider-metastore
          key: testenv-${{ runner.os }}-${{ hashFiles('internal/test/testenv/**', 'Makefile') }}
          restore-keys: testenv-${{ runner.os }}-
      - run: bash .ci/run
