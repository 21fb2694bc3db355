package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/undo"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/parallel"
)

// Restore is a table to bring back from its undo record.
//
// Every step adds something that the server refuses to add twice, and passes over what is there. So a restore takes no
// lock, and one that was killed is finished by running it again. Until FinishRestore, the table's entry names the record
// in a property, which tells a half-restored table from one that someone else has created.
type Restore struct {
	File undo.File
	// Record is nil if only FinishRestore is left to do.
	Record *undo.Record
	To     meta.Name
}

// RestoringFrom returns the ID of the record that a table is being restored from, and is empty for any other table.
func RestoringFrom(entry *meta.Table) string { return entry.Properties[meta.PropertyRestoring] }

// Continues reports whether an entry that has the name already is this restore's own, from an earlier try.
func (r Restore) Continues(entry *meta.Table) bool {
	if r.Record.Reason == undo.PartitionsDropped {
		return meta.SameLocation(engine.Logical(entry).Location, r.Record.Location())
	}
	file := pointerOf(r.Record.Entry)
	if file == "" {
		return RestoringFrom(entry) == r.File.ID()
	}
	// A pointer to metadata identifies its table by itself. Only a catalog that gives a registered table its old creation
	// time cannot tell it from one that was never dropped.
	isOtherEntry := entry.CreateTime != r.Record.Entry.CreateTime || r.Record.Reason == undo.Dropped
	return isOtherEntry && (pointerOf(entry) == file || entry.Properties["previous_metadata_location"] == file)
}

// Restore returns ErrExists if another table has the name. After any other failure, running it again finishes it.
func (c *Client) Restore(ctx context.Context, r Restore) error {
	if r.Record == nil {
		return nil
	}
	entry, err := c.backend.Table(ctx, r.To)
	if errors.Is(err, driver.ErrNotFound) {
		if err = c.restoreEntry(ctx, r); err != nil {
			return c.blameMissingDatabase(ctx, r.To, err)
		}
		entry, err = c.backend.Table(ctx, r.To)
	} else if err == nil && !r.Continues(entry) {
		return driver.ErrExists
	}
	c.records.restored.Store(r.To, true)
	for _, step := range []func(context.Context, Restore, *meta.Table) error{c.restorePartitions, c.restoreConstraints, c.restoreGrants, c.restoreTableStatistics} {
		if err == nil {
			err = step(ctx, r, entry)
		}
	}
	return PartlyRestored(r.To, err)
}

// PartlyRestored words the failure of a step of a restore. It does not wrap the cause, which would pass for the create's own.
func PartlyRestored(name meta.Name, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%s is only partly restored. Run the same command again to finish it. It stopped because: %s", name, cause.Error())
}

func (c *Client) restoreEntry(ctx context.Context, r Restore) error {
	entry := r.Record.Entry.Clone()
	entry.Constraints = nil
	if entry.FullName() != r.To {
		entry.Database, entry.Name = r.To.Database, r.To.Object
	}
	if !c.StoresEntries() {
		if strings.EqualFold(entry.Name, r.Record.Spelling) {
			entry.Name = r.Record.Spelling
		}
		return c.registerRecorded(ctx, entry)
	}
	if pointerOf(entry) == "" {
		entry.SetProperty(meta.PropertyRestoring, r.File.ID())
	}
	return c.AddEntry(ctx, entry)
}

func (c *Client) restorePartitions(ctx context.Context, r Restore, entry *meta.Table) error {
	var step []undo.Partition
	for partition, err := range r.Record.Partitions() {
		if step = append(step, partition); err == nil && len(step) == PartitionsPerCall*batchesInMemory {
			err, step = c.addRecordedPartitions(ctx, entry, step), step[:0]
		}
		if err != nil {
			return err
		}
	}
	return c.addRecordedPartitions(ctx, entry, step)
}

func (c *Client) addRecordedPartitions(ctx context.Context, entry *meta.Table, all []undo.Partition) error {
	return parallel.Each(ctx, parallelWrites, slices.Collect(slices.Chunk(all, PartitionsPerCall)), func(ctx context.Context, batch []undo.Partition) error {
		partitions, statistics := make([]*meta.Partition, len(batch)), map[string][]meta.ColumnStatistics{}
		for i, partition := range batch {
			if partitions[i] = partition.Partition; len(partition.Statistics) > 0 {
				statistics[entry.PartitionName(partition.Values)] = partition.Statistics
			}
		}
		if err := c.AddEntryPartitions(ctx, entry, partitions); err != nil {
			return err
		}
		return c.restoreStatistics(ctx, entry, statistics)
	})
}

func (c *Client) restoreTableStatistics(ctx context.Context, r Restore, entry *meta.Table) error {
	if len(r.Record.Statistics) == 0 {
		return nil
	}
	return c.restoreStatistics(ctx, entry, map[string][]meta.ColumnStatistics{"": r.Record.Statistics})
}

func (c *Client) restoreStatistics(ctx context.Context, entry *meta.Table, statistics map[string][]meta.ColumnStatistics) error {
	store, ok := c.backend.(driver.StatisticsStore)
	if !ok || len(statistics) == 0 {
		return nil
	}
	defer c.forget(entry.FullName())
	return listRefused(ctx, entry, "some of its column statistics", store.SetColumnStatistics(ctx, entry, statistics))
}

// listRefused goes on without a part that the server refuses, as it does a grant to a role that is gone, and says so.
func listRefused(ctx context.Context, entry *meta.Table, part string, err error) error {
	if errors.Is(err, driver.ErrReplyLost) || !errors.Is(err, driver.ErrRefused) && !errors.Is(err, driver.ErrUnsupported) {
		return err
	}
	finding.Notify(ctx, finding.Finding{
		Code: finding.CodeNotRestored, Level: finding.Warning, Object: entry.FullName().String(),
		Message: fmt.Sprintf("%s is restored without %s: %s", entry.FullName(), part, err.Error()),
	})
	return nil
}

func (c *Client) restoreConstraints(ctx context.Context, r Restore, entry *meta.Table) error {
	store, ok := c.backend.(driver.ConstraintStore)
	if !ok {
		return nil
	}
	recorded := r.Record.Entry.FullName()
	// They are in the order of meta.ConstraintTypes, so a primary key comes before the foreign keys that refer to it.
	wanted := ownConstraints(&meta.Table{Database: r.To.Database, Name: r.To.Object, Constraints: r.Record.Entry.Constraints})
	for _, constraint := range slices.Concat(wanted, r.Record.References) {
		if constraint.ReferencedTable == recorded {
			constraint.ReferencedTable = r.To
		}
		isThere := func(ctx context.Context) (bool, error) {
			stored, err := store.Constraints(ctx, constraint.Table)
			return slices.ContainsFunc(stored, func(other meta.Constraint) bool { return other.Key() == constraint.Key() }), err
		}
		found, err := isThere(ctx)
		if !found && err == nil {
			err = c.add(ctx, constraint.Table, func(ctx context.Context) error { return store.AddConstraint(ctx, constraint) }, isThere)
		}
		if err := listRefused(ctx, entry, "the "+constraint.Key()+" of "+constraint.Table.String(), err); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) restoreGrants(ctx context.Context, r Restore, entry *meta.Table) error {
	store, ok := c.backend.(driver.GrantStore)
	if !ok {
		return nil
	}
	for _, grant := range r.Record.Grants {
		grant.Object = r.To
		isThere := func(ctx context.Context) (bool, error) {
			stored, err := store.Grants(ctx, r.To, grant.Column)
			return slices.Contains(stored, grant), err
		}
		found, err := isThere(ctx)
		if !found && err == nil {
			err = c.add(ctx, r.To, func(ctx context.Context) error { return store.Grant(ctx, []meta.Grant{grant}) }, isThere)
		}
		if err := listRefused(ctx, entry, "the grant of "+undo.Right(grant)+" to "+grant.Principal.String(), err); err != nil {
			return err
		}
	}
	return nil
}

// FinishRestore spends the record, and then takes the mark off the table.
func (c *Client) FinishRestore(ctx context.Context, r Restore) error {
	if r.Record != nil {
		c.removeRecords(ctx, []undo.File{r.File})
	}
	return PartlyRestored(r.To, c.Write(ctx, []meta.Name{r.To}, func(w *Write) error {
		_, err := untilSwapped(ctx, func() (*meta.Table, error) {
			entry, err := c.backend.Table(ctx, r.To)
			if err != nil || RestoringFrom(entry) == "" {
				return entry, err
			}
			finished := entry.Clone()
			delete(finished.Properties, meta.PropertyRestoring)
			options := driver.AlterOptions{Transaction: w.transaction()}
			return entry, w.Send(ctx, func() error { return c.alterEntry(ctx, entry, finished, options) }, func() (bool, error) {
				found, err := c.backend.Table(ctx, r.To)
				return err == nil && RestoringFrom(found) == "", err
			})
		})
		return err
	}))
}

// WasRestored reports a table that this client has restored.
func (c *Client) WasRestored(name meta.Name) bool {
	_, restored := c.records.restored.Load(name)
	return restored
}
