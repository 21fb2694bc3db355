version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gosec
    - makezero
    - misspell
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # Errors are read by people, in whole sentences (ST1005).
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1020, -ST1021, -ST1022, -QF1008]
      dot-import-whitelist: [terraform-provider-metastore/internal/test/acctest]
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB,*testing.B" }]
        - name: context-keys-type
        - name: dot-imports
          arguments: [{ allowedPackages: [terraform-provider-metastore/internal/test/acctest] }]
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: unused-parameter
        - name: var-declaration
        - name: var-naming
    # Imports run one way: provider and cli, then catalog and policy, then meta.
    depguard:
      rules:
        framework:
          files: ["**/internal/**", "!**/internal/provider/**", "!**/internal/provider/tfvalue/**", "!**/internal/test/bench/**", "!**/internal/test/acctest/**", "!$test"]
          deny:
            - { pkg: github.com/hashicorp/terraform-plugin-framework, desc: only provider and tfvalue know Terraform }
        sdk:
          deny:
            - { pkg: github.com/hashicorp/terraform-plugin-sdk, desc: the provider is built on the framework }
        front-ends:
          files: ["**/internal/**", "!**/internal/test/acctest/**", "!**/internal/test/bench/**", "!$test"]
          deny:
            - { pkg: terraform-provider-metastore/internal/provider, desc: only main imports a front end }
            - { pkg: terraform-provider-metastore/internal/cli, desc: only main imports a front end }
        backends:
          files: ["**/internal/provider/**", "**/internal/catalog/**", "**/internal/access/**", "**/internal/reconcile/tableset/**", "**/internal/export/**", "!$test"]
          deny:
            - { pkg: terraform-provider-metastore/internal/backend/hms$, desc: reach a backend through the catalog's interfaces }
            - { pkg: terraform-provider-metastore/internal/backend/glue$, desc: reach a backend through the catalog's interfaces }
        model:
          files: ["**/internal/model/meta/**", "**/internal/sql/hivetype/**", "**/internal/sql/lex/**", "**/internal/sql/ddl/**", "**/internal/model/evolve/**", "**/internal/model/engine/**", "**/internal/model/iceberg/**", "!$test"]
          deny:
            - { pkg: terraform-provider-metastore/internal/catalog, desc: the model makes no calls }
            - { pkg: terraform-provider-metastore/internal/access, desc: the model makes no calls }
            - { pkg: terraform-provider-metastore/internal/backend/hms, desc: the model makes no calls }
            - { pkg: terraform-provider-metastore/internal/transport/thriftconn, desc: the model makes no calls }
        aws:
          files: ["!**/internal/backend/glue/**", "!**/internal/model/iceberg/**", "!$test"]
          deny:
            - { pkg: github.com/aws, desc: the AWS SDK is slow to compile }
        test-support:
          files: ["!$test", "!**/internal/test/testenv/**", "!**/internal/test/acctest/**", "!**/internal/test/demo/**", "!**/internal/**/*test/*.go"]
          deny:
            - { pkg: terraform-provider-metastore/internal/test/testenv, desc: test support stays out of the binary }
            - { pkg: terraform-provider-metastore/internal/test/acctest, desc: test support stays out of the binary }
  exclusions:
    presets: [std-error-handling]
    rules:
      # Wire formats cut numbers to their fields' widths on purpose.
      - path: ^internal/(kerberos|sasl|thriftcodec|thriftconn)/
        text: "G115:"
        linters: [gosec]
      # Tests and their servers run programs, and open files and ports, of their own choosing.
      - path: (_test\.go$|^internal/(testenv|acctest|demo)/|test/)
        linters: [gosec, nolintlint]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [terraform-provider-metastore]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
