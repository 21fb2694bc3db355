#!/bin/sh
set -eu

terraform init -input=false
terraform fmt -check -recursive
terraform validate
terraform plan -input=false -lock=false -no-color -var read_only=true
