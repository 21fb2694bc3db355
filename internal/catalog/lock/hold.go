package lock

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"sync/atomic"
	"time"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/transport/retry"
)

// Hold is one write's transaction and lock, from the first request until the release.
type Hold struct {
	manager *Manager
	timeout time.Duration
	// tag is unique to this hold, and is part of host, so that both lock and transaction can be found without their ids.
	tag, host string

	// mustVerifyLock is set where Locker.GrantsPastLocks.
	mustVerifyLock bool

	transaction, lock int64
	// lockMayArrive is set when the transaction's request for its lock got no reply.
	lockMayArrive bool
	// strays counts what the server may have under the tag beside these two ids, since a call failed.
	strays int
	// straysDue is when the last request that got no reply counts as never having arrived.
	straysDue time.Time
	// serverTime is the server's clock at the hold's last look at the list of locks.
	serverTime time.Time

	stopBeating func()
	failure     atomic.Pointer[error]
}

func newHold(manager *Manager, timeout time.Duration) *Hold {
	tag := driver.AgentPrefix + rand.Text()
	// Without a host name the tag alone serves. The server's column holds 128 characters.
	machine, _ := os.Hostname()
	return &Hold{manager: manager, timeout: timeout, tag: tag, host: machine[:min(len(machine), 64)] + " " + tag}
}

// keepAlive sends heartbeats until the release. An interrupt does not stop them, since a write in flight still needs its lock.
func (h *Hold) keepAlive(ctx context.Context) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	h.stopBeating = func() {
		cancel()
		<-done
	}
	go func() {
		defer close(done)
		for retry.Sleep(ctx, min(h.timeout/4, 30*time.Second)) == nil && h.Lost() == nil {
			h.Beat(ctx)
		}
	}()
}

// Transaction is the open transaction that holds the lock, or 0.
func (h *Hold) Transaction() int64 { return h.transaction }

// Beat sends one heartbeat. A failure shows in Lost.
func (h *Hold) Beat(ctx context.Context) {
	if err := h.manager.Locker.Heartbeat(ctx, h.transaction, h.lock); err != nil && ctx.Err() == nil {
		// The cause is not wrapped: a heartbeat's lost reply is not a write's.
		var lost error = finding.Errorf(finding.Retry.Remedy(), "the lock was lost, so nothing more was written. Its heartbeat failed: %v", err)
		h.failure.CompareAndSwap(nil, &lost)
	}
}

// Lost returns an error once a heartbeat has failed.
func (h *Hold) Lost() error {
	if failure := h.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// suspectStray notes that a failed call may have made a transaction or lock, or may yet.
func (h *Hold) suspectStray(failure error) {
	if errors.Is(failure, driver.ErrReplyLost) {
		h.straysDue = time.Now().Add(h.manager.LostReplyWait)
	} else if !errors.Is(failure, driver.ErrRefused) {
		return
	}
	h.strays++
}

// withdraw ends the hold's current request, even after an interrupt. What it cannot end becomes a stray.
func (h *Hold) withdraw(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	var err error
	switch {
	case h.lockMayArrive:
		// Hive 4 still grants a lock to a committed transaction, and no call can free that lock. It refuses an aborted one.
		err = h.manager.Locker.AbortTransaction(ctx, h.transaction)
	case h.transaction != 0:
		// An abort would undo nothing, and would stay in the server's list until a compactor cleans it.
		if err = h.manager.Locker.CommitTransaction(ctx, h.transaction); errors.Is(err, driver.ErrRefused) {
			err = h.manager.Locker.AbortTransaction(ctx, h.transaction)
		}
	case h.lock != 0:
		err = h.manager.Locker.Unlock(ctx, h.lock)
	}
	h.transaction, h.lock, h.lockMayArrive = 0, 0, false
	if err != nil {
		h.strays++
	} else if h.strays > 0 {
		// A stray lock would be in the way of the next request. The release looks again, and reports a failure.
		_ = h.freeStrays(ctx)
	}
}

// Release frees all that the hold has on the server, even after an interrupt. A failure is only a warning, because the
// write's own outcome stands.
func (h *Hold) Release(ctx context.Context) {
	if h.stopBeating != nil {
		h.stopBeating()
	}
	ctx = context.WithoutCancel(ctx)
	h.withdraw(ctx)
	pauses := retry.Backoff{First: 50 * time.Millisecond, Longest: time.Second}
	for failures := 0; h.strays > 0; {
		err := h.freeStrays(ctx)
		if err == nil && time.Now().After(h.straysDue) {
			return
		}
		if err != nil {
			// The backend has already waited for a server that does not answer.
			failures++
			if failures == lockAttempts || !errors.Is(err, driver.ErrRefused) {
				finding.Notify(ctx, finding.Errorf(finding.ListLocks.Remedy(),
					"A lock or transaction tagged %s may be left on the server: %v\n\nThe next write frees it once it is %s old", h.tag, err, h.timeout))
				return
			}
		}
		if h.strays > 0 {
			_ = pauses.Wait(ctx)
		}
	}
}
