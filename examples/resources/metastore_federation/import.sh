terraform import metastore_federation.west west
