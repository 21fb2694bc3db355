data "metastore_glue_policy_document" "developers" {
  region     = "eu-west-1"
  account_id = "123456789012"
  access     = "write"
  databases  = ["dev_*"]
}

data "metastore_glue_policy_document" "analysts" {
  region     = "eu-west-1"
  account_id = "123456789012"
  access     = "read"
  databases  = ["sales"]
  tables     = ["orders", "daily_*"]
}

# Give this to the policy attribute of an aws_iam_policy or aws_iam_role_policy.
output "analysts_policy" {
  value = data.metastore_glue_policy_document.analysts.json
}
