package faultproxy

import (
	"bytes"
	"strings"
	"time"
)

// Call is one request, as the proxy read it from a client.
type Call struct {
	Method string
	// Nth counts the calls of this method since the last Reset, from 1.
	Nth int
	// Request is the whole message. Strings stand in it as they are.
	Request []byte
}

// IsRead reports whether a method changes nothing on the server.
func IsRead(method string) bool {
	return strings.HasPrefix(operation(method), "get") || method == "set_ugi"
}

// operation is a method's name without what tells its older and newer forms apart. On, Always and Count
// take a method in any of its forms, so that one test serves every line.
func operation(method string) string {
	method = strings.Replace(method, "fetch_", "get_", 1)
	return strings.TrimSuffix(strings.TrimSuffix(method, "_req"), "_with_environment_context")
}

// Mentions reports whether the text occurs in the call's arguments.
func (c Call) Mentions(text string) bool { return bytes.Contains(c.Request, []byte(text)) }

// Fault is a way for a call to go wrong. The empty one lets it pass.
type Fault string

// The faults. A loss or a cut ends the connection, unless Action.Silent is set.
const (
	LoseRequest Fault = "lose request"
	LoseReply   Fault = "lose reply"
	// CutRequest and CutReply forward the first half of the message.
	CutRequest Fault = "cut request"
	CutReply   Fault = "cut reply"
	// DelayRequest forwards the request after Action.Delay, even if the client has gone by then.
	DelayRequest Fault = "delay request"
	DelayReply   Fault = "delay reply"
	// StrandRequest ends the client's connection at once, and forwards the request all the same, after
	// Action.BeforeRequest. To the client that is a timeout without the wait.
	StrandRequest Fault = "strand request"
	// Refuse answers with an application exception, and does not forward the request.
	Refuse Fault = "refuse"
	// UnknownMethod answers as a server that lacks the method does.
	UnknownMethod Fault = "unknown method"
)

// Action is what the proxy does with one call. The zero value passes it on.
type Action struct {
	Fault Fault
	Delay time.Duration
	// Silent leaves the connection open after a loss or a cut, so that the client runs into its timeout.
	Silent bool
	// Request takes the place of the client's, unless it is nil.
	Request []byte
	// EditReply, if set, returns what the client gets in place of the server's reply.
	EditReply func([]byte) []byte
	// Message is the text of a refusal, in place of the usual one.
	Message string
	// BeforeRequest runs before the server sees the request, and BeforeReply once the server has answered. They hold up
	// this connection alone.
	BeforeRequest, BeforeReply func()
}

// Rule chooses the action for a call. The proxy consults it for one call at a time, so it needs no lock of its own,
// and must not call the proxy. An action's callbacks may.
type Rule func(Call) Action

// On applies the action to the nth call of a method, and passes all others.
func On(method string, nth int, action Action) Rule {
	return func(call Call) Action {
		if operation(call.Method) == operation(method) && call.Nth == nth {
			return action
		}
		return Action{}
	}
}

// Always applies the action to every call of a method.
func Always(method string, action Action) Rule {
	return func(call Call) Action {
		if operation(call.Method) == operation(method) {
			return action
		}
		return Action{}
	}
}
