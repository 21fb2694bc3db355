package tablesets_test

import (
	"testing"

	"terraform-provider-metastore/internal/backend"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/settest"
	"terraform-provider-metastore/internal/test/testenv"
	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// runs is a set on a real metastore, behind a proxy.
type runs struct {
	*acctest.Lake
	*settest.Driver
	t     *testing.T
	proxy *faultproxy.Proxy
}

func newRuns(t *testing.T) *runs {
	t.Helper()
	t.Parallel()
	return runsOn(t, testenv.SharedMetastore(t))
}

func runsOn(t *testing.T, server *testenv.Metastore) *runs {
	t.Helper()
	lake := acctest.On(t, server).WithDatabase()
	r := &runs{Lake: lake, t: t, proxy: faultproxy.Start(t, lake.Server.Addr)}
	r.URI = r.proxy.URI
	r.Driver = settest.New(t, &lake.Lake, func() reconcile.Env {
		client, err := backend.Opener{}.Open(acctest.Settings(t, r.URI), catalog.Config{})
		r.Must(err)
		t.Cleanup(client.Close)
		return reconcile.Env{Client: client}
	})
	return r
}

func (r *runs) wroteNothing() {
	r.t.Helper()
	for _, method := range r.proxy.Methods() {
		if !faultproxy.IsRead(method) {
			r.t.Errorf("%s was called, which is no read", method)
		}
	}
}
