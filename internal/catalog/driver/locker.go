package driver

import (
	"context"
	"fmt"
	"strings"
	"time"

	"terraform-provider-metastore/internal/model/meta"
)

// Locker is a Backend with the metastore's locks and transactions. Ending one that is already gone is no error.
type Locker interface {
	OpenTransaction(ctx context.Context, user, host string) (int64, error)
	CommitTransaction(ctx context.Context, id int64) error
	AbortTransaction(ctx context.Context, id int64) error
	// Transactions lists the open ones.
	Transactions(ctx context.Context) ([]Transaction, error)

	// Lock queues a request and returns at once. All of its targets are granted together.
	Lock(ctx context.Context, request LockRequest) (id int64, acquired bool, err error)
	CheckLock(ctx context.Context, id int64) (acquired bool, err error)
	// Unlock frees a lock that is outside any transaction.
	Unlock(ctx context.Context, id int64) error
	// Heartbeat keeps a transaction alive, or a lock if transaction is 0. It fails once that is gone.
	Heartbeat(ctx context.Context, transaction, lock int64) error
	// Locks lists every held or awaited lock, one entry for each target.
	Locks(ctx context.Context) ([]Lock, error)
	// LocksIn is Locks for one database.
	LocksIn(ctx context.Context, database string) ([]Lock, error)
	// GrantsPastLocks reports a server that may grant a table's lock although another is in the way. It does so when
	// some request, even the same one, is waiting for a shared lock on the table's database.
	GrantsPastLocks(ctx context.Context) (bool, error)
	// LockTimeout is how long the server lets a lock go without a heartbeat.
	LockTimeout(ctx context.Context) (time.Duration, error)
}

// LockTarget is a table, or a whole database when Name.Object is empty.
type LockTarget struct {
	Name      meta.Name
	Exclusive bool
}

// LockRequest asks for locks, inside Transaction unless that is 0.
type LockRequest struct {
	Targets           []LockTarget
	Transaction       int64
	User, Host, Agent string
}

// Lock is one target of a request on the server.
type Lock struct {
	ID        int64
	Name      meta.Name
	Partition string
	// Type is "exclusive", "exclusive_write", "shared_write" or "shared_read".
	Type              string
	Acquired          bool
	Transaction       int64
	User, Host, Agent string
	// LastHeartbeat is by the server's clock. A backend leaves it zero for a lock inside a transaction.
	LastHeartbeat time.Time
}

// Transaction is an open transaction on the server.
type Transaction struct {
	ID         int64
	User, Host string
	// LastHeartbeat is by the server's clock.
	LastHeartbeat time.Time
}

// AgentPrefix starts the agent string of this provider's locks, and follows the host name of its transactions, which
// store no agent. Any release may free what an earlier one left, so it never changes.
const AgentPrefix = "terraform-provider-metastore/"

// Ours reports whether some run of this provider asked for the lock.
func (l Lock) Ours() bool { return strings.HasPrefix(l.Agent, AgentPrefix) }

// Ours reports whether some run of this provider opened the transaction.
func (t Transaction) Ours() bool { return strings.Contains(t.Host, AgentPrefix) }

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
