package thriftconn

import (
	"context"
	"errors"
	"io"
	"net"
)

// socket is a link over one TCP connection.
type socket struct {
	tcp *net.TCPConn
	// stream is tcp under its layers of TLS, SASL or framing. Each Write is one message.
	stream io.ReadWriter
}

// interruptibly runs talk, and closes the connection under it if ctx ends first.
func (s *socket) interruptibly(ctx context.Context, talk func() error) error {
	stop := context.AfterFunc(ctx, s.close)
	err := talk()
	if !stop() && errors.Is(err, net.ErrClosed) {
		return context.Cause(ctx)
	}
	return err
}

func (s *socket) exchange(ctx context.Context, request []byte, read func(io.Reader) error) error {
	err := s.interruptibly(ctx, func() error {
		_, err := s.stream.Write(request)
		return err
	})
	if err != nil {
		return notSent(err)
	}
	return s.interruptibly(ctx, func() error { return read(s.stream) })
}

func (s *socket) close() { _ = s.tcp.Close() }
