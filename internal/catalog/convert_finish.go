package catalog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/fileimport"
	"terraform-provider-metastore/internal/catalog/undo"
	"terraform-provider-metastore/internal/model/conversion"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
)

// ErrHalfSwitched reports a conversion, or a revert of one, that stopped on the way.
var ErrHalfSwitched = errors.New("is only partly switched between Hive and Iceberg")

// ErrStillWritten reports a conversion that could not catch up with a table's writers.
var ErrStillWritten = errors.New("its files or partitions changed during the switch, so it is the Hive table that it was. Stop its writers, and try again")

var errCommitted = errors.New("an engine that takes no lock has committed to it meanwhile")

// halfSwitched does not wrap the cause, which would pass for that of a change that wrote nothing.
func halfSwitched(name meta.Name, cause error) error {
	if cause == nil || errors.Is(cause, ErrHalfSwitched) {
		return cause
	}
	return fmt.Errorf("%s %w. No row is lost. Run the same command again to finish it. It stopped because: %s", name, ErrHalfSwitched, cause.Error())
}

// switchover is the work on a converted table, under its lock.
type switchover struct {
	*Write
	name  meta.Name
	files driver.Files
	// record is that of the Hive table.
	file   undo.File
	record *undo.Record
}

// entry reads the table's entry past the cache, and makes sure that it is still the converted one.
func (s switchover) entry(ctx context.Context) (*meta.Table, error) {
	entry, err := s.client.backend.Table(ctx, s.name)
	if err != nil {
		return nil, err
	}
	if id, _ := conversionOf(entry); id != s.file.ID() {
		return nil, &ConflictError{Reason: "someone replaced " + s.name.String() + " with another table"}
	}
	return entry, nil
}

// table is entry with the metadata that it points at. The entry is there beside an error of the storage.
func (s switchover) table(ctx context.Context) (*meta.Table, *iceberg.Table, error) {
	entry, err := s.entry(ctx)
	if err != nil {
		return nil, nil, err
	}
	table, err := s.client.Iceberg(s.files).TableOf(ctx, entry)
	return entry, table, err
}

// switchEntry makes one alter, which may change the partition keys. isVoid is set if it certainly changed nothing.
func (w *Write) switchEntry(ctx context.Context, now, after *meta.Table) (isVoid bool, err error) {
	return w.swapCopy(ctx, now, after, func() (bool, error) {
		found, err := w.client.backend.Table(context.WithoutCancel(ctx), now.FullName())
		return err == nil && pointerOf(found) == pointerOf(after) && len(found.PartitionKeys) == len(after.PartitionKeys) &&
			found.Properties[meta.PropertyConverting] == after.Properties[meta.PropertyConverting], err
	})
}

// FinishConversion takes up a conversion that was cut short, and does nothing for any other table. If files have arrived
// that the Iceberg table lacks, it brings the Hive table back, and returns ErrStillWritten.
func (t IcebergTables) FinishConversion(ctx context.Context, name meta.Name) error {
	ctx = driver.WithPatience(ctx)
	return t.client.Write(ctx, []meta.Name{name}, func(w *Write) error {
		entry, err := t.client.backend.Table(ctx, name)
		if err != nil || !IsConverting(entry) {
			return err
		}
		s := switchover{Write: w, name: name, files: t.files}
		if err := w.checkGuarded(ctx, entry); err != nil {
			return err
		}
		if s.file, s.record, err = t.client.ConversionRecord(ctx, entry); err != nil {
			return err
		}
		dropped, err := recordedPartitions(s.record)
		if err != nil {
			return err
		}
		if err = s.finish(ctx, dropped); errors.Is(err, ErrStillWritten) {
			s.discard(ctx, entry)
		}
		return err
	})
}

// finish takes the partitions that may have been dropped already. Its error is ErrStillWritten, or matches ErrHalfSwitched.
func (s switchover) finish(ctx context.Context, dropped map[string]*meta.Partition) error {
	err := s.dropPartitions(ctx, dropped)
	if errors.Is(err, ErrStillWritten) {
		return err
	}
	if err == nil {
		_, err = untilSwapped(ctx, func() (*meta.Table, error) { return nil, s.dropKeys(ctx) })
	}
	return halfSwitched(s.name, err)
}

// dropPartitions compares the files with those of the Iceberg table before the drop, and again after it, since it may take long.
func (s switchover) dropPartitions(ctx context.Context, dropped map[string]*meta.Partition) error {
	for range switchAttempts + 1 {
		entry, err := s.entry(ctx)
		if err != nil {
			return err
		}
		live, err := s.client.allPartitions(ctx, entry)
		if err != nil {
			return err
		}
		hasDropped := len(dropped) > 0
		maps.Copy(dropped, live)
		if err := s.checkFiles(ctx, entry, dropped, hasDropped); err != nil || len(live) == 0 {
			return err
		}
		p, err := s.client.partitioned(entry, nil)
		if err != nil {
			return err
		}
		// Batches that run at once only wait for each other in the server's database.
		for names := range slices.Chunk(slices.Sorted(maps.Keys(live)), PartitionsPerCall) {
			ctx, err := s.Begin(ctx)
			if err != nil {
				return err
			}
			if err := s.Send(ctx, func() error { return p.store.DropPartitions(ctx, entry, p.values(names)) }, func() (bool, error) {
				left, err := p.readExactly(ctx, names)
				return len(left) == 0, err
			}); err != nil {
				return err
			}
		}
	}
	return errors.New("someone keeps adding partitions to its entry")
}

// checkFiles brings the Hive table back if the partitions and their files are not those that the Iceberg table was made from.
func (s switchover) checkFiles(ctx context.Context, entry *meta.Table, partitions map[string]*meta.Partition, hasDropped bool) error {
	expected, isUnchecked := strings.CutPrefix(entry.Properties[meta.PropertyConverting], markUnchecked)
	if !isUnchecked {
		return nil
	}
	hive := engine.Logical(s.record.Entry)
	folders := foldersOf(hive, partitions, func(p *meta.Partition) *conversion.Folder { return conversion.FolderOf(hive, p) })
	found, err := fileimport.Fingerprint(ctx, s.files, folders)
	if err != nil {
		return err
	}
	// The listing took time, in which a writer that takes no lock may have committed.
	entry, table, err := s.table(ctx)
	var commits []string
	switch {
	case errors.Is(err, fs.ErrNotExist) && entry.Properties["previous_metadata_location"] == "":
		// A job that overwrites the Hive table has emptied its folder, of the metadata too.
	case err != nil || found == expected:
		return err
	default:
		if _, commits, err = s.client.Iceberg(s.files).commitsSinceConversion(ctx, table); err != nil {
			return err
		}
	}
	if len(commits) > 0 {
		finding.Notify(ctx, finding.Finding{Code: finding.CodeFilesNotChecked, Object: s.name.String(), Message: "The conversion of " + s.name.String() +
			" was cut short, and both the table and its folders have changed since. If a job wrote to it as a Hive table at the moment of the switch, " +
			"those files are not in it. Spark's remove_orphan_files lists them with dry_run, and add_files adds them."})
		return nil
	}
	if err := s.switchBack(ctx, entry, revertedEntry(s.record, entry), hasDropped); err != nil {
		return err
	}
	return ErrStillWritten
}

func (s switchover) dropKeys(ctx context.Context) error {
	entry, table, err := s.table(ctx)
	if err != nil {
		return err
	}
	constraints, err := s.client.Constraints(ctx, s.name)
	if err != nil {
		return err
	}
	// Foreign keys come last in that list, and must go before a key that they refer to.
	for _, constraint := range slices.Backward(constraints) {
		if err := s.dropConstraint(ctx, driver.TableConstraint{Table: s.name, Constraint: constraint}); err != nil {
			return err
		}
	}
	finished, err := finishedEntry(table)
	if err != nil {
		return err
	}
	insurance := &undo.Record{Entry: finished.Clone()}
	insurance.Entry.Properties[meta.PropertyConverting] = markRecreated
	if table.Entry, err = s.recreateIfNeeded(ctx, entry, insurance.Entry, insurance); err != nil {
		return err
	}
	if finished, err = finishedEntry(table); err == nil {
		_, err = s.switchEntry(ctx, table.Entry, finished)
	}
	return err
}
