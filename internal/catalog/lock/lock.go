// Package lock takes the metastore's locks for a write, keeps them alive, and frees them whatever happens. It also frees
// those that a killed run of this program left behind.
package lock

import (
	"sync"
	"time"

	"terraform-provider-metastore/internal/catalog/driver"
)

// Mode says how writes keep other clients out.
type Mode string

// The modes, as users type them.
const (
	InTransaction Mode = "transaction"
	Alone         Mode = "lock"
	None          Mode = "none"
)

// Manager hands out the locks of one client. It is safe for concurrent use.
type Manager struct {
	Locker driver.Locker
	User   string
	Mode   Mode
	// Wait is how long a write keeps asking for its locks.
	Wait time.Duration
	// LostReplyWait is how long a request that got no reply may still reach the server.
	LostReplyWait time.Duration

	reclaimOnce sync.Once
}
