package cli

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/attrs"
)

func TestAJobReadsTheStorageOfTheProviderBlock(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	s3 := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader("rows"))
	}))
	defer s3.Close()
	// A job that passed over the block would come here.
	elsewhere := httptest.NewServer(http.NotFoundHandler())
	defer elsewhere.Close()
	t.Setenv("AWS_ENDPOINT_URL_S3", elsewhere.URL)

	block := attrs.Object{"uris": []any{"thrift://127.0.0.1:1"}, "s3": attrs.Object{"endpoint": s3.URL, "access_key": "id", "secret_key": "key"}}
	settings, err := connection.OfBlock(block).Resolve()
	if err != nil {
		t.Fatal(err)
	}
	env, _, err := new(ciRun).open(t.Context(), block, settings, catalog.Config{ReadOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	defer env.Client.Close()
	if text, err := env.Files.ReadAt(t.Context(), "s3a://lake/file", 0, 4); string(text) != "rows" {
		t.Errorf("got %q, %v", text, err)
	}
	if _, isSafe := env.Files.ContestedCreate("s3a://lake/table/_delta_log"); !isSafe {
		t.Error("the job would refuse a change of a Delta table on S3 that the provider has planned")
	}
}
