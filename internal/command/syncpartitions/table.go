package syncpartitions

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/walk"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/report"
)

// namedAdditions is how many of a table's new partitions a run names. A dry run names all.
const namedAdditions = 100

// tableSync is the work on one table, and what came of it.
type tableSync struct {
	Options
	name meta.Name
	read catalog.TableResult

	isSurveyed     bool
	added, dropped int
	whyPassedOver  string
	changes        []report.Entry
	findings       []report.Finding
}

func (t *tableSync) run(ctx context.Context) error {
	table, err := t.read.Table, t.read.Err
	// The report of a large lake must not keep every table alive.
	if t.read.Table = nil; err != nil || t.passesOver(table) {
		return err
	}
	survey, err := t.Client.SurveyPartitions(ctx, table, catalog.SurveyOptions{Thorough: t.DropMissing})
	if err != nil {
		return err
	}
	t.isSurveyed = true
	for _, skipped := range survey.Skipped {
		t.tell(finding.Warning, finding.CodeFolderSkipped, skipped.Folder, walk.Join(table.Location, skipped.Folder)+" "+skipped.Why, skipped.Advice())
	}
	t.tellOfUnseen(survey)
	// A drop that is refused must not keep new rows from their readers.
	dropErr := t.drop(ctx, survey)
	return errors.Join(dropErr, t.add(ctx, survey))
}

// tellOfUnseen says where --drop-missing has held back.
func (t *tableSync) tellOfUnseen(survey *catalog.PartitionSurvey) {
	if survey.FolderMissing {
		level, message := finding.Warning, "Its folder "+survey.Table.Location+" does not exist"
		if survey.InMissingFolder > 0 {
			level, message = finding.Error, message+", so none of the partitions in it is dropped"
		}
		t.tell(level, finding.CodeFolderMissing, "", message, "Check its location, and that this machine sees the same storage as the engines.")
	}
	if survey.Unchecked > 0 {
		t.tell(finding.Error, finding.CodeFilesNotChecked, "", fmt.Sprintf("The folders of %s could not be checked, so they stay: %s",
			report.Count(survey.Unchecked, "partition"), survey.UncheckedCause), "")
	}
}

// drop adds to the survey's new folders those that a dropped partition was in the way of.
func (t *tableSync) drop(ctx context.Context, survey *catalog.PartitionSurvey) error {
	if len(survey.Missing) == 0 {
		return nil
	}
	if mark := catalog.ManagerOf(survey.Table); t.Client.CheckManager(mark) != nil {
		t.tell(finding.Error, finding.CodeTakenOver, "", fmt.Sprintf("Nothing was dropped, since %q manages the table and may declare the %s without a folder",
			mark, report.Count(len(survey.Missing), "partition")), fmt.Sprintf("To drop them, add --managed-by %q.", mark))
		return nil
	}
	err := t.Client.CheckRecordable(ctx, t.name.Database, survey.Table)
	if err != nil {
		return fmt.Errorf("%s without a folder cannot be dropped: %w", report.Count(len(survey.Missing), "partition"), err)
	}
	lines := attrs.Convert(survey.Missing, func(p catalog.PlacedPartition) string { return p.Name })
	t.dropped = len(lines)
	if !t.DryRun {
		dropped, record, dropErr := t.Client.DropMissing(ctx, survey.Table, survey.Missing)
		if lines, t.dropped, err = dropped, len(dropped), dropErr; record.Location != "" {
			lines = append(lines, fmt.Sprintf("to undo: restore %s --at %s", t.name, record.ID()))
		}
	}
	if len(lines) > 0 {
		t.changes = append(t.changes, report.Entry{Object: t.name.String(), Action: "drop " + report.Count(t.dropped, "partition"), Lines: lines})
	}
	if t.dropped == len(survey.Missing) {
		survey.New = slices.Concat(survey.New, survey.Displaced)
	}
	return err
}

func (t *tableSync) add(ctx context.Context, survey *catalog.PartitionSurvey) (err error) {
	named := survey.New
	if t.added = len(named); !t.DryRun {
		t.added, err = t.Client.RegisterFolders(ctx, survey.Table, survey.New, func(done int) {
			t.Progress("Adding partitions to "+t.name.String(), done, len(survey.New))
		})
		// After a failure it is not known which of the batches were made.
		if named = named[:min(len(named), namedAdditions)]; err != nil {
			named = nil
		}
	}
	lines := attrs.Convert(named, func(p walk.Partition) string { return p.Folder })
	if len(named) > 0 && len(named) < t.added {
		lines = append(lines, fmt.Sprintf("and %d more", t.added-len(named)))
	}
	if t.added > 0 {
		t.changes = append(t.changes, report.Entry{Object: t.name.String(), Action: "add " + report.Count(t.added, "partition"), Lines: lines})
	}
	return err
}

// isGone reports a table that someone has dropped during the run.
func (t *tableSync) isGone(ctx context.Context) bool {
	_, err := t.Client.Entry(ctx, t.name)
	return errors.Is(err, driver.ErrNotFound)
}

func (t *tableSync) fail(err error) {
	if err == nil {
		return
	}
	switch cause, _ := errors.AsType[finding.Finding](err); {
	case cause.Remedy == finding.Configure.On("undo_location"):
		t.tell(finding.Error, finding.CodeNotUndoable, "", err.Error(), "Set --undo-location.")
	case errors.Is(err, driver.ErrNoAccessToStorage):
		t.tell(finding.Error, finding.CodeFilesNotChecked, "", err.Error(), "Run this on a machine that reaches the table's storage.")
	default:
		t.tell(finding.Error, finding.CodeSyncFailed, "", err.Error(), "Run the same again to finish.")
	}
}

func (t *tableSync) tell(level finding.Level, code, subject, message, advice string) {
	t.findings = append(t.findings, report.Finding{
		Finding: finding.Finding{Code: code, Level: level, Object: t.name.String(), Subject: subject, Message: message}, Advice: advice,
	})
}
