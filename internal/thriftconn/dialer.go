package thriftconn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// dialer opens connections, and remembers which servers to try last.
type dialer struct {
	config    Config
	endpoints []Endpoint
	// proven is set once any server has answered a call. From then on, silence is an outage and not a mistake.
	proven atomic.Bool

	mu     sync.Mutex
	failed []Endpoint // the most recent failure is last
}

func newDialer(config Config) (*dialer, error) {
	if len(config.URIs) == 0 {
		return nil, errors.New("no server URI is set")
	}
	d := &dialer{config: config}
	for _, uri := range config.URIs {
		e, err := ParseURI(uri)
		if err != nil {
			return nil, err
		}
		d.endpoints = append(d.endpoints, e)
	}
	return d, nil
}

func (d *dialer) avoid(e Endpoint) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.failed = append(slices.DeleteFunc(d.failed, func(other Endpoint) bool { return other == e }), e)
}

func (d *dialer) byPreference(endpoints []Endpoint) []Endpoint {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.SortedStableFunc(slices.Values(endpoints), func(a, b Endpoint) int {
		return slices.Index(d.failed, a) - slices.Index(d.failed, b)
	})
}

func (d *dialer) connect(ctx context.Context) (*conn, error) {
	var failures []error
	for _, e := range d.byPreference(d.endpoints) {
		c, err := d.connectTo(ctx, e)
		if err == nil {
			return c, nil
		}
		d.avoid(e)
		failures = append(failures, fmt.Errorf("cannot connect to %s: %w", e, err))
	}
	err := errors.Join(failures...)
	mayPass := slices.ContainsFunc(failures, func(err error) bool { return !errors.Is(err, ErrMisconfigured) })
	if mayPass && d.proven.Load() {
		// The server that worked is down for now, whatever is wrong with the others.
		return nil, errors.New(err.Error())
	}
	return nil, err
}

func (d *dialer) connectTo(ctx context.Context, e Endpoint) (*conn, error) {
	ctx, cancel := d.withTimeout(ctx)
	defer cancel()
	socket, err := d.openSocket(ctx, e)
	if err != nil {
		return nil, err
	}
	c := newConn(d, e, socket)
	if d.config.OnConnect != nil {
		c.greeting = true
		if err := d.config.OnConnect(ctx, c); err != nil {
			socket.close()
			return nil, withoutOutcome{err}
		}
		c.greeting = false
	}
	return c, nil
}

var errTimeout = errors.New("no answer")

func (d *dialer) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, d.config.Timeout, fmt.Errorf("%w within the timeout of %s", errTimeout, d.config.Timeout))
}
