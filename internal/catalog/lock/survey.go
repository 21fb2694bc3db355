package lock

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
)

// List returns every held or awaited lock, and the open transactions. A lock in a transaction has that one's heartbeat.
func List(ctx context.Context, locker driver.Locker) ([]driver.Lock, []driver.Transaction, error) {
	locks, err := locker.Locks(ctx)
	if err != nil {
		return nil, nil, err
	}
	transactions, err := locker.Transactions(ctx)
	heartbeats := make(map[int64]time.Time, len(transactions))
	for _, t := range transactions {
		heartbeats[t.ID] = t.LastHeartbeat
	}
	for i, l := range locks {
		if l.Transaction != 0 {
			locks[i].LastHeartbeat = heartbeats[l.Transaction]
		}
	}
	return locks, transactions, err
}

func blocks(l driver.Lock, target driver.LockTarget) bool {
	overlaps := l.Name.Database == target.Name.Database &&
		(l.Name.Object == target.Name.Object || l.Name.Object == "" && l.Type != "shared_read" || target.Name.Object == "" && target.Exclusive)
	return overlaps && (target.Exclusive || l.Type == "exclusive")
}

// inTheWay picks the locks that the hold must wait for. The server judges a request by the earlier ones alone, so those
// count even while they wait. A later one counts if it was granted all the same, unless it is ours, and so waits for this.
func (h *Hold) inTheWay(locks []driver.Lock, targets []driver.LockTarget) []driver.Lock {
	return slices.DeleteFunc(locks, func(l driver.Lock) bool {
		ahead := l.ID < h.lock || l.Acquired && !l.Ours()
		return !ahead || !slices.ContainsFunc(targets, func(target driver.LockTarget) bool { return blocks(l, target) })
	})
}

// reclaimStaleLocks frees what dead runs of this provider left behind, and returns the other locks in the way of the targets.
// The hold must have a request on the server: its heartbeat tells the server's time.
func (h *Hold) reclaimStaleLocks(ctx context.Context, targets []driver.LockTarget) (inTheWay []driver.Lock, reclaimed bool) {
	locks, transactions, err := List(ctx, h.manager.Locker)
	own := slices.IndexFunc(locks, func(l driver.Lock) bool { return l.ID == h.lock })
	if err != nil || own < 0 {
		tflog.Warn(ctx, "could not list the server's locks", map[string]any{"error": fmt.Sprint(err)})
		return nil, false
	}
	h.serverTime = locks[own].LastHeartbeat
	expiry := h.serverTime.Add(-h.timeout)
	stale, staleErr := h.free(ctx, locks, transactions, func(tagged string, heartbeat time.Time) bool {
		return !h.owns(tagged, heartbeat) && !heartbeat.IsZero() && heartbeat.Before(expiry)
	})
	if stale > 0 {
		message := fmt.Sprintf("Freed %d lock(s) or transaction(s) that an earlier run of this provider left on the server.", stale)
		finding.Notify(ctx, finding.Finding{Message: message})
	}
	strays, err := h.free(ctx, locks, transactions, h.owns)
	h.strays = max(0, h.strays-strays)
	if err = errors.Join(staleErr, err); err != nil {
		tflog.Warn(ctx, "could not free a stale lock", map[string]any{"error": err.Error()})
	}
	return h.inTheWay(locks, targets), stale+strays > 0
}

func (h *Hold) owns(tagged string, _ time.Time) bool { return strings.Contains(tagged, h.tag) }

func (h *Hold) freeStrays(ctx context.Context) error {
	locks, transactions, err := List(ctx, h.manager.Locker)
	if err != nil {
		return err
	}
	freed, err := h.free(ctx, locks, transactions, h.owns)
	h.strays = max(0, h.strays-freed)
	return err
}

// free ends those of this provider's transactions and lone locks that are abandoned, but never the hold's current ones.
func (h *Hold) free(ctx context.Context, locks []driver.Lock, transactions []driver.Transaction, abandoned func(tagged string, heartbeat time.Time) bool) (freed int, err error) {
	count := func(failure error) {
		err = errors.Join(err, failure)
		if failure == nil {
			freed++
		}
	}
	for _, t := range transactions {
		if t.Ours() && t.ID != h.transaction && abandoned(t.Host, t.LastHeartbeat) {
			count(h.manager.Locker.AbortTransaction(ctx, t.ID))
		}
	}
	seen := map[int64]bool{h.lock: true}
	for _, l := range locks {
		if l.Ours() && l.Transaction == 0 && !seen[l.ID] && abandoned(l.Agent, l.LastHeartbeat) {
			seen[l.ID] = true
			count(h.manager.Locker.Unlock(ctx, l.ID))
		}
	}
	return freed, err
}
