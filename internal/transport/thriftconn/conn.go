package thriftconn

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"terraform-provider-metastore/internal/transport/thriftcodec"
)

// link carries encoded messages to one server and back.
type link interface {
	// exchange sends request and passes the reply to read. An error that does not match ErrNotSent leaves the outcome open.
	exchange(ctx context.Context, request []byte, read func(io.Reader) error) error
	// alive reports, without waiting, whether an idle link still looks usable.
	alive() bool
	close()
}

// conn makes one call at a time over a link.
type conn struct {
	dialer   *dialer
	endpoint Endpoint
	link     link
	compact  bool
	replies  *bufio.Reader
	sequence int32
	greeting bool // OnConnect is running, and the dialer names the endpoint in errors
	broken   bool
}

func (c *conn) Call(ctx context.Context, method string, args, result any) error {
	if ctx.Err() != nil {
		return notSent(ctx.Err())
	}
	if c.broken {
		return notSent(fmt.Errorf("the connection to %s broke during an earlier call", c.endpoint))
	}
	c.sequence++
	request, err := c.encode(ctx, method, args)
	if err != nil {
		return notSent(misconfigured(fmt.Errorf("cannot encode the call %s: %w", method, err)))
	}
	timeout, _ := ctx.Value(replyTimeoutKey{}).(time.Duration)
	if timeout == 0 || c.greeting {
		timeout = c.dialer.config.Timeout
	}
	ctx, cancel := withTimeout(ctx, timeout)
	defer cancel()
	var refusal *ApplicationError
	err = c.link.exchange(ctx, request, func(reply io.Reader) (err error) {
		refusal, err = c.decode(ctx, reply, method, result)
		return err
	})
	if err != nil {
		c.broken = true
		return c.describe(method, err)
	}
	c.dialer.proven.Store(true)
	if refusal == nil {
		return nil
	}
	// After any other kind, the server may have left part of the request unread.
	c.broken = !refusal.UnknownMethod() && refusal.Type != thrift.INTERNAL_ERROR
	return refusal
}

func (c *conn) describe(method string, err error) error {
	sent := !errors.Is(err, ErrNotSent)
	err = c.dialer.explain(err)
	if !c.greeting {
		err = fmt.Errorf("%s on %s: %w", method, c.endpoint, err)
	}
	if sent {
		return replyLost(err)
	}
	return err
}

var protocolLimits = &thrift.TConfiguration{MaxMessageSize: thriftcodec.MaxMessageSize}

func (c *conn) protocol(transport thrift.TTransport) thrift.TProtocol {
	if c.compact {
		return thrift.NewTCompactProtocolConf(transport, protocolLimits)
	}
	return thrift.NewTBinaryProtocolConf(transport, protocolLimits)
}

func (c *conn) encode(ctx context.Context, method string, args any) ([]byte, error) {
	if args == nil {
		args = struct{}{}
	}
	if service := c.dialer.config.Service; service != "" {
		method = service + thrift.MULTIPLEXED_SEPARATOR + method
	}
	buffer := &thrift.TMemoryBuffer{Buffer: new(bytes.Buffer)}
	p := c.protocol(buffer)
	err := errors.Join(p.WriteMessageBegin(ctx, method, thrift.CALL, c.sequence), thriftcodec.Write(ctx, p, args), p.WriteMessageEnd(ctx))
	if buffer.Len() > thriftcodec.MaxMessageSize {
		return nil, errTooLarge
	}
	return buffer.Bytes(), err
}

func (c *conn) decode(ctx context.Context, reply io.Reader, method string, result any) (*ApplicationError, error) {
	// Given a deadline, the protocols retry reads that time out. The link alone decides when to give up.
	ctx = context.WithoutCancel(ctx)
	c.replies.Reset(&sizeLimit{reply, thriftcodec.MaxMessageSize})
	if err := checkReplyStart(c.replies, c.compact); err != nil {
		return nil, err
	}
	p := c.protocol(&thrift.StreamTransport{Reader: c.replies})
	name, kind, sequence, err := p.ReadMessageBegin(ctx)
	if err != nil {
		return nil, err
	}
	var refusal *ApplicationError
	switch {
	case kind == thrift.EXCEPTION:
		refusal = new(ApplicationError)
		result = refusal
	case kind != thrift.REPLY || sequence != c.sequence || name != method && name != c.dialer.config.Service+thrift.MULTIPLEXED_SEPARATOR+method:
		return nil, fmt.Errorf("the server's message (%.40q, number %d) is not the reply to this call", name, sequence)
	case result == nil:
		result = new(struct{})
	}
	if err := thriftcodec.Read(ctx, p, result); err != nil {
		return nil, err
	}
	return refusal, p.ReadMessageEnd(ctx)
}

var errTooLarge = misconfigured(fmt.Errorf("the message is larger than the limit of %d MiB", thriftcodec.MaxMessageSize>>20))

type sizeLimit struct {
	r    io.Reader
	left int
}

func (l *sizeLimit) Read(p []byte) (int, error) {
	if l.left == 0 {
		return 0, errTooLarge
	}
	n, err := l.r.Read(p[:min(len(p), l.left)])
	l.left -= n
	return n, err
}
