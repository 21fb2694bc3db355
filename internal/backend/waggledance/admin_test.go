package waggledance_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"terraform-provider-metastore/internal/backend/waggledance"
	"terraform-provider-metastore/internal/config/connection"
)

const tunnelled = `{"name":"east","federationType":"FEDERATED","databasePrefix":"east_","remoteMetaStoreUris":"thrift://a:1","metastoreTunnel":{"route":"gate"}}`

// faultyAdmin holds one store. Like the real server, it keeps an entry that it then fails to map. It loses the reply
// to registering a store with a latency.
func faultyAdmin(t *testing.T) (*waggledance.Admin, func() string) {
	var mutex sync.Mutex
	stored := tunnelled
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		switch r.Method {
		case http.MethodGet:
			_, _ = io.WriteString(w, "["+stored+"]")
		case http.MethodDelete:
			stored = ""
		case http.MethodPost:
			body, _ := io.ReadAll(r.Body)
			if stored = string(body); strings.Contains(stored, "clash") {
				w.WriteHeader(http.StatusInternalServerError)
			} else if !strings.Contains(stored, `"latency":0`) {
				panic(http.ErrAbortHandler)
			}
		}
	}))
	t.Cleanup(server.Close)
	admin, err := waggledance.NewAdmin(connection.Settings{WaggleDance: connection.WaggleDance{URL: server.URL + "/"}})
	if err != nil {
		t.Fatal(err)
	}
	return admin, func() string {
		mutex.Lock()
		defer mutex.Unlock()
		return stored
	}
}

func TestReplaceSurvivesFaults(t *testing.T) {
	admin, stored := faultyAdmin(t)
	var old waggledance.Store
	if err := json.Unmarshal([]byte(tunnelled), &old); err != nil {
		t.Fatal(err)
	}
	refused, slow := old, old
	refused.MappedDatabases, slow.LatencyMillis = []string{"clash"}, 5

	err := admin.Replace(t.Context(), old, refused)
	if err == nil || !strings.Contains(err.Error(), "former settings again") || strings.Contains(stored(), "clash") || !strings.Contains(stored(), "gate") {
		t.Errorf("a refusal gave %v and left %s", err, stored())
	}
	err = admin.Replace(t.Context(), old, slow)
	if err != nil || !strings.Contains(stored(), `"latency":5`) || !strings.Contains(stored(), "gate") {
		t.Errorf("a lost reply gave %v and left %s", err, stored())
	}
}
