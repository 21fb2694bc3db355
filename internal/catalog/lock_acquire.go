package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"terraform-provider-metastore/internal/model/meta"
)

const (
	// queueLimit is how long one request may wait in the server's queue, where it blocks everyone behind it.
	queueLimit = 5 * time.Second
	// lockAttempts is how often a failed request is made again. Waiting for another client is no failure.
	lockAttempts = 3
	// lockNameLimit is the width of the lock table's name columns. Cutting a name only makes its lock wider.
	lockNameLimit = 128
)

// lockTargets locks each name exclusively, and may share the databases of the objects among them. A table's lock keeps
// out an exclusive one on its database either way.
func lockTargets(names []meta.Name, shareDatabases bool) []LockTarget {
	exclusive := map[meta.Name]bool{}
	for _, name := range names {
		if database := (meta.Name{Database: name.Database}); shareDatabases && !exclusive[database] {
			exclusive[database] = false
		}
		name.Object = name.Object[:min(len(name.Object), lockNameLimit)]
		exclusive[name] = true
	}
	var targets []LockTarget
	for name, isExclusive := range exclusive {
		targets = append(targets, LockTarget{Name: name, Exclusive: isExclusive})
	}
	slices.SortFunc(targets, func(a, b LockTarget) int { return cmp.Compare(a.Name.String(), b.Name.String()) })
	return targets
}

// acquire returns a hold that has all the names and is being kept alive, or leaves nothing on the server.
func (c *Client) acquire(ctx context.Context, locker Locker, names []meta.Name) (*hold, error) {
	timeout, err := locker.LockTimeout(ctx)
	if err != nil {
		return nil, explainLockFailure(err)
	}
	h := newHold(locker, c.config, timeout)
	if h.doubtsGrants, err = locker.GrantsPastLocks(ctx); err != nil {
		return nil, explainLockFailure(err)
	}
	// On such a server our shared lock would also let other clients past each other's locks.
	targets := lockTargets(names, !h.doubtsGrants)
	deadline := time.Now().Add(*c.config.LockWait)
	for failures := 0; ; {
		acquired, err := h.request(ctx, targets, min(queueLimit, time.Until(deadline)))
		if acquired {
			h.keepAlive(ctx)
			c.sweepOnce.Do(func() { h.survey(ctx, nil) })
			return h, nil
		}
		var holders []Lock
		reclaimed := false
		if err == nil {
			holders, reclaimed = h.survey(ctx, targets)
		}
		var final error
		switch {
		case ctx.Err() != nil:
			final = fmt.Errorf("interrupted while waiting for a lock; nothing was written: %w", context.Cause(ctx))
		case err != nil:
			if failures++; failures == lockAttempts || !errors.Is(err, ErrRefused) && !errors.Is(err, ErrReplyLost) {
				final = explainLockFailure(err)
			}
		case !reclaimed && !time.Now().Before(deadline):
			final = gaveUp(*c.config.LockWait, holders)
		}
		if final != nil {
			h.release(ctx)
			return nil, final
		}
		h.withdraw(ctx)
		// The pause lets those who queued behind the withdrawn request through.
		_ = sleep(ctx, 100*time.Millisecond+rand.N(400*time.Millisecond)) //nolint:gosec // Jitter needs no secrecy.
	}
}

// request queues for the targets for at most the given time.
func (h *hold) request(ctx context.Context, targets []LockTarget, patience time.Duration) (acquired bool, err error) {
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	// An interrupt must not cut these two calls short, or their ids would be lost.
	steady := context.WithoutCancel(ctx)
	if h.config.LockMode == LockInTransaction {
		if h.transaction, err = h.locker.OpenTransaction(steady, h.config.User, h.host); err != nil {
			h.suspectStray(err)
			return false, err
		}
	}
	h.lock, acquired, err = h.locker.Lock(steady, LockRequest{
		Targets: targets, Transaction: h.transaction, User: h.config.User, Host: h.host, Agent: h.tag,
	})
	switch {
	case err == nil:
	case h.transaction == 0:
		h.suspectStray(err)
	default:
		h.lockMayArrive = errors.Is(err, ErrReplyLost)
	}
	deadline := time.Now().Add(patience)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		if err == nil && acquired && h.doubtsGrants {
			acquired, _, err = h.isFirst(ctx, targets)
		}
		if err != nil || acquired || !time.Now().Before(deadline) {
			return acquired && err == nil, err
		}
		if err = sleep(ctx, pause); err == nil {
			acquired, err = h.poll(ctx, targets)
		}
	}
}

// poll reports whether a queued request has its turn.
//
// Where the server keeps order, the first request in the queue shuts out all later ones, whether it is marked as
// acquired or not. So the list is enough, and check_lock is avoided: on Derby, Hive 4.0 deadlocks when that call meets
// another client's lock or commit, and all locking then stops for ten minutes.
func (h *hold) poll(ctx context.Context, targets []LockTarget) (bool, error) {
	if !h.doubtsGrants {
		if first, listed, err := h.isFirst(ctx, targets); listed || !first {
			return first, err
		}
	}
	return h.locker.CheckLock(ctx, h.lock)
}

// isFirst reports whether the server's list has nothing in the way of the request, and whether it has the request.
func (h *hold) isFirst(ctx context.Context, targets []LockTarget) (first, listed bool, err error) {
	asked, listed := map[string]bool{}, true
	for _, target := range targets {
		if asked[target.Name.Database] {
			continue
		}
		asked[target.Name.Database] = true
		locks, err := h.locker.LocksIn(ctx, target.Name.Database)
		listed = listed && slices.ContainsFunc(locks, func(l Lock) bool { return l.ID == h.lock })
		if err != nil || len(h.inTheWay(locks, targets)) > 0 {
			return false, listed, err
		}
	}
	return true, listed, nil
}

// The lock calls declare no general exception, so a server without lock tables says only "Internal error".
func explainLockFailure(err error) error {
	if errors.Is(err, ErrRefused) {
		return fmt.Errorf("the metastore could not take a lock, so nothing was written: %w\n\nIf locks have worked here before, "+
			"apply again; the metastore's log has the cause. Otherwise its backing database probably lacks the lock and transaction "+
			"tables. Create them with Hive's schematool, or set locking { mode = \"none\" } in the provider block to write without locks", err)
	}
	return fmt.Errorf("asking for a lock failed, so nothing was written: %w", err)
}

func gaveUp(wait time.Duration, holders []Lock) error {
	var lines []string
	for _, l := range holders[:min(len(holders), 5)] {
		lines = append(lines, "\n  - "+l.String())
	}
	return fmt.Errorf("gave up after waiting %s for a lock; nothing was written. In the way:%s\n\nApply again when that work has "+
		"ended, or raise wait in the provider's locking block. If another program left the lock behind, free it in Hive with "+
		"ABORT TRANSACTIONS or UNLOCK TABLE", wait, cmp.Or(strings.Join(lines, ""), " a lock that has gone since"))
}
