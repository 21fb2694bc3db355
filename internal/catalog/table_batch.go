package catalog

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"terraform-provider-metastore/internal/model/meta"
)

const (
	// tablesPerLock keeps a lock request small, and the time for which a table is closed to its readers short.
	tablesPerLock  = 20
	parallelWrites = 4
)

// TableDrop is a table to drop in a batch.
type TableDrop struct {
	Name    meta.Name
	Options DropOptions
}

// CreateTables is CreateTable for many tables of one database. Like the other batch calls it runs in parallel, shares
// transactions, goes on after any failure but an outage, and returns results in the order of its input.
func (c *Client) CreateTables(ctx context.Context, specs []meta.TableSpec) []TableResult {
	names := func(spec meta.TableSpec) []meta.Name { return []meta.Name{spec.FullName()} }
	return inBatches(ctx, c, specs, names, func(w *Write, batch []meta.TableSpec, results []TableResult) {
		copy(results, w.createTables(ctx, batch))
	})
}

// UpdateTables is UpdateTable for many tables.
func (c *Client) UpdateTables(ctx context.Context, changes []TableUpdate) []TableResult {
	names := func(change TableUpdate) []meta.Name { return []meta.Name{change.From, change.To} }
	return inBatches(ctx, c, changes, names, func(w *Write, batch []TableUpdate, results []TableResult) {
		for i, change := range batch {
			results[i].Table, results[i].Err = w.updateTable(ctx, change)
		}
	})
}

// DropTables is DropTable for many tables.
func (c *Client) DropTables(ctx context.Context, drops []TableDrop) []TableResult {
	names := func(drop TableDrop) []meta.Name { return []meta.Name{drop.Name} }
	return inBatches(ctx, c, drops, names, func(w *Write, batch []TableDrop, results []TableResult) {
		for i, drop := range batch {
			results[i].Err = w.dropTable(ctx, drop.Name, drop.Options)
		}
	})
}

func inBatches[T any](ctx context.Context, c *Client, items []T, namesOf func(T) []meta.Name, run func(*Write, []T, []TableResult)) []TableResult {
	results := make([]TableResult, len(items))
	// Once the server is gone, each further batch would only wait for it as long again.
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for start := 0; start < len(items); {
		var names []meta.Name
		end := start
		for ; end < len(items); end++ {
			more := slices.Compact(namesOf(items[end]))
			if len(names)+len(more) > tablesPerLock {
				break
			}
			names = append(names, more...)
		}
		batch, batchResults := items[start:end], results[start:end]
		group.Go(func() error {
			err := context.Cause(ctx)
			if err == nil {
				err = c.Write(ctx, names, func(w *Write) error {
					run(w, batch, batchResults)
					return nil
				})
			}
			for i := 0; err != nil && i < len(batchResults); i++ {
				batchResults[i].Err = err
			}
			if last := batchResults[len(batchResults)-1].Err; end < len(items) && ctx.Err() == nil && c.ErrIfServerDown(ctx, last) != nil {
				giveUp(fmt.Errorf("%w, so nothing was written to this table", ErrServerDown))
			}
			return nil
		})
		start = end
	}
	_ = group.Wait()
	return results
}
