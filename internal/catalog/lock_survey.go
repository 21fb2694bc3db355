package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// Locks lists every held or awaited lock. One inside a transaction has the transaction's heartbeat.
func (c *Client) Locks(ctx context.Context) ([]Lock, []Transaction, error) {
	locker, ok := c.backend.(Locker)
	if !ok {
		return nil, nil, fmt.Errorf("locks are %w", ErrUnsupported)
	}
	return listLocks(ctx, locker)
}

func listLocks(ctx context.Context, locker Locker) ([]Lock, []Transaction, error) {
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

// Ours reports whether some run of this provider asked for the lock.
func (l Lock) Ours() bool { return strings.HasPrefix(l.Agent, agentPrefix) }

// Ours reports whether some run of this provider opened the transaction.
func (t Transaction) Ours() bool { return strings.Contains(t.Host, agentPrefix) }

func (l Lock) String() string {
	text := fmt.Sprintf("lock %d (%s) on %s", l.ID, l.Type, l.Name)
	if l.Transaction != 0 {
		text += fmt.Sprintf(" in transaction %d", l.Transaction)
	}
	verb := "awaited"
	if l.Acquired {
		verb = "held"
	}
	return fmt.Sprintf("%s, %s by user %s on host %s (agent %s), last heartbeat %s", text, verb, l.User, l.Host, l.Agent, l.LastHeartbeat.UTC().Format(time.RFC3339))
}

func (l Lock) blocks(target LockTarget) bool {
	overlaps := l.Name.Database == target.Name.Database &&
		(l.Name.Object == target.Name.Object || l.Name.Object == "" && l.Type != "shared_read" || target.Name.Object == "" && target.Exclusive)
	return overlaps && (target.Exclusive || l.Type == "exclusive")
}

// inTheWay picks the locks that the hold must wait for. The server judges a request by the earlier ones alone, so those
// count even while they wait. A later one counts if it was granted all the same, unless it is ours, and so waits for this.
func (h *hold) inTheWay(locks []Lock, targets []LockTarget) []Lock {
	return slices.DeleteFunc(locks, func(l Lock) bool {
		ahead := l.ID < h.lock || l.Acquired && !l.Ours()
		return !ahead || !slices.ContainsFunc(targets, l.blocks)
	})
}

// survey frees what dead runs of this provider left behind, and returns the other locks in the way of the targets.
// The hold must have a request on the server: its heartbeat tells the server's time.
func (h *hold) survey(ctx context.Context, targets []LockTarget) (inTheWay []Lock, reclaimed bool) {
	locks, transactions, err := listLocks(ctx, h.locker)
	own := slices.IndexFunc(locks, func(l Lock) bool { return l.ID == h.lock })
	if err != nil || own < 0 {
		tflog.Warn(ctx, "could not list the server's locks", map[string]any{"error": fmt.Sprint(err)})
		return nil, false
	}
	expiry := locks[own].LastHeartbeat.Add(-h.timeout)
	stale, staleErr := h.free(ctx, locks, transactions, func(tagged string, heartbeat time.Time) bool {
		return !h.owns(tagged, heartbeat) && !heartbeat.IsZero() && heartbeat.Before(expiry)
	})
	if stale > 0 {
		warn(ctx, fmt.Sprintf("Freed %d lock(s) or transaction(s) that an earlier run of this provider left on the server.", stale))
	}
	strays, err := h.free(ctx, locks, transactions, h.owns)
	h.strays = max(0, h.strays-strays)
	if err = errors.Join(staleErr, err); err != nil {
		tflog.Warn(ctx, "could not free a stale lock", map[string]any{"error": err.Error()})
	}
	return h.inTheWay(locks, targets), stale+strays > 0
}

func (h *hold) owns(tagged string, _ time.Time) bool { return strings.Contains(tagged, h.tag) }

func (h *hold) freeStrays(ctx context.Context) error {
	locks, transactions, err := listLocks(ctx, h.locker)
	if err != nil {
		return err
	}
	freed, err := h.free(ctx, locks, transactions, h.owns)
	h.strays = max(0, h.strays-freed)
	return err
}

// free ends those of this provider's transactions and lone locks that are abandoned, but never the hold's current ones.
func (h *hold) free(ctx context.Context, locks []Lock, transactions []Transaction, abandoned func(tagged string, heartbeat time.Time) bool) (freed int, err error) {
	count := func(failure error) {
		if err = errors.Join(err, failure); failure == nil {
			freed++
		}
	}
	for _, t := range transactions {
		if t.Ours() && t.ID != h.transaction && abandoned(t.Host, t.LastHeartbeat) {
			count(h.locker.AbortTransaction(ctx, t.ID))
		}
	}
	seen := map[int64]bool{h.lock: true}
	for _, l := range locks {
		if l.Ours() && l.Transaction == 0 && !seen[l.ID] && abandoned(l.Agent, l.LastHeartbeat) {
			seen[l.ID] = true
			count(h.locker.Unlock(ctx, l.ID))
		}
	}
	return freed, err
}
