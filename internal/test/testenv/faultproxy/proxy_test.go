package faultproxy

import (
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
)

// ping is a strict binary call of the method "ping", with sequence number 7 and one string argument.
const ping = "\x80\x01\x00\x01\x00\x00\x00\x04ping\x00\x00\x00\x07" + "\x0b\x00\x01\x00\x00\x00\x05hello" + "\x00"

// startEcho answers each whole message with itself, and counts them.
func startEcho(t *testing.T) (string, *atomic.Int32) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	var served atomic.Int32
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		for m := range readMessages(t.Context(), conn) {
			served.Add(1)
			_, _ = conn.Write(m.raw)
		}
		_ = conn.Close()
	}()
	return listener.Addr().String(), &served
}

func TestFaults(t *testing.T) {
	for fault, want := range map[Fault]struct {
		served int32
		answer thrift.TMessageType
	}{
		"":            {2, thrift.CALL},
		LoseRequest:   {1, 0},
		CutRequest:    {1, 0},
		DelayRequest:  {2, thrift.CALL},
		LoseReply:     {2, 0},
		CutReply:      {2, 0},
		DelayReply:    {2, thrift.CALL},
		Refuse:        {1, thrift.EXCEPTION},
		UnknownMethod: {1, thrift.EXCEPTION},
	} {
		t.Run(string(fault), func(t *testing.T) {
			server, served := startEcho(t)
			proxy := Start(t, server)
			proxy.Reset(On("ping", 2, Action{Fault: fault, Delay: time.Millisecond}))
			conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", proxy.Addr)
			if err != nil {
				t.Fatal(err)
			}
			answers := readMessages(t.Context(), conn)
			_, _ = conn.Write([]byte(ping))
			if first := <-answers; string(first.raw) != ping {
				t.Fatalf("the first call came back as %q", first.raw)
			}
			_, _ = conn.Write([]byte(ping))
			var answer thrift.TMessageType
			if second, open := <-answers; open {
				answer = thrift.TMessageType(second.raw[3])
			}
			proxy.Drain()
			if answer != want.answer || served.Load() != want.served || proxy.Count("ping") != 2 {
				t.Errorf("answer %d after %d calls served and %v recorded, want %+v", answer, served.Load(), proxy.Methods(), want)
			}
		})
	}
}
