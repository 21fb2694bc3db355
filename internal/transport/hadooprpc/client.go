// Package hadooprpc calls a Hadoop server over Hadoop's own RPC protocol, with Kerberos and failover. It is for the
// operations of the NameNode that WebHDFS lacks.
package hadooprpc

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"terraform-provider-metastore/internal/transport/kerberos"
	"terraform-provider-metastore/internal/transport/retry"
	"terraform-provider-metastore/internal/transport/sasl"
)

// Config says whom to call, and as whom.
type Config struct {
	// Addresses are the host:port of the servers, of which one is active at a time.
	Addresses []string
	// Protocol is the name of the Java interface whose methods are called.
	Protocol string
	// User is what the client claims to be without Kerberos.
	User string
	// Kerberos may be nil.
	Kerberos *kerberos.Login
	// ServicePrincipal may hold _HOST. It defaults to the service that the server names, on the host of its address.
	ServicePrincipal string
	// Timeout bounds one attempt, and how long a call waits for a server to become active.
	Timeout time.Duration
}

// Client is safe for concurrent use. It sends one call at a time, over one connection that it opens on first use.
type Client struct {
	config Config
	id     [16]byte

	mutex    sync.Mutex
	lastCall int32
	// current is the position of the address to try first. open is the connection to it, or nil.
	current int
	open    *conn
}

// ParseAddress returns the host:port of an address, which may also be written as hdfs://host:port or without its port.
func ParseAddress(text string) (string, error) {
	address := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "hdfs://"), "/")
	if !strings.Contains(address, ":") {
		address += ":8020"
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil || host == "" || port == "" || strings.Trim(port, "0123456789") != "" || strings.ContainsAny(host, "/@, ") {
		return "", errors.New("a NameNode's RPC address has the form host:port, such as nn1:8020")
	}
	return address, nil
}

// New takes addresses that ParseAddress has returned. It does not connect.
func New(config Config) *Client {
	c := &Client{config: config}
	_, _ = rand.Read(c.id[:])
	return c
}

// Call sends a request to the active server, and returns its response.
//
// After a lost reply it sends the request again under the same call id, as Hadoop's own client does. The NameNodes keep
// the ids of the writes that they have carried out, also across a failover, and answer a repeat from that record.
func (c *Client) Call(ctx context.Context, method string, request Message) (Fields, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.lastCall++
	pending := &call{
		id:       c.lastCall,
		messages: []Message{Message{}.WithText(1, method).WithText(2, c.config.Protocol).WithInt(3, 1), request},
	}
	pauses := retry.Backoff{First: 100 * time.Millisecond, Longest: 2 * time.Second}
	for start := time.Now(); ; {
		response, again, err := c.tryEach(ctx, pending)
		if again && time.Since(start) < c.config.Timeout && pauses.Wait(ctx) == nil {
			continue
		}
		if err != nil && pending.inDoubt {
			err = fmt.Errorf("%w: %w", ErrReplyLost, err)
		}
		return response, err
	}
}

// call is one request through all of its attempts.
type call struct {
	id       int32
	messages []Message
	attempts int32
	// inDoubt is set from an attempt that got no reply until one that gets the active server's.
	inDoubt bool
}

// tryEach goes through the servers once. again is set if a failover may be under way.
func (c *Client) tryEach(ctx context.Context, pending *call) (_ Fields, again bool, _ error) {
	var failures []error
	failingOver := false
	for range c.config.Addresses {
		response, err := c.try(ctx, pending)
		remote, answered := errors.AsType[*RemoteError](err)
		if err == nil || answered && !remote.passing() {
			pending.inDoubt = pending.inDoubt && answered && remote.fatal
			return response, false, err
		}
		if _, refused := errors.AsType[sasl.LoginError](err); refused || errors.Is(err, ErrNoKerberos) || errors.Is(err, errMalformed) {
			return Fields{}, false, fmt.Errorf("%s: %w", c.config.Addresses[c.current], err)
		}
		failingOver = failingOver || answered
		failures = append(failures, fmt.Errorf("%s: %w", c.config.Addresses[c.current], err))
		c.current = (c.current + 1) % len(c.config.Addresses)
	}
	return Fields{}, failingOver || pending.inDoubt, fmt.Errorf("no active NameNode answered: %w", errors.Join(failures...))
}

// try makes one attempt on the current server.
func (c *Client) try(ctx context.Context, pending *call) (response Fields, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	address := c.config.Addresses[c.current]
	isNew := c.open == nil
	if isNew {
		socket, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return response, err
		}
		c.open = &conn{socket: socket, clientID: c.id[:]}
	}
	open := c.open
	stopWatching := context.AfterFunc(ctx, func() { _ = open.socket.SetDeadline(time.Now()) })
	defer func() {
		if !stopWatching() || !keepsConnection(err) {
			_ = open.socket.Close()
			c.open = nil
		}
	}()
	if isNew {
		host, _, _ := net.SplitHostPort(address)
		if err := open.open(ctx, c.config, host); err != nil {
			return response, err
		}
	}
	err = open.send(open.packet(pending.id, pending.attempts, pending.messages...))
	pending.attempts++
	if err == nil {
		response, err = open.receive(pending.id)
	}
	if _, answered := errors.AsType[*RemoteError](err); err != nil && !answered && !errors.Is(err, errMalformed) {
		pending.inDoubt = true
	}
	return response, err
}
