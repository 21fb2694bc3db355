// Package sasl logs in to a Thrift or Hadoop server with the PLAIN or GSSAPI mechanism.
package sasl

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/transport/kerberos"
)

// Mechanism is a way to log in. It is safe for concurrent use.
type Mechanism interface {
	// start returns the state of a login to host, and the first message of that login.
	start(ctx context.Context, host string) (conversation, []byte, error)
	name() string
}

type conversation interface {
	answer(challenge []byte) ([]byte, error)
	// done reports whether the client's part is over, and how messages are protected from then on.
	done() (Layer, bool)
	// advice says what to check when the server refuses.
	advice() string
}

// Layer protects each frame after the login.
type Layer interface {
	Wrap(message []byte) ([]byte, error)
	Unwrap(frame []byte) ([]byte, error)
}

// LoginError is a failure that trying again cannot mend.
type LoginError struct{ error }

func (e LoginError) Unwrap() error { return e.error }

// ErrNotAdmitted means that the login was valid, and that the server does not let that user in.
var ErrNotAdmitted = errors.New("the server does not admit this user")

// ProtocolError holds the first bytes of an answer that is not SASL.
type ProtocolError struct{ Start []byte }

func (e ProtocolError) Error() string { return fmt.Sprintf("the answer %q is not SASL", e.Start) }

const (
	statusStart byte = iota + 1
	statusOK
	statusBad
	statusError
	statusComplete
)

// maxMessageSize leaves room for the largest tickets of Active Directory.
const maxMessageSize = 1 << 20

// Negotiate logs in over server. From then on messages travel in frames, through the Layer unless that is nil.
// ctx bounds only the wait for a KDC: the caller interrupts reads and writes.
func Negotiate(ctx context.Context, server io.ReadWriter, mechanism Mechanism, host string) (Layer, error) {
	opening := encode(statusStart, []byte(mechanism.name()))
	return Converse(ctx, mechanism, host, func(token []byte, last bool) ([]byte, bool, error) {
		status := statusOK
		if last {
			status = statusComplete
		}
		if _, err := server.Write(slices.Concat(opening, encode(status, token))); err != nil {
			return nil, false, err
		}
		opening = nil
		status, challenge, err := receive(server)
		if status == statusBad || status == statusError {
			err = cmp.Or[error](err, refusedWith(challenge))
		}
		return challenge, status == statusComplete, err
	})
}

// Exchange carries one of the client's tokens to the server, in whichever protocol. It returns the server's challenge,
// and whether the server holds the login to be complete.
type Exchange func(token []byte, last bool) (challenge []byte, complete bool, err error)

// refusedWith holds the words with which a Thrift server refused a login.
type refusedWith string

func (r refusedWith) Error() string { return string(r) }

// Converse takes a mechanism through its steps. It is Negotiate for a protocol other than Thrift.
func Converse(ctx context.Context, mechanism Mechanism, host string, exchange Exchange) (Layer, error) {
	talk, token, err := mechanism.start(ctx, host)
	if errors.Is(err, kerberos.ErrUnreachable) {
		return nil, err
	} else if err != nil {
		return nil, LoginError{err}
	}
	for {
		layer, done := talk.done()
		challenge, complete, err := exchange(token, done)
		words, refused := errors.AsType[refusedWith](err)
		switch {
		case refused:
			return nil, LoginError{refusal(mechanism, talk, string(words))}
		case err != nil:
			return nil, err
		case done != complete:
			return nil, LoginError{fmt.Errorf("the server did not follow the steps of SASL %s", mechanism.name())}
		case done:
			return layer, nil
		}
		if token, err = talk.answer(challenge); err != nil {
			return nil, LoginError{err}
		}
	}
}

// Detect returns nil if the server speaks SASL. It asks for a mechanism that does not exist, so it spends the connection.
func Detect(server io.ReadWriter) error {
	if _, err := server.Write(encode(statusStart, []byte("CONNECTION-CHECK"))); err != nil {
		return err
	}
	_, _, err := receive(server)
	return err
}

func refusal(mechanism Mechanism, talk conversation, words string) error {
	advice := talk.advice()
	switch words {
	case "Unsupported mechanism type PLAIN":
		advice = "it takes no passwords, so use a kerberos block"
	case "Unsupported mechanism type GSSAPI":
		advice = "it does not use Kerberos, so use an auth block with a password"
	}
	// These are Java's words for a valid login that the server's own check turns away.
	if strings.Contains(words, "Problem with callback handler") {
		return fmt.Errorf("%w: %.300q", ErrNotAdmitted, words)
	}
	return fmt.Errorf("the server refused the %s login with %.300q: %s", mechanism.name(), words, advice)
}

func encode(status byte, payload []byte) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{status}, uint32(len(payload))), payload...)
}

func receive(server io.Reader) (status byte, payload []byte, err error) {
	header := make([]byte, 5)
	if _, err := io.ReadFull(server, header); err != nil {
		return 0, nil, err
	}
	status, size := header[0], binary.BigEndian.Uint32(header[1:])
	if status < statusOK || status > statusComplete || size > maxMessageSize {
		return 0, nil, ProtocolError{header}
	}
	payload = make([]byte, size)
	_, err = io.ReadFull(server, payload)
	return status, payload, err
}
