package catalog

import (
	"context"
	"sync"

	"terraform-provider-metastore/internal/model/meta"
)

// cache holds one load for each name, finished or in flight, so that concurrent readers share it.
//
// Each change to the cache has a number. A load takes its slot, and with it a number, before it reads the server, and
// fills only that slot. A write drops the slot or outdates its number, so a slow read cannot come back over the write.
type cache[V any] struct {
	mutex   sync.Mutex
	version uint64
	slots   map[meta.Name]*slot[V]
	// droppedAt has the version at which all of a database's slots were outdated.
	droppedAt map[string]uint64
}

type slot[V any] struct {
	name    meta.Name
	version uint64
	filled  chan struct{}
	value   V
	err     error
}

func newCache[V any]() *cache[V] {
	return &cache[V]{slots: map[meta.Name]*slot[V]{}, droppedAt: map[string]uint64{}}
}

// claim returns the name's slot. A caller that gets a new one must fill it.
func (c *cache[V]) claim(name meta.Name) (s *slot[V], isNew bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if s, ok := c.slots[name]; ok && s.version > c.droppedAt[name.Database] {
		return s, false
	}
	c.version++
	s = &slot[V]{name: name, version: c.version, filled: make(chan struct{})}
	c.slots[name] = s
	return s, true
}

// fill ends a load. Those who wait for it share its error, but later readers load again.
func (c *cache[V]) fill(s *slot[V], value V, err error) {
	if err != nil {
		c.mutex.Lock()
		if c.slots[s.name] == s {
			delete(c.slots, s.name)
		}
		c.mutex.Unlock()
	}
	s.value, s.err = value, err
	close(s.filled)
}

// get returns the shared value, which the caller must not change. The load outlives a caller that gives up, since
// others may be waiting for it; the backend's timeout ends it.
func (c *cache[V]) get(ctx context.Context, name meta.Name, load func(context.Context) (V, error)) (V, error) {
	s, isNew := c.claim(name)
	if isNew {
		go func() {
			value, err := load(context.WithoutCancel(ctx))
			c.fill(s, value, err)
		}()
	}
	return s.wait(ctx)
}

func (s *slot[V]) wait(ctx context.Context) (V, error) {
	select {
	case <-s.filled:
		return s.value, s.err
	case <-ctx.Done():
		var none V
		return none, context.Cause(ctx)
	}
}

// drop forgets an object, or a database with all that is in it.
func (c *cache[V]) drop(name meta.Name) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.version++
	delete(c.slots, name)
	if name.Object == "" {
		c.droppedAt[name.Database] = c.version
	}
}
