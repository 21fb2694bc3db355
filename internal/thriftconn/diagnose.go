package thriftconn

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"syscall"
)

var (
	binaryStart  = []byte{0x80, 0x01}
	compactStart = []byte{0x82}
)

// checkReplyStart makes sure that a reply is in the expected protocol before any length in it is believed.
func checkReplyStart(reply *bufio.Reader, compact bool) error {
	start, err := reply.Peek(2)
	if err != nil {
		return err
	}
	if compact && bytes.HasPrefix(start, compactStart) || !compact && bytes.HasPrefix(start, binaryStart) {
		return nil
	}
	start, _ = reply.Peek(reply.Buffered())
	return wrongProtocol(start)
}

// wrongProtocol names the protocol that a server's first bytes belong to.
func wrongProtocol(start []byte) error {
	cause := fmt.Sprintf("the server's answer, which starts %.24q, is not Thrift: check the host and port", start)
	for _, known := range []struct{ prefix, cause string }{
		{"HTTP", "the server speaks HTTP: use an http:// URI, or check the port"},
		{"SSH-", "the server speaks SSH: check the port"},
		{"\x15\x03", "the server expects TLS: add a tls block"},
		{"\x03\x00", expectsSASL},
		{"\x04\x00", expectsSASL},
	} {
		if bytes.HasPrefix(start, []byte(known.prefix)) {
			cause = known.cause
		}
	}
	return misconfigured(errors.New(cause))
}

const expectsSASL = "the server expects a SASL login: add a kerberos block, or an auth block with a password"

func hungUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

// explainSilence words a hang-up or a timeout. Servers meet a protocol that they do not expect with either, so until
// one has answered, the settings are the likely cause.
func (d *dialer) explainSilence(err error) error {
	if hungUp(err) {
		err = fmt.Errorf("the server closed the connection (%w)", err)
	} else if !errors.Is(err, errTimeout) {
		return err
	}
	if d.proven.Load() {
		return err
	}
	return misconfigured(fmt.Errorf("%w: check the port, and that the settings for TLS, login, framing and protocol match the server's", err))
}
