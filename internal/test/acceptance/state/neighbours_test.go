//go:build access

package state_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/rangertest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestNeighboursStatePlansNothingAfterARefresh(t *testing.T) {
	for _, folder := range must(filepath.Glob("testdata/*/neighbours")) {
		t.Run(folder, func(t *testing.T) {
			primary := testenv.NewMetastore(t, testenv.MetastoreOptions{Line: testenv.Line23})
			proxy := must(testenv.StartWaggleDance(t.Context(), "PREFIXED",
				fmt.Sprintf("primary-meta-store:\n  name: primary\n  remote-meta-store-uris: %s\n", primary.URI)))
			t.Cleanup(proxy.Stop)
			hdfs := testenv.StartHDFS(t, nil)
			mkdir := must(http.NewRequest(http.MethodPut, hdfs.Active+"/webhdfs/v1/shop?op=MKDIRS&user.name="+testenv.HDFSSuperuser, http.NoBody))
			mkdir.Header.Set("X-XSRF-Header", "true")
			response, err := http.DefaultClient.Do(mkdir)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			Equal(t, "the status of MKDIRS", response.StatusCode, http.StatusOK)
			refreshesToNothing(t, folder, standIns{primary.URI: "thrift://127.0.0.1:9083"}, "TF_VAR_store="+primary.URI,
				"METASTORE_WAGGLE_DANCE_URL="+proxy.AdminURL,
				"METASTORE_HDFS_URLS="+hdfs.Active, "METASTORE_HDFS_USER="+testenv.HDFSSuperuser,
				"METASTORE_HDFS_RPC_ADDRESSES="+strings.Join(hdfs.RPCAddresses(), ","),
				"METASTORE_SENTRY_URIS="+testenv.StartSentry(t, nil), "METASTORE_SENTRY_USER="+testenv.SentryAdmin,
				"METASTORE_RANGER_URL="+rangertest.Start(t, []string{"ann", "etl"}, []string{"analysts", "contractors"}).URL,
				"METASTORE_RANGER_USERNAME="+rangertest.Username, "METASTORE_RANGER_PASSWORD="+rangertest.Password)
		})
	}
}
