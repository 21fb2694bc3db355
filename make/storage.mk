# Iceberg tables on HDFS, fake-gcs-server and Azurite.
.PHONY: test-storage
test-storage: need-go need-micromamba
	$(GO_TEST) -tags storage -run '^TestOn(HDFS|GCS|Azure)' ./internal/test/acceptance/iceberg
