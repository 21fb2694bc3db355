package catalog

import (
	"context"
	"errors"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
)

// IcebergUpdate is a planned change to an Iceberg table. To differs from From in a rename.
type IcebergUpdate struct {
	From, To meta.Name
	Edit     meta.Edit[iceberg.Table]
	iceberg.Options
}

func (u IcebergUpdate) evolve(current *iceberg.Table) (*iceberg.Table, *iceberg.Metadata, evolve.Report) {
	edited := u.Edit.Changes.Differing(current).WriteTo(current.Clone())
	next, report := iceberg.Evolve(current, edited, u.Options)
	return edited, next, report
}

// Preview judges a change on the table as the plan's refresh saw it. It writes and locks nothing.
func (t IcebergTables) Preview(ctx context.Context, change IcebergUpdate) (evolve.Report, error) {
	current, err := t.Table(ctx, change.From)
	if err == nil {
		err = checkFresh(change.Edit, current, current.CreateTime)
	}
	if err != nil {
		return evolve.Report{}, err
	}
	_, _, report := change.evolve(current)
	return report, nil
}

// Update commits a change on top of the table as it is now. Commits of data since the plan are no conflict.
func (t IcebergTables) Update(ctx context.Context, change IcebergUpdate) (*iceberg.Table, error) {
	return update(ctx, t.client, change.From, change.To, change.Edit.Empty(), func(w *Write) (*iceberg.Table, error) {
		return untilSwapped(ctx, func() (*iceberg.Table, error) { return t.tryUpdate(ctx, w, change) })
	})
}

func (t IcebergTables) tryUpdate(ctx context.Context, w *Write, change IcebergUpdate) (*iceberg.Table, error) {
	var stored *meta.Table
	fresh := t.object(w, change.From)
	fresh.read = func(ctx context.Context, name meta.Name) (table *iceberg.Table, err error) {
		if stored, err = t.client.backend.Table(ctx, name); err == nil {
			stored, table, err = t.load(ctx, stored)
		}
		return table, err
	}
	current, err := fresh.readFresh(ctx, change.Edit)
	if err != nil {
		return nil, err
	}
	changed := change.Edit.Changes.Differing(current)
	if len(changed) == 0 {
		return current, nil
	}
	edited, next, report := change.evolve(current)
	if err := errors.Join(report.Err(), checkStays(stored, change.To), w.table(change.From, false).checkRename(ctx, change.To), w.checkGuarded(ctx, stored)); err != nil {
		return nil, err
	}
	entry, err := iceberg.Entry(stored, edited, current.Metadata, next)
	if err != nil {
		return nil, err
	}
	commit := icebergCommit{IcebergTables: t, write: w, name: change.To}
	if next != current.Metadata {
		commit.metadata = next
	}
	// A short log may have forgotten the file already, so the values count too.
	commit.landed = func(found *iceberg.Table) bool {
		return commit.metadata != nil && found.Metadata.Includes(next.File) || len(changed.Differing(found)) == 0
	}
	if err := commit.alter(ctx, stored, entry); err != nil {
		return nil, err
	}
	sent, _ := iceberg.TableOf(entry, next)
	return t.object(w, change.To).readBackAlter(context.WithoutCancel(ctx), changed, sent)
}

// checkStays refuses a rename in which the server might move the folder from under the metadata.
func checkStays(entry *meta.Table, to meta.Name) error {
	if entry.Type != meta.ManagedTable || entry.FullName() == to {
		return nil
	}
	return errors.New("the metastore may move a managed table's files on a rename, and Iceberg's metadata would still name the old place. " +
		"Make the table external in an engine first")
}

// alter swaps the pointer. Hive 2.3 refuses columns whose types differ by position, and lets no client turn that off.
// There the commit carries only the columns that stay in place, and the others follow: they are only a copy.
func (c icebergCommit) alter(ctx context.Context, stored, entry *meta.Table) error {
	backend, options := c.client.backend, driver.AlterOptions{Transaction: c.write.transaction(), MustSwap: c.write.mustSwap(stored)}
	var isCut bool
	err := c.run(ctx, func(ctx context.Context) error {
		err := backend.AlterTable(ctx, stored, entry, options)
		if isCut = errors.Is(err, driver.ErrColumnPositions); !isCut {
			return err
		}
		cut := entry.Clone()
		cut.Columns = cut.Columns[:commonTypes(stored.Columns, entry.Columns)]
		return backend.AlterTable(ctx, stored, cut, options)
	})
	if err != nil || !isCut {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	now, err := backend.Table(ctx, c.name)
	if err == nil && now.Properties[meta.PropertyMetadataLocation] == entry.Properties[meta.PropertyMetadataLocation] {
		err = c.write.setColumns(ctx, now, entry.Columns, options)
	}
	if err != nil {
		finding.Notify(ctx, finding.Finding{Message: "The change to " + c.name.String() + " is committed, but the metastore's copy of its columns is incomplete until an engine " +
			"next commits: " + err.Error()})
	}
	return nil
}
