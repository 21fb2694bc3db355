package catalog

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"
)

// agentPrefix starts the agent string of this provider's locks, and follows the host name of its transactions, which
// store no agent. Any release may free what an earlier one left, so it never changes.
const agentPrefix = "terraform-provider-metastore/"

// hold is one write's transaction and lock, from the first request until the release.
type hold struct {
	locker  Locker
	config  Config
	timeout time.Duration
	// tag is unique to this hold, and is part of host, so that both lock and transaction can be found without their ids.
	tag, host string

	transaction, lock int64
	// strays is set once a reply was lost, after which the server may have more under the tag than these two ids.
	strays bool

	stopBeating func()
	failure     atomic.Pointer[error]
}

func newHold(locker Locker, config Config, timeout time.Duration) *hold {
	tag := agentPrefix + rand.Text()
	// Without a host name the tag alone serves. The server's column holds 128 characters.
	machine, _ := os.Hostname()
	return &hold{locker: locker, config: config, timeout: timeout, tag: tag, host: machine[:min(len(machine), 64)] + " " + tag}
}

// keepAlive sends heartbeats until the release. An interrupt does not stop them, since a write in flight still needs its lock.
func (h *hold) keepAlive(ctx context.Context) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	h.stopBeating = func() {
		cancel()
		<-done
	}
	go func() {
		defer close(done)
		for sleep(ctx, min(h.timeout/4, 30*time.Second)) == nil && h.lost() == nil {
			h.beat(ctx)
		}
	}()
}

func (h *hold) beat(ctx context.Context) {
	if err := h.locker.Heartbeat(ctx, h.transaction, h.lock); err != nil && ctx.Err() == nil {
		// The cause is not wrapped: a heartbeat's lost reply is not a write's.
		h.failure.CompareAndSwap(nil, new(fmt.Errorf("the lock was lost, so nothing more was written. Apply again. Its heartbeat failed: %s", err.Error())))
	}
}

// lost returns an error once a heartbeat has failed.
func (h *hold) lost() error {
	if failure := h.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// release frees all that the hold has on the server, even after an interrupt. A failure is only a warning, because the
// write's own outcome stands.
func (h *hold) release(ctx context.Context) {
	if h.stopBeating != nil {
		h.stopBeating()
	}
	ctx = context.WithoutCancel(ctx)
	var err error
	switch {
	case h.transaction != 0:
		// An abort would undo nothing, and would stay in the server's list until a compactor cleans it.
		if h.locker.CommitTransaction(ctx, h.transaction) != nil {
			err = h.locker.AbortTransaction(ctx, h.transaction)
		}
	case h.lock != 0:
		err = h.locker.Unlock(ctx, h.lock)
	}
	h.transaction, h.lock = 0, 0
	if h.strays {
		err = errors.Join(err, h.freeStrays(ctx))
	}
	if err != nil {
		warn(ctx, fmt.Sprintf("A lock or transaction tagged %s may be left on the server: %v\n\nThe next apply frees it once it is %s old. "+
			"The metastore_locks data source shows it until then.", h.tag, err, h.timeout))
	}
}
