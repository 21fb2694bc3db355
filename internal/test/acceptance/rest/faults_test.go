//go:build rest

package rest_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	. "terraform-provider-metastore/internal/test/acctest"
)

// fault meets one write. It may pass the request on to the catalog.
type fault func(w http.ResponseWriter, pass func(http.ResponseWriter))

func losesReply(_ http.ResponseWriter, pass func(http.ResponseWriter)) {
	pass(httptest.NewRecorder())
	panic(http.ErrAbortHandler)
}

func timesOut(w http.ResponseWriter, pass func(http.ResponseWriter)) {
	pass(httptest.NewRecorder())
	w.WriteHeader(http.StatusGatewayTimeout)
}

// survivesFaults counts the writes, since none may be sent twice unless the catalog has refused it.
func survivesFaults(l *lake) {
	target, err := url.Parse(l.withNamespace().server.URI)
	l.must(err)
	var next atomic.Pointer[fault]
	var writes atomic.Int64
	relay := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pass := func(w http.ResponseWriter) { relay.ServeHTTP(w, r) }
		if r.Method != http.MethodGet {
			writes.Add(1)
			if meet := next.Swap(nil); meet != nil {
				(*meet)(w, pass)
				return
			}
		}
		pass(w)
	}))
	defer proxy.Close()
	l.uri = proxy.URL

	const orders = "$db/tables/orders"
	step := func(meet fault, config, columns string, wantWrites int64) resource.TestStep {
		return resource.TestStep{PreConfig: func() { next.Store(&meet); writes.Store(0) }, Config: l.config(config), Check: Then(func() {
			Equal(l, "the columns", l.metadata(orders).schema().each("fields", "name"), columns)
			Equal(l, "the writes", writes.Load(), wantWrites)
		})}
	}
	sortsFirst := func(w http.ResponseWriter, pass func(http.ResponseWriter)) {
		l.do(http.MethodPost, "namespaces/"+orders, `{"requirements":[],"updates":[{"action":"add-sort-order","sort-order":{"order-id":1,"fields":
[{"source-id":1,"transform":"identity","direction":"asc","null-order":"nulls-first"}]}},{"action":"set-default-sort-order","sort-order-id":-1}]}`)
		pass(w)
	}
	neverArrives := step(func(w http.ResponseWriter, _ func(http.ResponseWriter)) { w.WriteHeader(http.StatusBadGateway) },
		table(id+","+note+`, { name = "a", type = "int" }, { name = "b", type = "int" }`), "", 0)
	neverArrives.ExpectError = Says("The outcome is unknown", "502")
	Run(l.T,
		step(losesReply, table(id), "id", 1),
		step(timesOut, table(id+","+note), "id; note", 1),
		step(sortsFirst, table(id+","+note+`, { name = "a", type = "int" }`), "id; note; a", 2),
		neverArrives,
		resource.TestStep{PreConfig: func() { next.Store(new(fault(losesReply))) }, Config: l.config()},
	)
	status, _ := l.call(http.MethodGet, "namespaces/"+orders, "")
	Equal(l, "the table after a drop whose reply was lost", status, http.StatusNotFound)
}
