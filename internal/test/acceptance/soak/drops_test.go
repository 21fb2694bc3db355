package soak_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/command/restore"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/reconcile"
)

const (
	// changesPerDrop is how many changes the writers make for each drop, on average.
	changesPerDrop = 40
	// attempts is how often a drop or a restore is run before the soak gives up on it.
	attempts = 30
)

// dropState lets one writer at a time drop and restore a table, as only the state that declares it would.
type dropState struct {
	turn sync.Mutex
	// steps counts the starts of drops and the ends of restores, so it is odd in between.
	steps atomic.Int64
}

// withDrops leaves out the Iceberg table, whose pointer is a counter and names no file that a restore could check.
func (r *run) withDrops() *run {
	r.drops = map[string]*dropState{partitionedTable: {}, plainTable: {}, deltaTable: {}}
	return r
}

// watchDrops returns a function that reports whether the table was being dropped or restored at any time since.
func (r *run) watchDrops(table string) func() bool {
	state := r.drops[table]
	if state == nil {
		return func() bool { return false }
	}
	before := state.steps.Load()
	return func() bool { return before%2 == 1 || state.steps.Load() != before }
}

// dropAndRestore does nothing unless a drop is due. The other writers go on meanwhile, and their counters show whether the
// undo record had every change that was stored before the drop.
func (w *writer) dropAndRestore(table string) (wasDue bool) {
	state := w.drops[table]
	if state == nil || w.newClient == nil || w.made.Load() < (w.restored.Load()+1)*changesPerDrop || !state.turn.TryLock() {
		return false
	}
	defer state.turn.Unlock()
	state.steps.Add(1)
	defer state.steps.Add(1)
	w.restored.Add(1)
	if err := w.runDropAndRestore(table); err != nil {
		w.t.Errorf("%s: %v", table, err)
	}
	return true
}

// runDropAndRestore runs each command again after a fault, with a new client, as a user would.
func (w *writer) runDropAndRestore(table string) error {
	ctx, name := w.t.Context(), w.Name(table)
	before, err := w.Outside.Table(ctx, name)
	if err != nil {
		return err
	}
	if err := repeat(func() error { return w.newClient().DropTable(ctx, name, catalog.DropOptions{Force: true}) }); err != nil {
		return fmt.Errorf("dropping it: %w", err)
	}
	if _, err := w.Outside.Table(ctx, name); err == nil {
		return errors.New("it is there after its drop")
	}
	if err := repeat(func() error {
		report, err := restore.Run(ctx, restore.Options{Env: reconcile.Env{Client: w.newClient(), Files: files}, Table: name, To: name})
		if after, readErr := w.Outside.Table(ctx, name); readErr != nil || catalog.RestoringFrom(after) != "" {
			return errors.Join(fmt.Errorf("it is not back: %v", report), err, readErr)
		}
		return nil
	}); err != nil {
		return fmt.Errorf("restoring it: %w", err)
	}
	after, err := w.Outside.Table(ctx, name)
	if err != nil {
		return err
	}
	if after.Location != before.Location || engine.DeltaFolder(after) != engine.DeltaFolder(before) || !slices.Equal(after.Columns, before.Columns) {
		return fmt.Errorf("it was %+v, and came back as %+v", before, after)
	}
	if table != partitionedTable {
		return nil
	}
	names, err := w.Outside.PartitionNames(ctx, after)
	if err == nil && !slices.Equal(slices.Sorted(slices.Values(names)), partitions) {
		err = fmt.Errorf("it came back with the partitions %v", names)
	}
	return err
}

func repeat(attempt func() error) (err error) {
	for range attempts {
		if err = attempt(); err == nil {
			break
		}
	}
	return err
}
