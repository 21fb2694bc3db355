package faultproxy

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/apache/thrift/lib/go/thrift"
)

// message is one whole call or reply.
type message struct {
	method   string
	sequence int32
	raw      []byte
}

// readMessages sends each message that arrives, and closes the channel when the stream ends or stops being Thrift.
// Calls and replies alternate, so whatever was read by the end of a message belongs to it.
func readMessages(ctx context.Context, stream io.Reader) <-chan message {
	messages := make(chan message)
	go func() {
		defer close(messages)
		var raw bytes.Buffer
		protocol := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportR(io.TeeReader(stream, &raw)),
			&thrift.TConfiguration{TBinaryStrictRead: new(true)})
		for {
			raw.Reset()
			method, _, sequence, err := protocol.ReadMessageBegin(ctx)
			if err != nil || protocol.Skip(ctx, thrift.STRUCT) != nil {
				return
			}
			select {
			case messages <- message{method, sequence, bytes.Clone(raw.Bytes())}:
			case <-ctx.Done():
				return
			}
		}
	}()
	return messages
}

// refuse answers a request with an application exception.
func refuse(ctx context.Context, client io.Writer, request message, kind int32, text string) error {
	protocol := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportW(client), nil)
	return errors.Join(
		protocol.WriteMessageBegin(ctx, request.method, thrift.EXCEPTION, request.sequence),
		thrift.NewTApplicationException(kind, text).Write(ctx, protocol),
		protocol.Flush(ctx),
	)
}
