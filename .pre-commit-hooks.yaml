- id: metastore-lint
  name: metastore lint
  description: Check table and view definitions for faults, and against the house rules. Builds the program with Go.
  entry: terraform-provider-metastore lint
  language: golang
  files: (?i)\.(sql|hql)$
  require_serial: true

- id: metastore-lint-system
  name: metastore lint
  description: The same, with the program that is on the PATH.
  entry: terraform-provider-metastore lint
  language: system
  files: (?i)\.(sql|hql)$
  require_serial: true
