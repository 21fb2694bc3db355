package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/transport/retry"
)

// swapAttempts is how often an alter starts over because a client that takes no locks wrote first.
const swapAttempts = 10

// TableUpdate is a planned change to a table. To differs from From in a rename.
type TableUpdate struct {
	From, To meta.Name
	Edit     meta.Edit[meta.Table]
	Allowed  evolve.Permission
	Cascade  bool
}

// UpdateTable applies a change after judging it again, on the table as it is now.
func (c *Client) UpdateTable(ctx context.Context, change TableUpdate) (*meta.Table, error) {
	return update(ctx, c, change.From, change.To, change.Edit.Empty(), func(w *Write) (*meta.Table, error) {
		return w.updateTable(ctx, change)
	})
}

// PreviewTable judges a change on the table as the plan's refresh saw it. It writes and locks nothing.
func (c *Client) PreviewTable(ctx context.Context, change TableUpdate) (evolve.Report, error) {
	current, err := c.Table(ctx, change.From)
	if err == nil && change.Edit.Concerns("constraints") {
		current.Constraints, err = c.Constraints(ctx, change.From)
	}
	if err == nil {
		err = checkFresh(change.Edit, current, current.CreateTime)
	}
	if err != nil {
		return evolve.Report{}, err
	}
	edited := change.Edit.Changes.Differing(current).WriteTo(current.Clone())
	report := evolve.Judge(current, edited, c.config.Readers...).Allow(change.Allowed)
	if IsUnfinished(current) {
		report.Note("bring back what an interrupted change removed")
	}
	if change.Cascade && len(current.PartitionKeys) > 0 && !slices.Equal(current.Columns, edited.Columns) && report.Err() == nil {
		c.warnOfCascade(ctx, current, &report)
	}
	if current.Extras.RegistrySchema {
		err = c.CheckLimits(current, edited).Err()
	}
	return report, err
}

// manyPartitions is where a cascade starts to near the default timeout. The server rewrites partitions one by one.
const manyPartitions = 1000

// warnOfCascade leaves a count that cannot be read unsaid, since the change does not depend on it.
func (c *Client) warnOfCascade(ctx context.Context, table *meta.Table, report *evolve.Report) {
	store, ok := c.backend.(driver.PartitionStore)
	if !ok {
		return
	}
	names, err := store.PartitionNames(ctx, table)
	if err == nil && len(names) >= manyPartitions {
		report.Warn(finding.CodeManyPartitions, "columns", "", "With cascade, the new columns are copied to %d partitions. That can take "+
			"minutes, during which the table is locked.", len(names))
		report.Findings[len(report.Findings)-1].Remedy = finding.AllowTime.Remedy()
	}
}

func (w *Write) updateTable(ctx context.Context, change TableUpdate) (*meta.Table, error) {
	change.Edit = marking(w.client, change.Edit)
	return untilSwapped(ctx, func() (*meta.Table, error) {
		old := w.table(change.From, change.Edit.Concerns("constraints"))
		var stored *meta.Table
		fresh := old
		fresh.read = func(ctx context.Context, name meta.Name) (table *meta.Table, err error) {
			stored, err = w.client.backend.Table(ctx, name)
			if table, err = asTable(stored, err); err == nil && change.Edit.Concerns("constraints") {
				table.Constraints, err = w.client.Constraints(ctx, name)
			}
			return table, err
		}
		current, err := fresh.readFresh(ctx, change.Edit)
		if err != nil {
			return nil, err
		}
		changed := change.Edit.Changes.Differing(current)
		if len(changed) == 0 && (change.Edit.Empty() || !IsUnfinished(stored)) {
			return current, nil
		}
		edited := changed.WriteTo(current.Clone())
		if err := evolve.Judge(current, edited, w.client.config.Readers...).Allow(change.Allowed).Err(); err != nil {
			return nil, err
		}
		after, err := withChanges(stored, changed)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(old.checkRename(ctx, change.To), w.checkGuarded(ctx, stored), checkCachedStays(stored, after)); err != nil {
			return nil, err
		}
		constraints, err := w.planConstraints(ctx, current, edited, !slices.Equal(stored.Columns, after.Columns))
		if err != nil {
			return nil, err
		}
		ctx, err := w.Begin(ctx)
		if err != nil {
			return nil, err
		}
		steps := slices.Concat(w.dropConstraints(ctx, constraints.drops),
			w.alterSteps(ctx, stored, after, changed, change.Cascade, len(constraints.toRestore) > 0), w.addConstraints(ctx, constraints.adds))
		if len(constraints.toRestore) > 0 {
			err = w.noteConstraints(ctx, change.From, constraints.toRestore)
		}
		if err == nil {
			err = RunSteps(steps...)
		}
		if len(constraints.toRestore) > 0 || IsUnfinished(stored) {
			// After a success this read must not fail unseen, or the note would stay on the table.
			var table *meta.Table
			if err == nil {
				table, err = old.read(ctx, change.To)
			} else {
				table = locate(ctx, old, change.To, current.CreateTime)
			}
			if table != nil {
				err = cmp.Or(err, w.settleNote(ctx, table))
			}
		}
		if err != nil {
			return locate(ctx, old, change.To, current.CreateTime), err
		}
		written, err := old.renamed(change.To).readBackAlter(ctx, changed, edited)
		return old.putBackIfDamaged(ctx, changed, current, written, err, func() error { return undoSteps(steps) })
	})
}

// undoSteps reverses a change whose steps all succeeded.
func undoSteps(steps []Step) error {
	var errs []error
	for _, step := range slices.Backward(steps) {
		errs = append(errs, step.Undo())
	}
	return errors.Join(errs...)
}

// alterSteps is the one call that changes all but constraints, or nothing if only those change. isNoted says that a note
// is written to the table first.
func (w *Write) alterSteps(ctx context.Context, before, after *meta.Table, changed meta.Fields[meta.Table], cascade, isNoted bool) []Step {
	changed = slices.DeleteFunc(slices.Clone(changed), func(f meta.Field[meta.Table]) bool { return f.ID.Attribute() == "constraints" })
	if len(changed) == 0 && unfinishedOf(before).Columns == nil {
		return nil
	}
	backend, options := w.client.backend, driver.AlterOptions{Cascade: cascade, Transaction: w.transaction(), MustSwap: w.mustSwap(before)}
	return []Step{{
		Do: func() (err error) {
			if isNoted {
				if before, after, err = w.reread(ctx, before.FullName(), changed); err != nil {
					return err
				}
			}
			return w.alterTable(ctx, before, after, changed, options)
		},
		Undo: func() error {
			now, err := backend.Table(ctx, after.FullName())
			if err != nil {
				return err
			}
			// Only the edited fields go back, since an engine may have written others in the meantime.
			original := logical(before)
			reverse := meta.Diff(engine.Logical(after).Spec().Fields(), original.Spec().Fields(), meta.PrivateState{}).Changes
			restored, err := engine.Stored(now, reverse.WriteTo(engine.Logical(now)))
			if err != nil {
				return err
			}
			return w.alterTable(ctx, now, restored, reverse, options)
		},
	}}
}

// checkGuarded refuses to write back an Iceberg table's pointer where nothing would stop that from undoing a commit.
func (w *Write) checkGuarded(ctx context.Context, table *meta.Table) error {
	if !w.mustSwap(table) {
		return nil
	}
	server, err := w.client.backend.Server(ctx)
	if err != nil || server.CompareAndSwap {
		return err
	}
	return finding.Errorf(finding.UseLocks.Remedy(),
		"this is an Iceberg table, and without locks or a server that is known to compare and swap, a write could undo a concurrent commit")
}

func (w *Write) mustSwap(table *meta.Table) bool {
	return w.hold == nil && table.Properties[meta.PropertyMetadataLocation] != ""
}

func (w *Write) transaction() int64 {
	if w.hold == nil {
		return 0
	}
	return w.hold.Transaction()
}

// untilSwapped repeats a whole read-and-write while the server's compare-and-swap refuses it, which writes nothing.
func untilSwapped[T any](ctx context.Context, attempt func() (*T, error)) (*T, error) {
	pauses := retry.Backoff{First: 25 * time.Millisecond, Longest: 400 * time.Millisecond}
	for tries := 1; ; tries++ {
		result, err := attempt()
		if !errors.Is(err, driver.ErrModified) || errors.Is(err, errHalfMade) {
			return result, err
		}
		if tries == swapAttempts {
			return result, finding.Errorf(finding.Retry.Remedy(),
				"another client wrote first %d times in a row, so nothing was written: %w", tries, err)
		}
		if err := pauses.Wait(ctx); err != nil {
			return result, err
		}
	}
}

// locate reads a table after a failed change, under whichever of its two names it has. It is nil if that fails too.
func locate(ctx context.Context, old object[meta.Table], to meta.Name, created int64) *meta.Table {
	for _, name := range slices.Compact([]meta.Name{old.name, to}) {
		if table, err := old.read(ctx, name); err == nil && table.CreateTime == created {
			return table
		}
	}
	return nil
}
