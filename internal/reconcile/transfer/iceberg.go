package transfer

import (
	"context"
	"errors"
	"io/fs"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile/compare"
)

func pointerOf(entry *meta.Table) string { return entry.Properties[meta.PropertyMetadataLocation] }

// iceberg takes an entry that points at a metadata file. It writes no file: the target gets the same pointer.
func (r *run) iceberg(ctx context.Context, t compare.Tables) error {
	asEntry := r.From.Client.StoresEntries() && r.To.Client.StoresEntries()
	switch {
	case catalog.IsClosed(t.From) && r.Iceberg != Move:
		return refusal{CodeIcebergLeft, "not copied: a move of it was cut short, and only another move finishes that"}
	case r.Iceberg != Share && r.Iceberg != Move:
		if t.To == nil || pointerOf(t.To) != pointerOf(t.From) {
			r.warn(t.FromName, CodeIcebergLeft, "not copied: two catalogs that both take commits would fork an Iceberg table or view")
		}
		return nil
	case t.From.IsView() && !asEntry:
		return notCopied("an Iceberg view is copied only between Hive Metastores and Glue. Create it anew in the target")
	case r.Iceberg == Move && !r.From.Client.StoresEntries():
		return notCopied("the source cannot close a table to its writers, so a move could lose a commit. Share it instead, " +
			"and drop it there once they have stopped")
	}
	if r.Relocation.Location(t.From.Location) != t.From.Location {
		r.warn(t.FromName, CodeNotRewritten, "its files stay at %s: Iceberg's metadata holds whole paths", t.From.Location)
	}
	if r.Iceberg == Share {
		action, err := r.share(ctx, t)
		if err == nil {
			r.recordShare(t, action)
		}
		return err
	}
	if r.DryRun {
		t.From = catalog.Reopened(t.From)
		if _, err := r.share(ctx, t); err != nil {
			return err
		}
	}
	return r.write(Step{t.Kind(), t.FromName, HandOver, 1}, func() error { return r.move(ctx, t) })
}

// ahead is share's answer for a target that has every commit of the source, and more.
const ahead Action = "ahead"

func (r *run) recordShare(t compare.Tables, action Action) {
	r.count(t.FromName, CodeIcebergShared)
	switch action {
	case "":
	case ahead:
		r.warn(t.FromName, CodeIcebergAhead, "the target has later commits, so it is the side that writes. The source's entry is out of date")
	default:
		r.record(Step{t.Kind(), t.FromName, action, 1})
	}
}

func (r *run) move(ctx context.Context, t compare.Tables) error {
	return r.From.Client.HandOver(ctx, t.FromName, func(ctx context.Context, entry *meta.Table) (err error) {
		t.From = entry
		t.To, err = r.To.Client.Entry(ctx, t.ToName)
		if err == nil || errors.Is(err, driver.ErrNotFound) {
			_, err = r.share(ctx, t)
		}
		return err
	})
}

// share makes sure that the target has every commit of the source, and says what that took.
func (r *run) share(ctx context.Context, t compare.Tables) (Action, error) {
	action, err := r.judgeShare(ctx, t)
	if err != nil || action == "" || action == ahead || r.DryRun {
		return action, err
	}
	target := r.To.Client
	if r.From.Client.StoresEntries() && target.StoresEntries() {
		if t.To == nil {
			return action, target.AddEntry(ctx, targetEntry(t.From, t.ToName))
		}
		return action, target.ReplaceEntry(ctx, t.To, targetEntry(t.From, t.ToName))
	}
	return action, notCopied("the target takes no entries")
}

// judgeShare returns no action if both sides point at the same file.
func (r *run) judgeShare(ctx context.Context, t compare.Tables) (Action, error) {
	switch {
	case t.To == nil:
		return Create, nil
	case catalog.IsClosed(t.To):
		return "", notCopied("the target's entry is being moved away. If both sides are one database, nothing needs to be copied")
	case !compare.HasMetadataFile(t.To) || t.To.IsView() != t.From.IsView():
		return "", notCopied("the target has another kind of table or view under this name, which is never overwritten. Drop it there first")
	case pointerOf(t.To) == pointerOf(t.From):
		return "", nil
	}
	// A view's metadata does not list the files before it.
	if !t.From.IsView() {
		behind, err := descends(ctx, r.From, t.From, pointerOf(t.To))
		if behind || err != nil {
			return Advance, err
		}
		isAhead, err := descends(ctx, r.To, t.To, pointerOf(t.From))
		if isAhead || err != nil {
			return ahead, err
		}
	}
	if r.Overwrite {
		return Replace, nil
	}
	return "", refusal{CodeTargetDiffers, "left as it is: the target points at " + pointerOf(t.To) +
		", which is not in the source's history. Replacing it would lose any commits that were made there"}
}

// descends reports whether a file is among the versions before the entry's. One version lists only the latest hundred or
// so, so it goes on from the oldest of those for as long as the files can be read.
func descends(ctx context.Context, side compare.Side, entry *meta.Table, file string) (bool, error) {
	table, err := side.Client.Iceberg(side.Files).TableOf(ctx, entry)
	if err != nil {
		return false, err
	}
	version, seen := table.Metadata, map[string]bool{}
	for !version.Includes(file) {
		if len(version.Log) == 0 || seen[version.Log[0].File] {
			return false, nil
		}
		oldest := version.Log[0].File
		seen[oldest] = true
		content, err := side.Files.Read(ctx, oldest, iceberg.MaxMetadataSize+1)
		if errors.Is(err, fs.ErrNotExist) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		older, err := iceberg.Read(entry, oldest, content)
		if err != nil {
			return false, err
		}
		version = older.Metadata
	}
	return true, nil
}
