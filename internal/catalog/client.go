// Package catalog is the client that every resource and command reads and writes a catalog through. It caches reads,
// and runs each write under the protocol that makes it safe beside other writers:
//
//	open transaction, lock, heartbeat, read afresh, compare versions, patch, write, read back, commit
//
// A method that updates an object returns it as it last read it, also together with an error, so that the caller can
// record a change that got only part of the way. The object is nil if nothing was written or nothing is known.
package catalog

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"terraform-provider-metastore/internal/model/meta"
)

// LockMode says how writes keep other clients out.
type LockMode string

// The values of the provider's locking.mode.
const (
	LockInTransaction LockMode = "transaction"
	LockAlone         LockMode = "lock"
	LockNone          LockMode = "none"
)

// DefaultLockWait stands in for a nil Config.LockWait.
const DefaultLockWait = 5 * time.Minute

// Config is a client's behaviour. The zero value locks inside transactions.
type Config struct {
	// User owns new objects and is named in locks.
	User     string
	ReadOnly bool
	LockMode LockMode
	// LockWait is how long a write keeps asking for its locks.
	LockWait *time.Duration
	// Settle is how long a write whose reply was lost is watched for before it counts as not having happened.
	Settle time.Duration
}

// Client is safe for concurrent use. What it returns is the caller's own copy. It is meant to live for one plan or
// apply: cached reads do not expire, and only its own writes drop them.
type Client struct {
	backend Backend
	config  Config

	databases *cache[*meta.Database]
	tables    *cache[*meta.Table]
	functions *cache[*meta.Function]
	// tableNames is keyed by database alone.
	tableNames *cache[[]string]
	tableReads readCounter

	sweepOnce sync.Once
	written   atomic.Bool
}

// New returns a client that owns the backend. It makes no call.
func New(backend Backend, config Config) *Client {
	if config.LockMode == "" {
		config.LockMode = LockInTransaction
	}
	if config.LockWait == nil {
		config.LockWait = new(DefaultLockWait)
	}
	return &Client{
		backend:    backend,
		config:     config,
		databases:  newCache[*meta.Database](),
		tables:     newCache[*meta.Table](),
		functions:  newCache[*meta.Function](),
		tableNames: newCache[[]string](),
	}
}

// Close ends the backend's connections.
func (c *Client) Close() { c.backend.Close() }

// User is who the client writes as.
func (c *Client) User() string { return c.config.User }

// HasWritten reports whether a write was attempted, which tells an apply from a plan.
func (c *Client) HasWritten() bool { return c.written.Load() }

// Server describes what the server can do.
func (c *Client) Server(ctx context.Context) (Server, error) { return c.backend.Server(ctx) }

// EventID is the number of the server's latest change, or 0 if it keeps none.
func (c *Client) EventID(ctx context.Context) (int64, error) {
	if counter, ok := c.backend.(EventCounter); ok {
		return counter.EventID(ctx)
	}
	return 0, nil
}

// Unstorable lists what the server cannot store of a change to a database, table, view, function or Iceberg table, a new
// name included. Both arguments point at such an object; for a create, before is its zero value. It makes no call.
func (c *Client) Unstorable(before, after any) []meta.Problem {
	if limited, ok := c.backend.(Limited); ok {
		return limited.Unstorable(before, after)
	}
	return nil
}

// forget drops all that is cached about an object, or about a database and its objects.
func (c *Client) forget(name meta.Name) {
	c.databases.drop(name)
	c.tables.drop(name)
	c.functions.drop(name)
	c.tableNames.drop(meta.Name{Database: name.Database})
	c.tableReads.reset(name.Database)
}

func sorted(names []string, err error) ([]string, error) {
	return slices.Sorted(slices.Values(names)), err
}
