#!/bin/sh
set -eu

terraform init -input=false
terraform plan -input=false -lock=false -no-color -detailed-exitcode -var read_only=true -var audit=true
