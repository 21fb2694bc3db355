// Package faultproxy stands between a client and a server of unframed binary Thrift, on loopback. It records every
// call, and loses, delays, cuts or refuses those that a rule picks.
package faultproxy

import (
	"context"
	"net"
	"slices"
	"sync"
	"testing"
)

// Proxy is safe for concurrent use.
type Proxy struct {
	// Addr is host:port, and URI the same with thrift:// in front.
	Addr, URI string

	mu       sync.Mutex
	rule     Rule
	methods  []string
	counts   map[string]int
	inFlight int
	idle     *sync.Cond
}

// Start serves until the test ends, and passes every call to the server at host:port until it is given a rule.
func Start(t testing.TB, server string) *Proxy {
	t.Helper()
	// The test's own context ends before its clean-ups, which may still need the proxy.
	ctx, cancel := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{Addr: listener.Addr().String(), URI: "thrift://" + listener.Addr().String(), counts: map[string]int{}}
	p.idle = sync.NewCond(&p.mu)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { p.relay(ctx, client, server) })
		}
	})
	t.Cleanup(func() {
		cancel()
		_ = listener.Close()
		running.Wait()
	})
	return p
}

// Reset forgets the calls so far, and consults the rule for those to come. A nil rule passes them all.
func (p *Proxy) Reset(rule Rule) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rule, p.methods = rule, nil
	clear(p.counts)
}

// Methods lists the method of each call since the last Reset, in order of arrival, whatever became of it.
func (p *Proxy) Methods() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.methods)
}

// Count is the number of calls of a method since the last Reset.
func (p *Proxy) Count(method string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.counts[operation(method)]
}

// Drain waits until no call is in flight, so that a delayed request has reached the server and been answered.
func (p *Proxy) Drain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.inFlight > 0 {
		p.idle.Wait()
	}
}

func (p *Proxy) begin(request message) Action {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inFlight++
	p.methods = append(p.methods, request.method)
	p.counts[operation(request.method)]++
	if p.rule == nil {
		return Action{}
	}
	return p.rule(Call{Method: request.method, Nth: p.counts[operation(request.method)], Request: request.raw})
}

func (p *Proxy) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inFlight--
	p.idle.Broadcast()
}
