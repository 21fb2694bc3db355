package hms

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/backend/waggledance"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

func TestAStoreThatIsReadFromAReplicaGetsOneWarning(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `[{"name": "main", "federationType": "PRIMARY", "readOnlyRemoteMetaStoreUris": null},
			{"name": "east", "mappedDatabases": ["sales"], "readOnlyRemoteMetaStoreUris": "thrift://replica:9083"}]`)
	}))
	defer api.Close()
	admin, err := waggledance.NewAdmin(connection.Settings{WaggleDance: connection.WaggleDance{URL: api.URL}})
	if err != nil {
		t.Fatal(err)
	}
	var heard []string
	ctx := finding.Listen(t.Context(), func(f finding.Finding) { heard = append(heard, f.Message) })
	federated := Federate(nil, admin)
	for i, database := range []string{"shop", "sales", "sales"} {
		federated.warnOfReplicas(ctx, []driver.LockTarget{{Name: meta.NewName(database, "orders")}})
		if len(heard) != min(i, 1) || i > 0 && !strings.Contains(heard[0], "east to thrift://replica:9083") {
			t.Errorf("after lock %d: %q", i, heard)
		}
	}
}
