#!/bin/sh
# Exits with 2 if there is drift. It is then in the files, and the report is in drift.md.
set -eu

terraform init -input=false
status=0
terraform plan -input=false -lock=false -no-color -detailed-exitcode -var read_only=true -var audit=true -out=tfplan || status=$?
[ "$status" -eq 2 ] || exit "$status"

terraform show -json tfplan > plan.json
terraform-provider-metastore pull --undeclared --comments --format markdown plan.json > drift.md || [ $? -eq 2 ]
terraform fmt -recursive
exit 2
