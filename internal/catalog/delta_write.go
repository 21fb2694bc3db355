package catalog

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"

	"terraform-provider-metastore/internal/catalog/deltalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/delta"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// DeltaUpdate is a planned change to a Delta table. To differs from From in a rename.
type DeltaUpdate struct {
	From, To meta.Name
	Edit     meta.Edit[delta.Table]
	delta.Options
}

// Preview judges a change on the table as it is now. It writes and locks nothing.
func (t DeltaTables) Preview(ctx context.Context, change DeltaUpdate) (evolve.Report, error) {
	current, err := t.Table(ctx, change.From)
	if err == nil {
		err = checkFresh(change.Edit, current, current.CreateTime)
	}
	if err != nil {
		return evolve.Report{}, err
	}
	_, _, report, err := t.judge(ctx, current, change)
	return report, err
}

// judge returns the table as the change leaves it, and what to commit to the log in its folder then. That is nil if the report
// has errors, or if only the entry changes.
func (t DeltaTables) judge(ctx context.Context, current *delta.Table, change DeltaUpdate) (*delta.Table, *delta.Commit, evolve.Report, error) {
	edited := change.Edit.Changes.Differing(current).WriteTo(current.Clone())
	var moved *delta.Table
	var err error
	if !meta.SameLocation(edited.Location, current.Location) {
		moved, err = t.tableIn(ctx, current.Entry, edited.Location)
		if errors.Is(err, deltalog.ErrNoLog) {
			err = finding.Errorf(finding.Remedy{}, "%s holds no Delta table, and no file is moved. Copy the table's files there first", edited.Location).At("location")
		}
		if err != nil {
			return nil, nil, evolve.Report{}, err
		}
		edited = change.Edit.Changes.Differing(moved).WriteTo(moved.Clone())
	}
	from, to, report := delta.JudgeEntry(current, edited, moved, change.Allowed)
	if moved != nil {
		from = moved.InLog()
	}
	change.Readers = t.client.Readers()
	commit, inLog, err := deltalog.At(t.files, edited.Location).Judge(ctx, from, to, change.Options)
	if report = report.With(inLog); report.Err() != nil {
		commit = nil
	}
	return edited, commit, report, err
}

// Update commits a change on top of the log as it is now, and then brings the entry in step. Commits of data since the plan
// are no conflict.
func (t DeltaTables) Update(ctx context.Context, change DeltaUpdate) (*delta.Table, error) {
	change.Edit = marking(t.client, change.Edit)
	return update(ctx, t.client, change.From, change.To, change.Edit.Empty(), func(w *Write) (*delta.Table, error) {
		return t.update(ctx, w, change)
	})
}

func (t DeltaTables) update(ctx context.Context, w *Write, change DeltaUpdate) (*delta.Table, error) {
	o := object[delta.Table]{write: w, name: change.From, read: t.readFresh, created: func(t *delta.Table) int64 { return t.CreateTime }}
	current, err := o.readFresh(ctx, change.Edit)
	if err != nil {
		return nil, err
	}
	changed := change.Edit.Changes.Differing(current)
	if len(changed) == 0 {
		return current, nil
	}
	edited, commit, report, err := t.judge(ctx, current, change)
	if err = cmp.Or(err, report.Err(), w.table(change.From, false).checkRename(ctx, change.To)); err != nil {
		return nil, err
	}
	if ctx, err = w.Begin(ctx); err != nil {
		return nil, err
	}
	head := edited.Snapshot
	if commit != nil {
		if head, err = t.commit(ctx, w, current, edited.Location, change); err != nil {
			return nil, hideValues(err, changed)
		}
	}
	if err := t.followLog(ctx, w, current, edited, head); err != nil {
		now, _ := t.readFresh(ctx, change.From)
		if now == nil || len(changed.Differing(now)) > 0 {
			return now, hideValues(err, changed)
		}
		finding.Notify(ctx, finding.Finding{Message: "The change to " + change.From.String() + " is committed, and engines see it. " +
			"The catalog's copy of its columns and comment is outdated until the next change: " + hideValues(err, changed).Error()})
	}
	return t.readBack(ctx, change.To, head, changed)
}

// commit judges the change again on each version that it could follow, since no lock of the catalog's holds Delta's writers back.
func (t DeltaTables) commit(ctx context.Context, w *Write, current *delta.Table, folder string, change DeltaUpdate) (*delta.Snapshot, error) {
	return deltalog.At(t.files, folder).Commit(ctx, func(head *delta.Snapshot) (*delta.Commit, error) {
		now, err := delta.Join(current.Entry, folder, head)
		if err == nil && folder == current.Location {
			err = checkFresh(change.Edit, now, now.CreateTime)
		}
		if err = cmp.Or(err, w.lockError()); err != nil {
			return nil, err
		}
		_, commit, report, err := t.judge(ctx, now, change)
		return commit, cmp.Or(err, report.Err())
	})
}

// followLog gives the entry the edited table's name, owner, folder and own properties, and its copies of what the log has at head.
func (t DeltaTables) followLog(ctx context.Context, w *Write, before, edited *delta.Table, head *delta.Snapshot) error {
	after, err := delta.TableOf(&meta.Table{Database: edited.Database, Name: edited.Name, Owner: edited.Owner}, edited.Location, head)
	if err != nil {
		return err
	}
	after = after.InLog()
	maps.Copy(after.Properties, delta.EntryProperties(&meta.Table{Properties: edited.Properties}))
	was := *before
	_, err = untilSwapped(ctx, func() (*meta.Table, error) {
		entry := after.EntryAfter(&was)
		if reflect.DeepEqual(entry, was.Entry) {
			return entry, nil
		}
		if err := checkCachedStays(was.Entry, entry); err != nil {
			return nil, err
		}
		_, err := w.swapCopy(ctx, was.Entry, entry, t.hasEntry(ctx, entry))
		if errors.Is(err, driver.ErrModified) {
			// An engine has written to the entry, as Spark may after its commits.
			now, readErr := t.client.backend.Table(ctx, before.FullName())
			if readErr != nil {
				return nil, readErr
			}
			if now.CreateTime != before.CreateTime || now.Owner != before.Owner || engine.DeltaFolder(now) != before.Location {
				return nil, Conflict("the table's entry")
			}
			was.Entry = now
		}
		return entry, err
	})
	return err
}

// readBack reads the entry alone. The log's version is the one that was just stored, or judged.
func (t DeltaTables) readBack(ctx context.Context, name meta.Name, head *delta.Snapshot, written meta.Fields[delta.Table]) (*delta.Table, error) {
	entry, err := t.client.backend.Table(ctx, name)
	if err != nil {
		return nil, readBackFailed(err)
	}
	table, err := delta.Join(entry, engine.DeltaFolder(entry), head)
	if err != nil {
		return nil, readBackFailed(err)
	}
	return table, CheckStored(written, table)
}
