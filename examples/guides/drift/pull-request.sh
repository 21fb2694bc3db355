#!/bin/sh
# Leaves the report in review.md and review.sarif. Exits with 2 if it has errors.
set -eu

terraform init -input=false
terraform fmt -check -recursive
terraform validate
terraform plan -input=false -lock=false -no-color -var read_only=true -out=tfplan
terraform show -json tfplan > plan.json

terraform-provider-metastore review --format sarif plan.json > review.sarif || [ $? -eq 2 ]
terraform-provider-metastore review --format markdown plan.json > review.md
