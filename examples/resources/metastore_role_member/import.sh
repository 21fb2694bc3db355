# role/principal_type/principal
terraform import metastore_role_member.ann analyst/user/ann
