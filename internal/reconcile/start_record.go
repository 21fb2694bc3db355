package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/undo"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// mostRecordsTried is how many of a table's newest records a plan reads in search of one that fits.
const mostRecordsTried = 5

// planBeside is for a name that a table has now: one that an earlier try began to restore, or one that must go first.
func (s *starter[T]) planBeside(ctx context.Context, existing *meta.Table, files []undo.File, use NameUse) error {
	for _, file := range files[:min(len(files), mostRecordsTried)] {
		if id := catalog.RestoringFrom(existing); id != "" && id != file.ID() {
			continue
		}
		record, err := s.env.Client.ReadRecord(ctx, s.change.To, file)
		if restore := (catalog.Restore{File: file, Record: record, To: s.change.To}); err == nil && restore.Continues(existing) {
			s.restore(restore)
			return nil
		} else if err != nil && catalog.RestoringFrom(existing) != "" {
			s.Findings.Add(err)
			return nil
		}
	}
	if catalog.RestoringFrom(existing) != "" && !s.Undo.Waived {
		s.Restore = &catalog.Restore{To: s.change.To}
		return nil
	}
	s.Undo.Open = true
	if use != NameReplaced || s.Undo.Waived || s.env.Client.CheckRecordable(ctx, s.change.To.Database, existing) != nil {
		return nil
	}
	// The drop will write a record of the table as it is now.
	switch misfit := s.misfit(ctx, &undo.Record{Entry: existing}); {
	case s.change.Allowances.NamesAnew(finding.CodeStartsEmpty):
		s.startEmpty(ctx, "", "It starts empty. The table that it replaces keeps its files and an undo record.")
	case misfit == nil:
		s.warn(finding.CodeRestored, "It is restored at once from the undo record of its drop, with its partitions and grants. "+
			`For an empty table, add "starts_empty" to allow_changes.`)
	case errors.Is(misfit, errOtherPartitionKeys):
		s.chooseRecord(ctx, files, true)
		s.Restore, s.Undo.Promises = nil, nil
	default:
		s.refuse("The table that it replaces could not be restored as it is declared: %s Make that change in place.", sentence(misfit))
	}
	return nil
}

// chooseRecord restores from the newest record that fits. It looks past one that does not, since a revert also undoes the
// table that took the dropped one's place. isReplacement is set if the table is known to start afresh otherwise.
func (s *starter[T]) chooseRecord(ctx context.Context, files []undo.File, isReplacement bool) {
	var refusal, folder string
	mayStartEmpty := s.change.Allowances.NamesAnew(finding.CodeStartsEmpty)
	for i, file := range files[:min(len(files), mostRecordsTried)] {
		record, err := s.env.Client.ReadRecord(ctx, s.change.To, file)
		if err != nil {
			if !errors.Is(err, undo.ErrUnreadable) || refusal == "" && !isReplacement && !mayStartEmpty {
				s.Findings.Add(finding.Errorf(finding.Remedy{}, "%s Mend that, or move the undo record out of its folder", sentence(err)))
				return
			}
			refusal = cmp.Or(refusal, sentence(err))
			break
		}
		folder = cmp.Or(folder, record.Location())
		// An entry that the dropped table's own declaration had was written for an earlier table, and a revert brings it back too.
		if mayStartEmpty && (i > 0 || !record.Declaration.StartsEmpty) && !isReplacement {
			refusal = cmp.Or(refusal, describe(file))
			break
		}
		misfit := s.misfit(ctx, record)
		if misfit == nil {
			misfit = s.checkStillFits(ctx, record)
		}
		switch {
		case misfit == nil:
			s.restore(catalog.Restore{File: file, Record: record, To: s.change.To})
			return
		case i == 0 && errors.Is(misfit, errOtherPartitionKeys) && s.env.Client.WroteRecord(file):
			isReplacement = true
		default:
			refusal = cmp.Or(refusal, describe(file)+" It cannot be restored as it is declared: "+sentence(misfit))
		}
	}
	switch {
	case refusal == "" || isReplacement:
	case mayStartEmpty:
		s.startEmpty(ctx, folder, refusal+" The new table starts empty.")
	default:
		s.refuse("%s", refusal)
	}
}

func describe(file undo.File) string {
	what := map[undo.Reason]string{undo.BackedUp: "backed up", undo.Moved: "moved to another catalog"}[file.Reason]
	return fmt.Sprintf("A table of this name was %s at %s, and has the undo record %s.", cmp.Or(what, "dropped"), file.When(), file.Location)
}

func sentence(err error) string { return strings.TrimSuffix(err.Error(), ".") + "." }

var errOtherPartitionKeys = errors.New("it had other partition keys")

// declaredFor gives the planned fields with the drift that was held when the table was dropped, so that the next refresh
// holds it again. stored is the table as the record has it.
func (e *Evolution[T]) declaredFor(record *undo.Record, c Change[T], stored *T) meta.Fields[T] {
	if len(record.Declaration.Held) == 0 {
		return c.Planned
	}
	c.Recorded, c.Planned = nil, slices.Clone(c.Planned)
	c.holdFields(stored, record.Declaration.Held)
	c.holdColumns(e, stored, record.Declaration.Held)
	if c.Planned.Has("columns") {
		return c.Planned
	}
	// The comments of columns go with the list of columns.
	return slices.DeleteFunc(c.Planned, func(f meta.Field[T]) bool { return f.ID.Attribute() == "columns" })
}

// misfit returns why the recorded table cannot be given its declaration by safe changes alone.
func (s *starter[T]) misfit(ctx context.Context, record *undo.Record) error {
	if record.Reason == undo.Moved {
		return errors.New("the table is still in use in the other catalog, and two catalogs that commit to one table lose each other's commits. Declare it there, or run restore")
	}
	e := s.Evolution
	before, err := e.recorded(ctx, s.env, record.Entry, s.change.Planned.WriteTo(new(T)))
	if before == nil {
		return cmp.Or(withWayOut(err), errors.New("its metadata cannot be read"))
	}
	declared := e.declaredFor(record, s.change, before)
	report := e.judgeOffline(s.env, before, declared.Differing(before).WriteTo(e.clone(before)))
	hasKeys := len(record.Entry.PartitionKeys) > 0 && !engine.KindOf(record.Entry).KeepsOwnSchema()
	if report.NeedsReplacement || hasKeys && !s.change.Planned.Has("partition_keys") {
		return errOtherPartitionKeys
	}
	if obstacles := report.Findings.Of(finding.Error); len(obstacles) > 0 {
		return errors.New(strings.Join(attrs.Convert(obstacles, func(f finding.Finding) string { return f.Message }), " ") +
			" Declare the table as it was, and make that change afterwards")
	}
	return nil
}

// checkStillFits returns what has happened since the record was taken that stands against restoring it.
func (s *starter[T]) checkStillFits(ctx context.Context, record *undo.Record) error {
	if !s.change.Planned.Has("location") {
		if others, err := s.env.Client.TablesIn(ctx, s.change.To, record.Location()); err != nil || len(others) > 0 {
			return cmp.Or(err, fmt.Errorf("its folder %s now belongs to %s", record.Location(), catalog.SomeNames(others)))
		}
	}
	return withWayOut(s.Evolution.CheckCurrent(ctx, s.env, record.Entry))
}

func withWayOut(err error) error {
	if later, isLater := errors.AsType[*catalog.LaterCommitsError](err); isLater {
		return fmt.Errorf("%w. To keep them, run restore with --metadata %s, and import the table", later, later.Newest)
	}
	return err
}

func (s *starter[T]) restore(restore catalog.Restore) {
	record, name := restore.Record, s.change.To.Object
	s.Restore, s.Folder = &restore, record.Location()
	s.Undo.Promises = append(s.Undo.Promises, restorePromise(name)+restore.File.ID())
	for _, grant := range record.Grants {
		s.Undo.Promises = append(s.Undo.Promises, fmt.Sprintf("%s regains %s on %s", grant.Principal, undo.Right(grant), name))
	}
	s.warn(finding.CodeRestored, describe(restore.File)+" This plan will restore it: "+strings.Join(record.Summary(), "; ")+".")
	s.Findings = append(s.Findings, s.env.JudgeManager(catalog.ManagerOf(record.Entry), s.change.Allowances, true)...)
}

func restorePromise(table string) string { return "restore " + table + " from the record " }

// PromisesRestore reports whether a plan's UndoAttribute says that the table is restored.
func PromisesRestore(promises []string, table string) bool {
	return slices.ContainsFunc(promises, func(promise string) bool { return strings.HasPrefix(promise, restorePromise(table)) })
}
