package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// PartitionResult is how far a change of partitions got.
type PartitionResult struct {
	// Partitions are the change's Prior with every finished step applied.
	Partitions meta.PartitionLocations
	// Created is the table's creation time.
	Created int64
}

// partitionWrite is a change in progress, under the table's lock.
type partitionWrite struct {
	partitioned
	write  *Write
	change PartitionChange
	plan   PartitionPlan
	done   meta.PartitionLocations
	// placed has the partitions that were added or moved, as they were read back.
	placed   map[string]*meta.Partition
	recalled recalled
}

func (w *Write) partitions(ctx context.Context, change PartitionChange) (*partitionWrite, error) {
	p, err := w.client.partitioned(w.client.backend.Table(ctx, change.Table))
	return &partitionWrite{partitioned: p, write: w, change: change, done: meta.PartitionLocations{}, placed: map[string]*meta.Partition{}}, err
}

// CreatePartitions returns ErrExists rather than adopt a partition. If it fails it leaves none, or returns ErrLeftBehind.
func (c *Client) CreatePartitions(ctx context.Context, table meta.Name, partitions meta.PartitionLocations) (*PartitionResult, error) {
	return update(ctx, c, table, table, len(partitions) == 0, func(w *Write) (*PartitionResult, error) {
		p, err := w.partitions(ctx, PartitionChange{Table: table, Planned: partitions, Allowed: evolve.AllowIf(true)})
		if err == nil {
			p.plan, err = p.partitioned.plan(ctx, p.change)
		}
		if err != nil {
			return nil, explainMissingTable(table, err)
		}
		if len(p.plan.Existing) > 0 && !c.WasRestored(table) {
			return nil, fmt.Errorf("a declared partition %w (%s)", driver.ErrExists, SomeNames(p.plan.Existing))
		}
		if err := p.apply(ctx); err != nil {
			return nil, p.undoCreate(context.WithoutCancel(ctx), err)
		}
		return p.result(), nil
	})
}

func (p *partitionWrite) undoCreate(ctx context.Context, cause error) error {
	if errors.Is(cause, ErrOutcomeUnknown) {
		cause = fmt.Errorf("%w: %w", ErrLeftBehind, cause)
	}
	if len(p.done) == 0 {
		return cause
	}
	if err := p.inChunks(ctx, slices.Sorted(maps.Keys(p.done)), p.dropUnwritten); err != nil {
		return fmt.Errorf("%w\n\nRemoving the partitions added so far failed, so %w: %s", cause, ErrLeftBehind, err.Error())
	}
	if len(p.done) > 0 {
		return fmt.Errorf("%w\n\nAn engine has written to %s since, so %w. The other partitions added so far were removed again",
			cause, SomeNames(slices.Sorted(maps.Keys(p.done))), ErrLeftBehind)
	}
	return fmt.Errorf("%w\n\nThe partitions added so far were removed again", cause)
}

// UpdatePartitions adds, then moves, then drops, and undoes nothing: after a failure the result says how far it got.
// It takes over a newly declared partition that exists. from is the table that Prior was seen in. Unless the change's
// table is that one, perhaps renamed, Prior is let go.
func (c *Client) UpdatePartitions(ctx context.Context, from meta.Name, change PartitionChange) (*PartitionResult, error) {
	empty := from == change.Table && len(change.Planned.Changed(change.Prior)) == 0
	return update(ctx, c, change.Table, change.Table, empty, func(w *Write) (*PartitionResult, error) {
		p, err := w.partitions(ctx, change)
		if err != nil {
			return nil, explainMissingTable(change.Table, err)
		}
		another := p.replaced()
		if from != change.Table && !another {
			if another, err = driver.Exists(c.backend.Table(ctx, from)); err != nil {
				return nil, err
			}
		}
		if another && !empty {
			p.change.Prior = nil
		}
		if p.plan, err = p.partitioned.plan(ctx, p.change); err != nil {
			return nil, err
		}
		maps.Copy(p.done, p.change.Prior)
		err = p.apply(ctx)
		return p.result(), err
	})
}

// DropPartitions drops the change's Prior, and keeps their files. A table that is already gone is a success.
func (c *Client) DropPartitions(ctx context.Context, change PartitionChange) error {
	if change.Planned = nil; len(change.Prior) == 0 {
		return nil
	}
	return c.Write(ctx, []meta.Name{change.Table}, func(w *Write) error {
		p, err := w.partitions(ctx, change)
		if found, err := driver.Exists(p, err); !found {
			return err
		}
		if p.replaced() {
			return &ConflictError{Reason: "someone dropped the table and created another under its name (its creation time differs)"}
		}
		if p.plan, err = p.partitioned.plan(ctx, change); err != nil {
			return err
		}
		return p.apply(ctx)
	})
}

func explainMissingTable(table meta.Name, err error) error {
	if errors.Is(err, driver.ErrNotFound) {
		return finding.Errorf(finding.CreateFirst.On("table"), "the table %s does not exist", table)
	}
	return err
}

func (p *partitionWrite) replaced() bool {
	return p.change.Created != 0 && p.change.Created != p.table.CreateTime
}

func (p *partitionWrite) result() *PartitionResult {
	return &PartitionResult{Partitions: p.done, Created: p.table.CreateTime}
}

func (p *partitionWrite) apply(ctx context.Context) error {
	for _, name := range slices.Concat(p.plan.Move, p.plan.Drop) {
		if found := p.plan.found[name]; found != nil {
			if err := checkUncached("the partition "+name, found.Details.Properties); err != nil {
				return err
			}
		}
	}
	if err := p.change.Recording.require(p.recordDropped(ctx)); err != nil {
		return err
	}
	var err error
	if p.recalled, err = p.recall(ctx, p.write.client, p.plan.Add, p.change.Planned); err != nil {
		return err
	}
	if err := p.inChunks(ctx, p.plan.Add, p.add); err != nil {
		return err
	}
	if err := p.finishRecall(ctx); err != nil {
		return err
	}
	if err := p.inChunks(ctx, p.plan.Move, p.move); err != nil {
		return err
	}
	if err := p.inChunks(ctx, p.plan.Drop, p.drop); err != nil {
		return err
	}
	p.done = maps.Clone(p.change.Planned)
	return nil
}

// inChunks heeds an interrupt or a lost lock between two calls.
func (p *partitionWrite) inChunks(ctx context.Context, names []string, step func(context.Context, []string) error) error {
	for chunk := range slices.Chunk(names, PartitionsPerCall) {
		writing, err := p.write.Begin(ctx)
		if err == nil {
			err = step(writing, chunk)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *partitionWrite) add(ctx context.Context, names []string) error {
	partitions := make([]*meta.Partition, len(names))
	for i, name := range names {
		partitions[i] = p.newPartition(name, p.change.Planned[name])
		if recorded := p.recalled.partitions[name].Partition; recorded != nil {
			partitions[i] = &meta.Partition{Values: recorded.Values, Location: cmp.Or(p.change.Planned[name], recorded.Location), Details: recorded.Details}
		}
	}
	return p.place(ctx, names, p.write.SendCreate, func() error { return p.store.AddPartitions(ctx, p.table, partitions) })
}

func (p *partitionWrite) move(ctx context.Context, names []string) error {
	partitions := make([]*meta.Partition, len(names))
	for i, name := range names {
		partitions[i] = new(*p.plan.found[name])
		// Unlike an add, an alter stores the text as it is. A bare path stays bare: only the server knows its file system.
		partitions[i].Location = meta.CleanLocation(p.location(name, p.change.Planned[name]))
	}
	return p.place(ctx, names, p.write.Send, func() error { return p.store.AlterPartitions(ctx, p.table, partitions) })
}

// place makes a call that leaves the named partitions at their planned locations, and reads them back.
func (p *partitionWrite) place(ctx context.Context, names []string, send sender, call func() error) error {
	misplaced := func() ([]string, error) {
		found, err := p.read(ctx, names)
		maps.Copy(p.placed, found)
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			// A server may choose the default folder in its own way.
			return found[name] != nil && p.change.Planned[name] == "" && p.plan.found[name] == nil || p.isAt(name, p.change.Planned[name], found[name])
		}), err
	}
	if err := send(ctx, call, func() (bool, error) {
		wrong, err := misplaced()
		return len(wrong) == 0, err
	}); err != nil {
		return err
	}
	for _, name := range names {
		p.done[name] = p.change.Planned[name]
	}
	switch wrong, err := misplaced(); {
	case err != nil:
		return readBackFailed(err)
	case len(wrong) > 0:
		return notStored("partitions", "it lacks the declared name or location of "+SomeNames(wrong))
	}
	return nil
}

func (p *partitionWrite) drop(ctx context.Context, names []string) error {
	// The server may spell a partition otherwise than its declaration.
	stored := slices.Clone(names)
	for i, name := range names {
		if found := p.plan.found[name]; found != nil {
			stored[i] = p.table.PartitionName(found.Values)
		}
	}
	if err := p.dropStored(ctx, stored); err != nil {
		return err
	}
	for _, name := range names {
		delete(p.done, name)
	}
	return nil
}

// dropStored takes the names as the server spells them.
func (p *partitionWrite) dropStored(ctx context.Context, stored []string) error {
	gone := func() (bool, error) {
		found, err := p.readExactly(ctx, stored)
		return len(found) == 0, err
	}
	if err := p.write.Send(ctx, func() error { return p.store.DropPartitions(ctx, p.table, p.values(stored)) }, gone); err != nil {
		return err
	}
	if isGone, err := gone(); err == nil && !isGone {
		return finding.Errorf(finding.Replan.Remedy(), "the server accepted the drop, but some of the partitions still exist")
	}
	return nil
}
