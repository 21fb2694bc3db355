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

	// doubtsGrants is set where Locker.GrantsPastLocks.
	doubtsGrants bool

	transaction, lock int64
	// lockMayArrive is set when the transaction's request for its lock got no reply.
	lockMayArrive bool
	// strays counts what the server may have under the tag beside these two ids, since a call failed.
	strays int
	// straysDue is when the last request that got no reply counts as never having arrived.
	straysDue time.Time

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

// suspectStray notes that a failed call may have made a transaction or lock, or may yet.
func (h *hold) suspectStray(failure error) {
	if errors.Is(failure, ErrReplyLost) {
		h.straysDue = time.Now().Add(h.config.Settle)
	} else if !errors.Is(failure, ErrRefused) {
		return
	}
	h.strays++
}

// withdraw ends the hold's current request, even after an interrupt. What it cannot end becomes a stray.
func (h *hold) withdraw(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	var err error
	switch {
	case h.lockMayArrive:
		// Hive 4 still grants a lock to a committed transaction, and no call can free that lock. It refuses an aborted one.
		err = h.locker.AbortTransaction(ctx, h.transaction)
	case h.transaction != 0:
		// An abort would undo nothing, and would stay in the server's list until a compactor cleans it.
		if err = h.locker.CommitTransaction(ctx, h.transaction); errors.Is(err, ErrRefused) {
			err = h.locker.AbortTransaction(ctx, h.transaction)
		}
	case h.lock != 0:
		err = h.locker.Unlock(ctx, h.lock)
	}
	h.transaction, h.lock, h.lockMayArrive = 0, 0, false
	if err != nil {
		h.strays++
	} else if h.strays > 0 {
		// A stray lock would be in the way of the next request. The release looks again, and reports a failure.
		_ = h.freeStrays(ctx)
	}
}

// release frees all that the hold has on the server, even after an interrupt. A failure is only a warning, because the
// write's own outcome stands.
func (h *hold) release(ctx context.Context) {
	if h.stopBeating != nil {
		h.stopBeating()
	}
	ctx = context.WithoutCancel(ctx)
	h.withdraw(ctx)
	for pause, failures := 50*time.Millisecond, 0; h.strays > 0; pause = min(2*pause, time.Second) {
		err := h.freeStrays(ctx)
		if err == nil && time.Now().After(h.straysDue) {
			return
		}
		if err != nil {
			// The backend has already waited for a server that does not answer.
			if failures++; failures == lockAttempts || !errors.Is(err, ErrRefused) {
				warn(ctx, fmt.Sprintf("A lock or transaction tagged %s may be left on the server: %v\n\nThe next apply frees it once it is %s old. "+
					"The metastore_locks data source shows it until then.", h.tag, err, h.timeout))
				return
			}
		}
		if h.strays > 0 {
			time.Sleep(pause)
		}
	}
}
