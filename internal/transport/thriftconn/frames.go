package thriftconn

import (
	"bytes"
	"encoding/binary"
	"io"

	"terraform-provider-metastore/internal/transport/sasl"
	"terraform-provider-metastore/internal/transport/thriftcodec"
)

// frames sends each Write as one length-prefixed frame, and reads frames as one stream.
type frames struct {
	stream io.ReadWriter
	layer  sasl.Layer // nil when frames are not protected
	unread bytes.Reader
}

func (f *frames) Write(message []byte) (n int, err error) {
	frame := message
	if f.layer != nil {
		if frame, err = f.layer.Wrap(message); err != nil {
			return 0, err
		}
	}
	if _, err := f.stream.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame...)); err != nil {
		return 0, err
	}
	return len(message), nil
}

func (f *frames) Read(p []byte) (int, error) {
	if f.unread.Len() == 0 {
		frame, err := f.next()
		if err != nil {
			return 0, err
		}
		f.unread.Reset(frame)
	}
	return f.unread.Read(p)
}

func (f *frames) next() ([]byte, error) {
	header := make([]byte, 4)
	if _, err := io.ReadFull(f.stream, header); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(header)
	if size == 0 || size > thriftcodec.MaxMessageSize {
		return nil, wrongProtocol(header)
	}
	var frame bytes.Buffer
	if _, err := io.CopyN(&frame, f.stream, int64(size)); err != nil {
		return nil, err
	}
	if f.layer == nil {
		return frame.Bytes(), nil
	}
	return f.layer.Unwrap(frame.Bytes())
}
