package hadooprpc

import (
	"errors"
	"slices"
	"strings"
)

var (
	// ErrNoKerberos means that the server would take a plain user name. The client never falls back on one.
	ErrNoKerberos = errors.New("the server does not use Kerberos")
	// ErrReplyLost means that a call was sent, and that no server said what became of it.
	ErrReplyLost = errors.New("no reply came")
)

// RemoteError is an exception from the server, which means that the call was not carried out.
type RemoteError struct {
	// Exception is the class's name, without its package.
	Exception string
	Message   string
	// fatal is set if the server closes the connection, as it does when it refuses a login.
	fatal bool
}

func newRemoteError(header Fields) *RemoteError {
	const fatalStatus = 2
	class := header.Text(4)
	message, _, _ := strings.Cut(header.Text(5), "\n")
	return &RemoteError{Exception: class[strings.LastIndex(class, ".")+1:], Message: message, fatal: header.Int(2) == fatalStatus}
}

func (e *RemoteError) Error() string {
	return "the NameNode answered " + e.Exception + ": " + e.Message
}

// RefusesLogin tells a refusal of the connection from a refusal of one call.
func (e *RemoteError) RefusesLogin() bool { return e.fatal && !e.passing() }

// passing reports whether another server, or this one a little later, may take the call.
func (e *RemoteError) passing() bool {
	return slices.Contains([]string{"StandbyException", "ObserverRetryOnActiveException", "RetriableException"}, e.Exception)
}
