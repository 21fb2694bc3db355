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
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/lock"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// DefaultLockWait stands in for a nil Config.LockWait.
const DefaultLockWait = 5 * time.Minute

// Config is a client's behaviour. The zero value locks inside transactions.
type Config struct {
	// User owns new objects and is named in locks.
	User     string
	ReadOnly bool
	LockMode lock.Mode
	// LockWait is how long a write keeps asking for its locks.
	LockWait *time.Duration
	// LostReplyWait is how long a write whose reply was lost is watched for before its outcome counts as unknown.
	LostReplyWait time.Duration
	// Readers are the engines that changes of type, files and conversions are judged for.
	Readers []evolve.Reader
	// Files is where undo records are kept. Without it the client neither writes nor finds any.
	Files driver.Files
	// UndoLocation, if set, holds the records of all databases, in place of each database's own folder.
	UndoLocation string
	// ManagedBy marks what the client creates or changes, unless it is empty. An object with another mark is neither
	// changed nor dropped. If it is nil, marks play no part.
	ManagedBy *string
}

// Client is safe for concurrent use. What it returns is the caller's own copy. It is meant to live for one plan or
// apply: cached reads do not expire, and only its own writes drop them.
type Client struct {
	backend driver.Backend
	// functionStore is nil if the backend has no functions.
	functionStore driver.FunctionStore
	config        Config

	databases *cache[*meta.Database]
	tables    *cache[*meta.Table]
	functions *cache[*meta.Function]
	// tableNames is keyed by database alone.
	tableNames *cache[[]string]
	tableReads readCounter
	folders    folders
	records    records
	fileChecks fileChecks
	// created has a createdTable for each table that the client created, by name.
	created sync.Map
	// dropped has the *meta.Table or *meta.Database of each that the client dropped without its files, by name.
	dropped sync.Map

	// locks is nil when writes take none.
	locks   *lock.Manager
	written atomic.Bool
}

// New returns a client that owns the backend. It makes no call.
func New(backend driver.Backend, config Config) *Client {
	if config.LockMode == "" {
		config.LockMode = lock.InTransaction
	}
	if config.LockWait == nil {
		config.LockWait = new(DefaultLockWait)
	}
	client := &Client{
		backend:    backend,
		config:     config,
		databases:  newCache[*meta.Database](),
		tables:     newCache[*meta.Table](),
		functions:  newCache[*meta.Function](),
		tableNames: newCache[[]string](),
		records:    records{recorded: newCache[listing](), subfolders: newCache[listing](), folders: newCache[string]()},
		folders: folders{
			stored: newCache[*FolderIndex](), lake: newCache[[]string](), claims: map[meta.Name]folderClaim{}, vacated: map[meta.Name]bool{},
		},
	}
	client.functionStore, _ = backend.(driver.FunctionStore)
	if locker, ok := backend.(driver.Locker); ok && config.LockMode != lock.None {
		client.locks = &lock.Manager{
			Locker: locker, User: config.User, Mode: config.LockMode, Wait: *config.LockWait, LostReplyWait: config.LostReplyWait,
		}
	}
	return client
}

// Close ends the backend's connections.
func (c *Client) Close() { c.backend.Close() }

// User is who the client writes as.
func (c *Client) User() string { return c.config.User }

// Readers are those of the Config.
func (c *Client) Readers() []evolve.Reader { return c.config.Readers }

// HasWritten reports whether a write was attempted, which tells an apply from a plan.
func (c *Client) HasWritten() bool { return c.written.Load() }

// Server describes what the server can do.
func (c *Client) Server(ctx context.Context) (driver.Server, error) { return c.backend.Server(ctx) }

// EventID is the number of the server's latest change, or 0 if it keeps none.
func (c *Client) EventID(ctx context.Context) (int64, error) {
	if counter, ok := c.backend.(driver.EventCounter); ok {
		return counter.EventID(ctx)
	}
	return 0, nil
}

// CheckLimits lists what the server cannot store of a change to a database, table, view, function, Delta table, Iceberg
// table or Iceberg view, a new name included. Both arguments point at such an object; for a create, before is its zero value.
func (c *Client) CheckLimits(before, after any) finding.List {
	var found finding.List
	if limited, ok := c.backend.(driver.Limited); ok {
		found = limited.CheckLimits(before, after)
	}
	return append(found, c.checkNameOf(after)...)
}

// forget drops all that is cached about an object, or about a database and its objects.
func (c *Client) forget(name meta.Name) {
	c.databases.drop(name)
	c.tables.drop(name)
	c.functions.drop(name)
	c.tableNames.drop(meta.Name{Database: name.Database})
	c.tableReads.reset(name.Database)
	if name.Object == "" {
		c.records.expected.Delete(name.Database)
		c.records.folders.drop(name)
		c.records.recorded.drop(name)
		c.records.subfolders.drop(name)
	}
}

func sorted(names []string, err error) ([]string, error) {
	return slices.Sorted(slices.Values(names)), err
}

// GrantStore returns the backend's roles and privileges. Write to it only inside Write.
func (c *Client) GrantStore() (driver.GrantStore, error) {
	store, ok := c.backend.(driver.GrantStore)
	if !ok {
		return nil, fmt.Errorf("roles and grants are %w: only a Hive Metastore keeps them", driver.ErrUnsupported)
	}
	return store, nil
}

// Locks lists every held or awaited lock. One inside a transaction has the transaction's heartbeat.
func (c *Client) Locks(ctx context.Context) ([]driver.Lock, []driver.Transaction, error) {
	locker, ok := c.backend.(driver.Locker)
	if !ok {
		return nil, nil, fmt.Errorf("locks are %w", driver.ErrUnsupported)
	}
	return lock.List(ctx, locker)
}
