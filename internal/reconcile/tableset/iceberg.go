package tableset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/sql/ddl"
)

// parallelCommits matches the catalog's batches of plain tables.
const parallelCommits = 4

// icebergFormat is the Format of the tables that metastore_iceberg_table manages too.
type icebergFormat struct {
	// tables is nil if the set has no client.
	tables *catalog.IcebergTables
	ignore meta.IgnorePatterns
}

// WithIceberg returns the set with the format of Iceberg tables, whose metadata is in the files.
func (s Set) WithIceberg(files catalog.Files) Set {
	format := icebergFormat{ignore: s.Ignore}
	if s.Client != nil {
		format.tables = new(s.Client.Iceberg(files))
	}
	s.Formats = append(slices.Clip(s.Formats), format)
	return s
}

func (icebergFormat) Claims(statement *ddl.Statement) bool { return statement.Iceberg != nil }
func (icebergFormat) Owns(table *meta.Table) bool          { return engine.KindOf(table) == engine.Iceberg }

// Validate has nothing to add to the parser's checks.
func (icebergFormat) Validate(*ddl.Statement) error { return nil }

func (f icebergFormat) Describe(ctx context.Context, entry *meta.Table, _ *meta.Database) (Entry, error) {
	table, err := f.tables.Table(ctx, entry.FullName())
	if err != nil {
		return Entry{}, err
	}
	statement, err := ddl.DescribeIceberg(table, f.ignore)
	if err != nil {
		return Entry{}, err
	}
	return f.observed(statement, meta.PrivateState{Adopted: meta.Undeclared(statement.Iceberg.Spec.Fields(), nil)}, table), nil
}

func (icebergFormat) observed(statement *ddl.Statement, memory meta.PrivateState, table *iceberg.Table) Entry {
	return Entry{Text: statement.Text, Memory: meta.Observe(memory, table.CreateTime, table.Spec().Fields(), statement.Iceberg.Spec.Fields())}
}

func (f icebergFormat) Refresh(ctx context.Context, recorded *ddl.Statement, memory meta.PrivateState, entry *meta.Table) (Entry, error) {
	table, err := f.tables.Table(ctx, entry.FullName())
	if err != nil {
		return Entry{}, err
	}
	return f.patched(recorded, memory, table)
}

func (f icebergFormat) patched(recorded *ddl.Statement, memory meta.PrivateState, table *iceberg.Table) (entry Entry, err error) {
	if text := recorded.PatchIceberg(table); text != recorded.Text {
		if recorded, err = ddl.ParseRecorded(text, recorded.Spec.FullName()); err != nil {
			return entry, fmt.Errorf("the table has changed into one that no statement can describe (%w); import it as a metastore_iceberg_table", err)
		}
	}
	return f.observed(recorded, memory, table), nil
}

func icebergUpdate(change Change) catalog.IcebergUpdate {
	planned := change.Planned.Iceberg.Spec
	return catalog.IcebergUpdate{
		From: change.Name, To: change.Name, Options: iceberg.Options{Renames: planned.Renames, Allowed: evolve.AllowIf(change.AllowBreaking)},
		Edit: meta.Diff(change.Recorded.Iceberg.Spec.Fields(), planned.Fields(), change.Memory),
	}
}

func (icebergFormat) Compare(change Change) Comparison {
	edit := icebergUpdate(change).Edit
	comparison := Comparison{Differs: !edit.Empty()}
	for _, f := range edit.Released {
		comparison.Released = append(comparison.Released, f.ID)
	}
	return comparison
}

func (f icebergFormat) Judge(ctx context.Context, change Change) (report evolve.Report, err error) {
	switch {
	case change.Recorded == nil:
		_, err = iceberg.Create(change.Planned.Iceberg.CreateSpec().New(""))
	case f.tables != nil:
		report, err = f.tables.Preview(ctx, icebergUpdate(change))
		if _, stale := errors.AsType[*catalog.ConflictError](err); !stale {
			err = nil
		}
	}
	return report, err
}

func (f icebergFormat) Create(ctx context.Context, changes []Change) []Outcome {
	return f.commitEach(changes, func(change Change) (*iceberg.Table, error) {
		return f.tables.Create(ctx, change.Planned.Iceberg.CreateSpec())
	})
}

func (f icebergFormat) Update(ctx context.Context, changes []Change) []Outcome {
	return f.commitEach(changes, func(change Change) (*iceberg.Table, error) { return f.tables.Update(ctx, icebergUpdate(change)) })
}

// commitEach locks one table at a time, since its writers wait while its metadata is read and written.
func (f icebergFormat) commitEach(changes []Change, commit func(Change) (*iceberg.Table, error)) []Outcome {
	outcomes := make([]Outcome, len(changes))
	var group errgroup.Group
	group.SetLimit(parallelCommits)
	for i, change := range changes {
		group.Go(func() error {
			table, err := commit(change)
			if outcomes[i].Err = err; err == nil {
				outcomes[i].Entry = new(f.observed(change.Planned, meta.PrivateState{}, table))
			} else if table != nil {
				if entry, err := f.patched(change.Recorded, change.Memory, table); err == nil {
					outcomes[i].Entry = &entry
				}
			}
			return nil
		})
	}
	_ = group.Wait()
	return outcomes
}
