package thriftconn_test

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"

	"terraform-provider-metastore/internal/transport/sasl"
	"terraform-provider-metastore/internal/transport/thriftconn"
)

func framedCompactEcho(s *server, c net.Conn) {
	p := thrift.NewTCompactProtocolConf(thrift.NewTFramedTransportConf(thrift.NewStreamTransportRW(c), nil), nil)
	for s.answer(p) {
	}
}

func TestProbesNameAMismatch(t *testing.T) {
	plain, framed := []string{listen(t, echo).uri}, []string{listen(t, framedCompactEcho).uri}
	mustEcho(t, open(t, thriftconn.Config{URIs: framed, Framed: true, Compact: true}), strings.Repeat("a", 1<<20))
	for cause, config := range map[string]thriftconn.Config{
		"set framed = true; it uses the compact": {URIs: framed},
		"set compact = false":                    {URIs: plain, Compact: true},
		"set framed = false":                     {URIs: plain, Framed: true},
		"does not use TLS":                       {URIs: plain, TLS: new(tls.Config)},
		"does not use SASL":                      {URIs: plain, SASL: sasl.Plain("ann", "secret")},
		"does not speak HTTP":                    {URIs: []string{strings.Replace(plain[0], "thrift", "http", 1)}},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			wantMistake(t, config, cause)
		})
	}
}

func TestHTTPOutcomes(t *testing.T) {
	var status atomic.Int32
	var calls server
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if code := int(status.Load()); code != 0 {
			http.Error(w, "<p>refused "+r.Header.Get("Authorization")+"</p>", code)
			return
		}
		w.Header().Set("Connection", "close")
		calls.answer(thrift.NewTBinaryProtocolConf(thrift.NewStreamTransport(r.Body, w), nil))
	}))
	t.Cleanup(web.Close)
	emptyProxy := listen(t, says("HTTP/1.1 503 No Backend\r\nContent-Length: 0\r\n\r\n"))
	header := func() (http.Header, error) { return http.Header{"Authorization": {"Bearer hunter2"}}, nil }
	pool := open(t, thriftconn.Config{URIs: []string{strings.Replace(emptyProxy.uri, "thrift", "http", 1), web.URL}, Header: header})
	mustEcho(t, pool, strings.Repeat("a", 1<<20))
	mustEcho(t, pool, "after the server closed the connection")
	status.Store(http.StatusUnauthorized)
	wantMistake(t, thriftconn.Config{URIs: []string{web.URL}, Header: header}, `401 "refused Bearer (hidden)"`)
}

func TestBadGatewayLeavesTheOutcomeOpen(t *testing.T) {
	var calls server
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !calls.answer(thrift.NewTBinaryProtocolConf(thrift.NewStreamTransport(r.Body, w), nil)) {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	t.Cleanup(web.Close)
	if err := open(t, thriftconn.Config{URIs: []string{web.URL}}).Call(t.Context(), "cut", nil, nil); !errors.Is(err, thriftconn.ErrReplyLost) {
		t.Fatalf("got %v", err)
	}
}

func TestServerCannotSkipOrFloodTheLogin(t *testing.T) {
	for cause, answer := range map[string]string{
		`with "no such user"`:     "\x03\x00\x00\x00\x0cno such user",
		"did not follow the step": "\x02\x00\x00\x00\x00",
		"is not Thrift":           "\x05\x7f\xff\xff\xff",
	} {
		wantMistake(t, thriftconn.Config{URIs: []string{listen(t, says(answer)).uri}, SASL: sasl.Plain("ann", "secret")}, cause)
	}
}

func TestDiscoveryIsRepeatedWhenServersMove(t *testing.T) {
	var current atomic.Pointer[server]
	pool := open(t, thriftconn.Config{Discover: func(context.Context) ([]string, error) { return []string{current.Load().uri}, nil }})
	for range 2 {
		current.Store(listen(t, echo))
		mustEcho(t, pool, "a")
		current.Load().stop()
	}
}
