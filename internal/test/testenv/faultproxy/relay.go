package faultproxy

import (
	"cmp"
	"context"
	"net"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
)

// link is one client's connection and its twin to the server.
type link struct {
	client, server net.Conn
	replies        <-chan message
}

// relay serves one client until either side hangs up or a fault ends the connection.
func (p *Proxy) relay(ctx context.Context, client net.Conn, address string) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	server, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })

	requests := readMessages(ctx, client)
	l := link{client: client, server: server, replies: readMessages(ctx, server)}
	for {
		select {
		case <-l.replies:
			return
		case request, open := <-requests:
			if !open {
				return
			}
			action := p.begin(request)
			answered := l.exchange(ctx, request, action)
			p.end()
			if !answered {
				if action.Silent {
					<-requests
				}
				return
			}
		}
	}
}

// exchange carries out the action, and reports whether the client got a whole answer.
func (l link) exchange(ctx context.Context, request message, action Action) bool {
	if action.Fault == StrandRequest {
		_ = l.client.Close()
	}
	if action.Request != nil {
		request.raw = action.Request
	}
	if action.BeforeRequest != nil {
		action.BeforeRequest()
	}
	if action.Fault == Refuse {
		return refuse(ctx, l.client, request, thrift.INTERNAL_ERROR, cmp.Or(action.Message, "Internal error processing "+request.method)) == nil
	}
	if action.Fault == UnknownMethod {
		return refuse(ctx, l.client, request, thrift.UNKNOWN_METHOD, "Invalid method name: '"+request.method+"'") == nil
	}
	if !action.forward(ctx, l.server, request, LoseRequest, CutRequest, DelayRequest) {
		return false
	}
	reply, open := <-l.replies
	if !open {
		return false
	}
	if action.BeforeReply != nil {
		action.BeforeReply()
	}
	if action.EditReply != nil {
		reply.raw = action.EditReply(reply.raw)
	}
	return action.forward(ctx, l.client, reply, LoseReply, CutReply, DelayReply)
}

// forward sends a message in the direction that the three faults belong to, and reports whether all of it went.
func (a Action) forward(ctx context.Context, to net.Conn, m message, lose, cut, delay Fault) bool {
	if a.Fault == lose {
		return false
	}
	if a.Fault == cut {
		_, _ = to.Write(m.raw[:len(m.raw)/2])
		return false
	}
	if a.Fault == delay {
		select {
		case <-time.After(a.Delay):
		case <-ctx.Done():
			return false
		}
	}
	_, err := to.Write(m.raw)
	return err == nil
}
