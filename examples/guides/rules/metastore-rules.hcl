locals {
  snake_case = "^[a-z][a-z0-9_]*$"
  formats    = ["parquet", "orc", "iceberg"]
  lake       = "s3a://lake/"
  personal   = "(?i)(^|_)(email|phone|ssn|passport|birth(date|day)?|(first|last|full)_name|ip_address)($|_)"
}

rule "table_owner" {
  on        = "table"
  condition = table.owner != null || lookup(table.properties, "team", null) != null
  message   = "Give it an owner, or the property \"team\""
}

rule "database_owner" {
  on        = "database"
  condition = database.owner != null
  message   = "Give it an owner"
}

rule "table_described" {
  on        = "table"
  condition = table.comment != null
  message   = "Say in a comment what one row is"
}

rule "view_described" {
  on        = "view"
  condition = view.comment != null
  message   = "Say in a comment what one row is"
}

rule "column_described" {
  on        = "column"
  condition = column.comment != null || column.partition_key
  message   = "Describe it"
  level     = "warning"
}

rule "table_name" {
  on        = "table"
  condition = matches(local.snake_case, table.name)
  message   = "Use letters, digits and underscores, and start with a letter"
}

rule "column_name" {
  on        = "column"
  condition = matches(local.snake_case, column.name)
  message   = "Write it in snake_case"
}

rule "format" {
  on        = "table"
  condition = contains(local.formats, table.format)
  message   = "Store it as one of ${join(", ", local.formats)}"
}

rule "location" {
  on        = "table"
  condition = table.location == null || startswith(table.location, local.lake)
  message   = "Keep it under ${local.lake}, or leave the location out"
}

rule "personal_data" {
  on        = "column"
  condition = !matches(local.personal, column.name) || strcontains(column.comment, "[pii]")
  message   = "It looks like personal data: put [pii] in its comment"
}

rule "few_partition_keys" {
  on        = "table"
  condition = length(table.partition_by) <= 3
  message   = "It has ${length(table.partition_by)} partition keys, and each one multiplies its folders: keep to three"
}

rule "small_partition_key" {
  on = "column"
  condition = !column.partition_key || (
    !matches("^(bigint|float|double|decimal|timestamp)", column.type) && !matches("(?i)(^|_)(id|uuid)$", column.name)
  )
  message = "A key with so many values makes a folder for each: partition by a day or a region"
}
