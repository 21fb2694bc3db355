package thriftconn_test

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"terraform-provider-metastore/internal/transport/thriftcodec"
	"terraform-provider-metastore/internal/transport/thriftconn"
)

type text struct {
	Text string `thrift:"1"`
}

// server accepts connections on loopback until the test ends.
type server struct {
	uri             string
	accepted, calls atomic.Int32
	listener        net.Listener
	conns           sync.Map
}

func listen(t *testing.T, serve func(*server, net.Conn)) *server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &server{uri: "thrift://" + listener.Addr().String(), listener: listener}
	t.Cleanup(s.stop)
	go func() {
		for {
			c, err := listener.Accept()
			if err != nil {
				return
			}
			s.accepted.Add(1)
			s.conns.Store(c, nil)
			go func() {
				defer c.Close()
				serve(s, c)
			}()
		}
	}()
	return s
}

func (s *server) hangUp() {
	for c := range s.conns.Range {
		_ = c.(net.Conn).Close()
	}
}

func (s *server) stop() {
	_ = s.listener.Close()
	s.hangUp()
}

func echo(s *server, c net.Conn) {
	p := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportRW(c), nil)
	for s.answer(p) {
	}
}

// answer echoes one call, but for the methods that stand for faults.
func (s *server) answer(p thrift.TProtocol) bool {
	ctx := context.Background()
	var args text
	method, _, sequence, err := p.ReadMessageBegin(ctx)
	if err != nil || thriftcodec.Read(ctx, p, &args) != nil {
		return false
	}
	s.calls.Add(1)
	kind, reply := thrift.REPLY, any(args)
	switch method {
	case "cut":
		return false
	case "hang":
		_, _ = io.Copy(io.Discard, p.Transport())
		return false
	case "stray":
		sequence++
	case "missing":
		kind, reply = thrift.EXCEPTION, thriftconn.ApplicationError{Type: thrift.UNKNOWN_METHOD, Message: "Invalid method name"}
	}
	return p.WriteMessageBegin(ctx, method, kind, sequence) == nil && thriftcodec.Write(ctx, p, reply) == nil && p.Flush(ctx) == nil
}

func open(t *testing.T, config thriftconn.Config) *thriftconn.Pool {
	t.Helper()
	if config.Timeout == 0 {
		config.Timeout = 30 * time.Second
	}
	pool, err := thriftconn.NewPool(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return pool
}

func greet(ctx context.Context, c thriftconn.Caller) error { return c.Call(ctx, "greet", nil, nil) }

func mustEcho(t *testing.T, c thriftconn.Caller, want string) {
	t.Helper()
	var got text
	if err := c.Call(t.Context(), "echo", text{want}, &got); err != nil || got.Text != want {
		t.Fatalf("got %.40q, error %v", got.Text, err)
	}
}
