package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/undo"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
)

// mostCommitsNamed is how many of the commits that forbid a revert are listed.
const mostCommitsNamed = 10

func notRevertible(format string, args ...any) error {
	return finding.Finding{Code: finding.CodeNotRevertible, Message: fmt.Sprintf(format, args...)}
}

// ConversionRecord reads the record of the Hive table that an entry was converted from. It returns a finding if there is none.
func (c *Client) ConversionRecord(ctx context.Context, entry *meta.Table) (undo.File, *undo.Record, error) {
	if !WasConverted(entry) {
		return undo.File{}, nil, notRevertible("It was not converted by this provider, so no undo record has its Hive table. " +
			"Declare a new table, and copy the rows.")
	}
	id, _ := conversionOf(entry)
	files, err := c.Records(ctx, entry.FullName())
	if err != nil {
		return undo.File{}, nil, err
	}
	i := slices.IndexFunc(files, func(file undo.File) bool { return file.Reason == undo.Converted && file.ID() == id })
	if i < 0 {
		return undo.File{}, nil, notRevertible("The undo record %s of its conversion is not among those of %s. If the table was renamed, "+
			"rename it back. If the record is elsewhere, set undo_location.", id, entry.FullName())
	}
	record, err := c.ReadRecord(ctx, entry.FullName(), files[i])
	if errors.Is(err, undo.ErrUnreadable) {
		err = notRevertible("%s.", err.Error())
	}
	return files[i], record, err
}

// commitsSinceConversion also returns the table as the conversion left it, or nil if that metadata is gone.
func (t IcebergTables) commitsSinceConversion(ctx context.Context, table *iceberg.Table) (first *iceberg.Table, commits []string, err error) {
	switch file := table.Metadata.FirstFile(); file {
	case table.Metadata.File:
		return table, nil, nil
	case "":
	default:
		if first, err = t.Version(ctx, table.Entry, file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		}
	}
	commits, err = table.CommitsSince(first, followsTable)
	return first, commits, err
}

// Reversal is the way back from a converted table.
type Reversal struct {
	File   undo.File
	Record *undo.Record
	// Hive is the logical table that comes back.
	Hive *meta.Table

	// from is the Iceberg table's entry, and to the one that takes its place.
	from, to *meta.Table
}

// Summary lists what the revert does.
func (r *Reversal) Summary() []string {
	record := *r.Record
	// The table keeps the owner and the grants that it has now.
	record.Entry, record.Grants, record.LeftOut = record.Entry.Clone(), nil, nil
	record.Entry.Owner = ""
	return append([]string{"make it the Hive table that it was until " + r.File.When()}, record.Summary()...)
}

// PreviewRevert returns a finding if the conversion of a table cannot be taken back. It writes and locks nothing.
func (t IcebergTables) PreviewRevert(ctx context.Context, name meta.Name) (*Reversal, error) {
	table, err := t.readFresh(ctx, name)
	if err != nil {
		return nil, err
	}
	r := &Reversal{from: table.Entry}
	if r.File, r.Record, err = t.client.ConversionRecord(ctx, table.Entry); err != nil {
		return nil, err
	}
	first, commits, err := t.commitsSinceConversion(ctx, table)
	if err != nil {
		return nil, err
	}
	if more := len(commits) - mostCommitsNamed; more > 0 {
		commits = append(commits[:mostCommitsNamed], fmt.Sprintf("and %d more", more))
	}
	if len(commits) > 0 {
		return nil, notRevertible("It has been committed to since its conversion at %s, and the Hive table would lose that: %s. "+
			"Keep it as an Iceberg table, or copy its rows into a new Hive table.", r.File.When(), strings.Join(commits, "; "))
	}
	// Another catalog that shares the table writes its commits to the same folder.
	if err := t.CheckNoLaterCommits(ctx, table.Entry); err != nil {
		if later, isLater := errors.AsType[*LaterCommitsError](err); isLater {
			err = notRevertible("It has been committed to through another catalog, and the Hive table would lose that: %s. "+
				"If that file is from a commit that failed, delete it.", later.Newest)
		}
		return nil, err
	}
	r.to = revertedEntry(r.Record, table.Entry)
	carryBack(r.to, first, table)
	r.Hive = engine.Logical(r.to)
	return r, nil
}

// Revert makes a converted table the Hive table that it was, with the grants and the owner that it has now. check sees the
// way back under the table's lock.
func (t IcebergTables) Revert(ctx context.Context, name meta.Name, check func(*Reversal) error) error {
	ctx = driver.WithPatience(ctx)
	return t.client.Write(ctx, []meta.Name{name}, func(w *Write) error {
		r, err := t.PreviewRevert(ctx, name)
		if err != nil {
			return err
		}
		if err := cmp.Or(w.checkGuarded(ctx, r.from), check(r)); err != nil {
			return err
		}
		s := switchover{Write: w, name: name, files: t.files, file: r.File, record: r.Record}
		if err := s.switchBack(ctx, r.from, r.to, true); err != nil {
			return halfSwitched(name, err)
		}
		s.discard(ctx, r.from)
		return nil
	})
}

// switchBack gives the entry all that the Hive table had while it is still an Iceberg table, and then switches it with one alter.
func (s switchover) switchBack(ctx context.Context, entry, hive *meta.Table, restoresPartitions bool) error {
	transit := func(entry *meta.Table) *meta.Table {
		return inTransit(entry, hive, cmp.Or(entry.Properties[meta.PropertyConverting], markReverting))
	}
	c, insurance := s.client, *s.record
	insurance.Entry = hive
	entry, err := s.recreateIfNeeded(ctx, entry, transit(entry), &insurance)
	if err != nil {
		return err
	}
	if !IsConverting(entry) || !slices.Equal(entry.Columns, hive.Columns) || len(entry.PartitionKeys) != len(hive.PartitionKeys) {
		if _, err := s.switchEntry(ctx, entry, transit(entry)); err != nil {
			return err
		}
	}
	judged := entry
	if entry, err = s.entry(ctx); err != nil {
		return err
	}
	if len(entry.Columns) != len(hive.Columns) {
		return errors.New("the server did not take the Hive table's columns")
	}
	restore := Restore{File: s.file, Record: s.record, To: s.name}
	if restoresPartitions {
		err = c.restorePartitions(ctx, restore, entry)
	}
	if err == nil {
		err = c.restoreConstraints(ctx, restore, entry)
	}
	if err == nil {
		err = c.restoreTableStatistics(ctx, restore, entry)
	}
	if err == nil {
		// Glue wants the version that the entry has now.
		entry, err = s.entry(ctx)
	}
	if err != nil {
		return err
	}
	if pointerOf(entry) != pointerOf(judged) {
		return errCommitted
	}
	// The server's compare-and-swap wants a new value for the pointer, so it is emptied first, and then removed.
	hive.SetProperty(meta.PropertyMetadataLocation, "")
	if _, err := s.switchEntry(ctx, entry, hive); err != nil {
		return err
	}
	s.removeEmptyPointer(context.WithoutCancel(ctx))
	return nil
}

// removeEmptyPointer ignores a failure, since no engine minds the empty parameter.
func (s switchover) removeEmptyPointer(ctx context.Context) {
	if now, err := s.client.backend.Table(ctx, s.name); err == nil && pointerOf(now) == "" {
		after := now.Clone()
		delete(after.Properties, meta.PropertyMetadataLocation)
		_, _ = s.switchEntry(ctx, now, after)
	}
}

// discard deletes the metadata of an Iceberg table that is gone, and the record of its conversion. What it cannot delete
// stays in a folder that no reader enters.
func (s switchover) discard(ctx context.Context, entry *meta.Table) {
	ctx = context.WithoutCancel(ctx)
	s.client.removeRecords(ctx, []undo.File{s.file})
	table, err := s.client.Iceberg(s.files).Recorded(ctx, entry)
	if err != nil {
		return
	}
	files := table.Metadata.Files()
	snapshots, _ := table.Metadata.Snapshots()
	for _, snapshot := range snapshots {
		if list, err := s.files.ReadAt(ctx, snapshot.ManifestList, 0, iceberg.MaxMetadataSize); err == nil {
			manifests, _ := iceberg.ManifestsOf(list)
			files = append(append(files, manifests...), snapshot.ManifestList)
		}
	}
	for _, file := range files {
		_ = s.files.Delete(ctx, file)
	}
}
