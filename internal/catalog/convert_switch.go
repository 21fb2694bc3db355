package catalog

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/undo"
	"terraform-provider-metastore/internal/model/conversion"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// switchAttempts is how often a conversion tries to catch up with a table that is being written.
const switchAttempts = 3

func (r *converter) convert(ctx context.Context, w *Write) error {
	if err := w.checkGuarded(ctx, &meta.Table{Properties: map[string]string{meta.PropertyMetadataLocation: r.plan.Table.Metadata.File}}); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		err := r.switchOnce(driver.WithPatience(ctx), w)
		if !errors.Is(err, ErrStillWritten) || attempt == switchAttempts {
			return err
		}
	}
}

// unchangedEntry reads the Hive table anew. An engine that writes rows may have changed its statistics.
func (r *converter) unchangedEntry(ctx context.Context) (*meta.Table, error) {
	now, err := r.client.backend.Table(ctx, r.Name)
	if err != nil {
		return nil, err
	}
	now.Constraints = r.stored.Constraints
	before, after := engine.Logical(r.stored), engine.Logical(now)
	if now.CreateTime != r.stored.CreateTime || !conversion.IsHive(now) ||
		len(before.Spec().Fields().Differing(after))+len(after.Spec().Fields().Differing(before)) > 0 {
		return nil, &ConflictError{Reason: "someone else changed " + r.Name.String() + " while its files were read"}
	}
	return now, nil
}

func (r *converter) switchOnce(ctx context.Context, w *Write) (err error) {
	c := r.client
	now, err := r.unchangedEntry(ctx)
	if err != nil {
		return err
	}
	file, err := c.writeTableRecord(ctx, &undo.Record{Reason: undo.Converted, Entry: now})
	if err != nil {
		return fmt.Errorf("nothing was converted, because the undo record could not be written: %w", err)
	}
	defer func() {
		if (err != nil || r.report.Err() != nil) && !errors.Is(err, ErrHalfSwitched) {
			c.removeRecords(ctx, []undo.File{file})
		}
	}()
	record, err := c.ReadRecord(ctx, r.Name, file)
	if err != nil {
		return err
	}
	partitions, err := recordedPartitions(record)
	if err != nil {
		return err
	}
	files, err := r.survey.Update(ctx, foldersOf(r.plan.Hive, partitions, r.plan.FolderOf))
	if files = files.Allow(r.Allowed); err != nil || files.Err() != nil {
		r.report.Findings = append(r.report.Findings, files.Findings.Of(finding.Error)...)
		return err
	}
	r.report.Summary[0] = files.Summary[0]
	table := r.plan.Table.Clone()
	if table.Metadata, err = r.survey.Store(ctx); err != nil {
		return err
	}
	if now, err = r.unchangedEntry(ctx); err != nil {
		return err
	}
	entry, err := firstSwitchedEntry(now, table, file.ID()+" "+string(r.By), r.survey.Fingerprint())
	if err != nil {
		return err
	}
	switch isVoid, err := w.switchEntry(ctx, now, entry); {
	case isVoid && errors.Is(err, driver.ErrModified):
		return ErrStillWritten
	case isVoid:
		return hideValues(err, table.Spec().Fields())
	case err != nil:
		return halfSwitched(r.Name, err)
	}
	s := switchover{Write: w, name: r.Name, files: r.files, file: file, record: record}
	return s.finish(ctx, map[string]*meta.Partition{})
}
