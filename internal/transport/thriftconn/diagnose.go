package thriftconn

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"

	"terraform-provider-metastore/internal/transport/sasl"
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

const (
	expectsTLS  = "expects TLS: add a tls block, or use https://"
	expectsSASL = "expects a SASL login: add a kerberos block, or an auth block with a password"
)

// wrongProtocol names the protocol that a server's first bytes belong to.
func wrongProtocol(start []byte) error {
	cause := fmt.Sprintf("answers %.24q, which is not Thrift as configured: check the host and port", start)
	switch has := func(prefix string) bool { return bytes.HasPrefix(start, []byte(prefix)) }; {
	case has("HTTP"):
		cause = "speaks HTTP: use an http:// URI, or check the port"
	case has("SSH-"):
		cause = "speaks SSH: check the port"
	case has("\x15\x03"):
		cause = expectsTLS
	case has("\x03\x00"), has("\x04\x00"):
		cause = expectsSASL
	}
	return misconfigured(errors.New("the server " + cause))
}

// errUnexplained marks a hang-up or a timeout from a server that has never answered.
var errUnexplained = errors.New("check the port, and that the settings for TLS, login, framing and protocol match the server's")

// explain words a failure on an open connection, and marks it if it will last.
func (d *dialer) explain(err error) error {
	if err == nil || errors.Is(err, ErrMisconfigured) {
		return err
	}
	if _, lasting := errors.AsType[sasl.LoginError](err); lasting {
		return misconfigured(err)
	}
	if other, ok := errors.AsType[sasl.ProtocolError](err); ok {
		return wrongProtocol(other.Start)
	}
	if advice := adviseOnTLS(err); advice != "" {
		return misconfigured(fmt.Errorf("%s (%w)", advice, err))
	}
	if hungUp(err) {
		err = fmt.Errorf("the server closed the connection (%w)", err)
	} else if !errors.Is(err, errTimeout) {
		return err
	}
	if d.proven.Load() {
		return err
	}
	return misconfigured(fmt.Errorf("%w: %w", err, errUnexplained))
}

func hungUp(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && (failure.Op == "read" || failure.Op == "write") || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

func adviseOnTLS(err error) string {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return "the server's certificate comes from an unknown CA: put that CA's certificate in the tls block's ca_file"
	}
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return "the server's certificate is for another name: use that name in the URI, or as the tls block's server_name"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "the server's certificate is not valid"
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return "the server does not use TLS: remove the tls block, use http:// for https://, or check the port"
	}
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		return "the server refused the TLS session: if it wants a client certificate, check the tls block's cert_file and key_file"
	}
	return ""
}
