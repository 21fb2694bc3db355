terraform import metastore_path_acl.shop /warehouse/shop.db
