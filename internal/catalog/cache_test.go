package catalog

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
)

var orders = meta.NewName("shop", "orders")

func loads(value string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return value, nil }
}

func TestConcurrentReadersShareOneLoad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, gate := newCache[string](), make(chan struct{})
		var count atomic.Int32
		load := func(ctx context.Context) (string, error) {
			count.Add(1)
			<-gate
			return "value", ctx.Err()
		}
		impatient, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := c.get(impatient, orders, load); !errors.Is(err, context.Canceled) {
			t.Errorf("the reader who gave up got %v", err)
		}
		var readers sync.WaitGroup
		for range 10 {
			readers.Go(func() {
				if got, err := c.get(t.Context(), orders, load); got != "value" || err != nil {
					t.Errorf("got %q, %v", got, err)
				}
			})
		}
		synctest.Wait()
		close(gate)
		readers.Wait()
		if count.Load() != 1 {
			t.Errorf("%d loads", count.Load())
		}
	})
}

func TestASlowReadNeverOverwritesANewerWrite(t *testing.T) {
	for _, written := range []meta.Name{orders, {Database: "shop"}} {
		c := newCache[string]()
		slow, _ := c.claim(orders)
		c.drop(written)
		_, _ = c.get(t.Context(), orders, loads("new"))
		c.fill(slow, "old", nil)
		if got, _ := c.get(t.Context(), orders, loads("loaded again")); got != "new" {
			t.Errorf("after a write to %s, got %q", written, got)
		}
	}
}

func TestAFailureIsNotCached(t *testing.T) {
	c := newCache[string]()
	_, _ = c.get(t.Context(), orders, func(context.Context) (string, error) { return "", driver.ErrNotFound })
	if got, err := c.get(t.Context(), orders, loads("value")); got != "value" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
