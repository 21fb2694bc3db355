package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/undo"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// recreateIfNeeded replaces the entry with one that has other partition keys, where no alter can do that, and returns the
// entry as it is then. The insurance is the record from which the same declaration or command brings the table back, should
// this end in between.
func (s switchover) recreateIfNeeded(ctx context.Context, entry, after *meta.Table, insurance *undo.Record) (*meta.Table, error) {
	c := s.client
	if err := s.restoreSwitchedGrants(ctx, entry); err != nil {
		return nil, err
	}
	server, err := c.backend.Server(ctx)
	if err != nil || server.AltersPartitionKeys || len(entry.PartitionKeys) == len(after.PartitionKeys) {
		return entry, err
	}
	if err := s.writeInsurance(ctx, entry, insurance); err != nil {
		return nil, err
	}
	// A drop cannot be made to depend on the pointer, so that is compared as late as can be.
	if now, err := s.entry(ctx); err != nil || pointerOf(now) != pointerOf(entry) {
		return nil, cmp.Or(err, errCommitted)
	}
	after = after.Clone()
	after.Origin, after.Properties[meta.PropertyConverting] = nil, markRecreated
	if ctx, err = s.Begin(ctx); err != nil {
		return nil, err
	}
	if err := s.Write.table(s.name, false).sendDrop(ctx, func() error { return c.backend.DropTable(ctx, s.name, false) }); err != nil {
		return nil, err
	}
	exists := func() (bool, error) { return driver.Exists(c.backend.Table(ctx, s.name)) }
	if err := s.SendCreate(ctx, func() error { return c.createEntry(ctx, after) }, exists); err != nil {
		return nil, err
	}
	if entry, err = s.entry(ctx); err != nil {
		return nil, err
	}
	return entry, s.restoreSwitchedGrants(ctx, entry)
}

// writeInsurance stores a record, which may be a copy of one with partitions, with the grants that the entry has now.
func (s switchover) writeInsurance(ctx context.Context, entry *meta.Table, record *undo.Record) (err error) {
	own := *record
	own.Entry = record.Entry.Clone()
	own.Reason, own.Taken, own.User, own.Server = undo.Switched, time.Now(), s.client.User(), s.record.Server
	own.PartitionCount, own.Entry.CreateTime, own.Declaration = 0, 0, undo.Declaration{}
	if own.Grants, err = s.client.grantsOn(ctx, entry); err != nil {
		return err
	}
	writer := undo.NewWriter(&own)
	if record.PartitionCount > 0 {
		for partition, err := range record.Partitions() {
			if err == nil {
				err = writer.Add(partition)
			}
			if err != nil {
				return err
			}
		}
	}
	folder, err := s.client.recordFolder(ctx, s.name.Database)
	if err == nil {
		s.client.records.recordedSince.Store(s.name, true)
		_, err = folder.Write(ctx, writer)
	}
	return err
}

// restoreSwitchedGrants spends the records that recreateIfNeeded has written. One that stayed would bring back an old table
// after a later drop, so a failure to delete it is an error.
func (s switchover) restoreSwitchedGrants(ctx context.Context, entry *meta.Table) error {
	c := s.client
	files, err := c.Records(ctx, s.name)
	files = slices.DeleteFunc(files, func(file undo.File) bool { return file.Reason != undo.Switched })
	if err != nil || len(files) == 0 {
		return err
	}
	if entry.Properties[meta.PropertyConverting] == markRecreated {
		record, err := c.ReadRecord(ctx, s.name, files[0])
		if err != nil {
			return err
		}
		// A grant that the server refuses is not passed over, since it held a moment ago.
		var refused error
		strict := finding.Listen(ctx, func(f finding.Finding) { refused = errors.Join(refused, errors.New(f.Message)) })
		if err := errors.Join(c.restoreGrants(strict, Restore{Record: record, To: s.name}, entry), refused); err != nil {
			return fmt.Errorf("%w. To go on without that grant, delete %s", err, files[0].Location)
		}
	}
	for _, file := range slices.Backward(files) {
		if err := c.config.Files.Delete(ctx, file.Location); err != nil {
			return err
		}
	}
	return nil
}

// CutOffSwitches lists the tables of a database that a conversion or its revert has dropped, and has not brought back whole.
// Each has the restore that does.
func (c *Client) CutOffSwitches(ctx context.Context, database string) (restores []Restore, _ error) {
	recorded, err := c.recordedTables(ctx, database)
	if errors.Is(err, ErrNoRecords) || errors.Is(err, driver.ErrNoAccessToStorage) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(recorded))
	results, err := c.SurveyTables(ctx, database, names)
	if err != nil {
		return nil, err
	}
	for i, result := range results {
		if !errors.Is(result.Err, driver.ErrNotFound) && (result.Err != nil || RestoringFrom(result.Table) == "") {
			continue
		}
		restore := Restore{To: meta.NewName(database, names[i])}
		files, err := c.TableRecords(ctx, restore.To)
		if err != nil {
			return nil, err
		}
		if len(files) == 0 || files[0].Reason != undo.Switched {
			continue
		}
		restore.File = files[0]
		if restore.Record, err = c.ReadRecord(ctx, restore.To, files[0]); err != nil {
			return nil, err
		}
		restores = append(restores, restore)
	}
	return restores, nil
}
