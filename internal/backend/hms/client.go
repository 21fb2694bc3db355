// Package hms is the catalog backend for Apache Hive Metastore 2.3, 3.1 and 4.x, over Thrift.
//
// Its wire structs declare only the fields in use, by the ids of Hive's protocol. Every field that the server may leave
// null is a pointer, and every struct that is written back keeps the fields that it does not declare.
package hms

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/transport/thriftconn"
)

// Client is a catalog.Backend.
type Client struct {
	pool     *thriftconn.Pool
	settings connection.Settings
	// timeout also bounds how long a call is retried.
	timeout time.Duration
	// catalog is nil for the server's default.
	catalog *string

	// missing has the names of the methods that the server turned out to lack.
	missing sync.Map
	// reached is set once the server has answered.
	reached atomic.Bool
	// cannotSwap is set once the server's compare-and-swap has proved not to work.
	cannotSwap atomic.Bool
	// catalogFound is set once the server has listed the catalog.
	catalogFound atomic.Bool
	server       remembered[driver.Server]
	lockTimeout  remembered[time.Duration]
}

var (
	_ driver.Backend         = (*Client)(nil)
	_ driver.Locker          = (*Client)(nil)
	_ driver.EntryStore      = (*Client)(nil)
	_ driver.FunctionStore   = (*Client)(nil)
	_ driver.ConstraintStore = (*Client)(nil)
	_ driver.EventCounter    = (*Client)(nil)
)

// New takes resolved settings. It connects on first use.
func New(settings connection.Settings) (*Client, error) {
	transport, err := settings.Transport()
	if err != nil {
		return nil, err
	}
	// On a bare socket this claim is all that the server knows of the user. It acts on files under that name.
	transport.OnConnect = func(ctx context.Context, conn thriftconn.Caller) error {
		_, err := callOn[[]string](ctx, conn, setUGI, args2(settings.User, []string{}))
		return err
	}
	pool, err := thriftconn.NewPool(transport)
	if err != nil {
		return nil, err
	}
	return &Client{pool: pool, settings: settings, timeout: settings.Timeout, catalog: optional(strings.ToLower(settings.Catalog))}, nil
}

var setUGI = read("set_ugi", metaException)

// Close ends the connections.
func (c *Client) Close() { c.pool.Close() }

// qualified is how calls without a catalog argument name a database in another catalog.
func (c *Client) qualified(database string) string {
	if c.catalog == nil {
		return database
	}
	return "@" + *c.catalog + "#" + database
}

// remembered keeps the first result that is not an error.
type remembered[T any] struct {
	mutex sync.Mutex
	value *T
}

func (r *remembered[T]) get(load func() (T, error)) (T, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.value != nil {
		return *r.value, nil
	}
	value, err := load()
	if err == nil {
		r.value = &value
	}
	return value, err
}

// catalogName is for requests that must name a catalog.
func (c *Client) catalogName() string {
	if c.catalog == nil {
		return "hive"
	}
	return *c.catalog
}
