#!/bin/sh
set -eu

terraform-provider-metastore export --database shop --out lake
cd lake/shop
terraform init
terraform plan -out=import.plan # N to import, 0 to add, 0 to change, 0 to destroy
terraform apply import.plan
rm imports.tf import.plan
