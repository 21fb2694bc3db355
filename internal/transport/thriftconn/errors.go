package thriftconn

import (
	"errors"
	"fmt"

	"github.com/apache/thrift/lib/go/thrift"
)

// Each error of a call is an *ApplicationError, or matches either ErrNotSent or ErrReplyLost.
var (
	// ErrNotSent means that the server certainly got no whole request.
	ErrNotSent = errors.New("the request was not sent")
	// ErrReplyLost means that the server may have acted on the request.
	ErrReplyLost = errors.New("the reply was lost")
	// ErrMisconfigured accompanies either of those when trying again cannot help: a wrong port, protocol or login.
	ErrMisconfigured = errors.New("the connection settings do not suit the server")
)

// ApplicationError is the server's report of a failure that the method does not declare.
type ApplicationError struct {
	Message string `thrift:"1"`
	Type    int32  `thrift:"2"`
}

func (e *ApplicationError) Error() string {
	if e.Message == "" {
		return fmt.Sprintf("the server failed with Thrift error type %d and no message", e.Type)
	}
	return e.Message
}

// UnknownMethod reports whether the server lacks the method, and so did nothing.
func (e *ApplicationError) UnknownMethod() bool { return e.Type == thrift.UNKNOWN_METHOD }

// markedError matches a sentinel without adding the sentinel's words to the message.
type markedError struct {
	error
	mark error
}

func (e markedError) Unwrap() []error { return []error{e.error, e.mark} }

func notSent(err error) error       { return markedError{err, ErrNotSent} }
func replyLost(err error) error     { return markedError{err, ErrReplyLost} }
func misconfigured(err error) error { return markedError{err, ErrMisconfigured} }

// withoutOutcome hides the outcome of a call made while connecting, which says nothing of the caller's own request.
type withoutOutcome struct{ error }

func (e withoutOutcome) Is(target error) bool {
	return target != ErrReplyLost && errors.Is(e.error, target)
}

func (e withoutOutcome) As(target any) bool {
	_, application := target.(**ApplicationError)
	return !application && errors.As(e.error, target)
}
