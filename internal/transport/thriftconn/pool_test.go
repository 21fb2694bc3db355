package thriftconn_test

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"terraform-provider-metastore/internal/transport/thriftconn"
)

func TestConnectionsOpenLateAndAreReused(t *testing.T) {
	s := listen(t, echo)
	pool := open(t, thriftconn.Config{URIs: []string{s.uri}, OnConnect: greet, Service: "Policy"})
	if s.accepted.Load() != 0 {
		t.Fatal("NewPool connected")
	}
	mustEcho(t, pool, "a")
	mustEcho(t, pool, strings.Repeat("b", 1<<20))
	if s.accepted.Load() != 1 || s.calls.Load() != 3 {
		t.Fatalf("%d connections, %d calls", s.accepted.Load(), s.calls.Load())
	}
	_ = pool.WithConn(t.Context(), func(c thriftconn.Caller) error { mustEcho(t, c, "c"); return nil })
	mustEcho(t, pool, "d")
	if s.accepted.Load() != 2 {
		t.Fatal("the connection of WithConn was used again")
	}
}

func TestUnknownMethodKeepsTheConnection(t *testing.T) {
	s := listen(t, echo)
	pool := open(t, thriftconn.Config{URIs: []string{s.uri}})
	refusal, ok := errors.AsType[*thriftconn.ApplicationError](pool.Call(t.Context(), "missing", nil, nil))
	if mustEcho(t, pool, "a"); !ok || !refusal.UnknownMethod() || s.accepted.Load() != 1 {
		t.Fatalf("got %v after %d connections", refusal, s.accepted.Load())
	}
}

func TestLostRepliesAreNeverResent(t *testing.T) {
	for _, method := range []string{"cut", "hang", "stray"} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			s := listen(t, echo)
			pool := open(t, thriftconn.Config{URIs: []string{s.uri}, Timeout: 2 * time.Second})
			mustEcho(t, pool, "a")
			err := pool.Call(t.Context(), method, nil, nil)
			if !errors.Is(err, thriftconn.ErrReplyLost) || errors.Is(err, thriftconn.ErrNotSent) || errors.Is(err, thriftconn.ErrMisconfigured) {
				t.Fatalf("got %v", err)
			}
			if mustEcho(t, pool, "b"); s.calls.Load() != 3 {
				t.Fatalf("%d calls arrived", s.calls.Load())
			}
		})
	}
}

func TestCancelEndsACallInFlight(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := listen(t, func(_ *server, c net.Conn) {
		_, _ = c.Read(make([]byte, 1))
		cancel()
		_, _ = io.Copy(io.Discard, c)
	})
	pool := open(t, thriftconn.Config{URIs: []string{s.uri}, Timeout: time.Hour})
	if err := pool.Call(ctx, "echo", nil, nil); !errors.Is(err, context.Canceled) || !errors.Is(err, thriftconn.ErrReplyLost) {
		t.Fatalf("in flight: %v", err)
	}
	if err := pool.Call(ctx, "echo", nil, nil); !errors.Is(err, context.Canceled) || !errors.Is(err, thriftconn.ErrNotSent) {
		t.Fatalf("before sending: %v", err)
	}
}

func TestRestartAndFailoverCostNoCall(t *testing.T) {
	down, first, second := listen(t, echo), listen(t, echo), listen(t, echo)
	down.stop()
	pool := open(t, thriftconn.Config{URIs: []string{down.uri, first.uri, second.uri}})
	mustEcho(t, pool, "a")
	first.hangUp()
	mustEcho(t, pool, "b")
	first.stop()
	mustEcho(t, pool, "c")
	if first.calls.Load() != 2 || second.calls.Load() != 1 {
		t.Fatalf("calls: %d and %d", first.calls.Load(), second.calls.Load())
	}
	second.stop()
	err := pool.Call(t.Context(), "echo", nil, nil)
	if !errors.Is(err, thriftconn.ErrNotSent) || errors.Is(err, thriftconn.ErrMisconfigured) || strings.Count(err.Error(), "cannot connect") != 3 {
		t.Fatalf("got %v", err)
	}
}

func says(answer string) func(*server, net.Conn) {
	return func(_ *server, c net.Conn) {
		_, _ = io.WriteString(c, answer)
		_, _ = io.Copy(io.Discard, c)
	}
}

func wantMistake(t *testing.T, config thriftconn.Config, cause string) {
	t.Helper()
	config.OnConnect = greet
	err := open(t, config).Call(t.Context(), "echo", nil, nil)
	if !errors.Is(err, thriftconn.ErrMisconfigured) || !errors.Is(err, thriftconn.ErrNotSent) || errors.Is(err, thriftconn.ErrReplyLost) || !strings.Contains(err.Error(), cause) {
		t.Fatalf("got %v, want a lasting failure to send that says %q", err, cause)
	}
}

func TestWrongPort(t *testing.T) {
	for cause, serve := range map[string]func(*server, net.Conn){
		"speaks HTTP":           says("HTTP/1.1 400 Bad Request\r\n\r\n"),
		"speaks SSH":            says("SSH-2.0-OpenSSH_9.2\r\n"),
		"expects TLS":           says("\x15\x03\x03\x00\x02\x02\x50"),
		"expects a SASL":        says("\x04\x00\x00\x00\x13Invalid status -128"),
		"no answer within":      says(""),
		"closed the connection": func(*server, net.Conn) {},
		"is not Thrift": func(_ *server, c net.Conn) {
			for err := error(nil); err == nil; {
				_, err = io.WriteString(c, strings.Repeat("garbage", 100))
			}
		},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			wantMistake(t, thriftconn.Config{URIs: []string{listen(t, serve).uri}, Timeout: 2 * time.Second}, cause)
		})
	}
}
