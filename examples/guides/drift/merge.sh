#!/bin/sh
set -eu

terraform init -input=false
terraform apply -input=false -no-color -auto-approve
