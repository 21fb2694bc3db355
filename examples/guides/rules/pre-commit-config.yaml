repos:
  - repo: local
    hooks:
      - id: metastore-lint
        name: metastore lint
        entry: terraform-provider-metastore lint
        language: system
        files: ^lake/.*\.(sql|hql)$
        require_serial: true
