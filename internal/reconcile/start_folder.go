package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
)

// checkFolder keeps a new table out of the folder of an Iceberg or a Delta table, whose clean-up deletes all files that it
// does not know.
func (s *starter[T]) checkFolder(ctx context.Context) error {
	if s.Folder != "" || !s.Evolution.choosesFolder(s.change.Planned.WriteTo(new(T))) {
		return nil
	}
	declared, _ := fieldByID(s.change.Planned, "location")
	folder, format, err := s.env.Client.FormatIn(ctx, s.change.To, declared.Value)
	joined := s.Evolution.joins
	enters := joined != "" && declared.Value != "" && (format == "" || format == joined && !s.change.Allowances.NamesAnew(finding.CodeStartsEmpty))
	if format == "" && !enters || err != nil {
		return err
	}
	if taken, err := driver.Exists(s.env.Client.Entry(ctx, s.change.To)); taken || err != nil {
		return err
	}
	if enters {
		return s.enter(ctx)
	}
	holds := fmt.Sprintf("The folder %s holds a table in the %s format.", folder, format.Title())
	if declared.Value != "" {
		s.Findings = append(s.Findings, finding.Finding{
			Code: finding.CodeFolderInUse, Path: finding.Path{"location"},
			Message: holds + " A new table never goes there, since cleaning up after either one would delete the other's files. " +
				"Choose another location, or register that table.",
		})
		return nil
	}
	others, err := s.env.Client.TablesIn(ctx, s.change.To, folder)
	switch {
	case s.change.Allowances.NamesAnew(finding.CodeStartsEmpty):
		s.startEmpty(ctx, folder, holds+" The new table starts empty, in a folder of its own.")
	case len(others) > 0 && s.Evolution.needsOwnFolder:
		s.Folder = freshFolder(folder)
	case len(others) == 0 && err == nil && format.IsPointedAt():
		s.refuse("%s It has no undo record. To bring it back, register its newest metadata.", holds)
	case len(others) == 0 && err == nil:
		s.refuse("%s It has no undo record. To bring it back, declare a %s table with that folder as its location.", holds, format.Title())
	}
	return err
}

// enter promises to register the table in a declared folder, if there is one. So an apply that finds the folder otherwise
// than its plan did stops, and neither makes an empty table in place of a registration nor the reverse.
func (s *starter[T]) enter(ctx context.Context) error {
	found, err := s.Evolution.judgeEntering(ctx, s.env, s.change)
	s.isRegistered = slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Code == finding.CodeRegistered })
	if s.isRegistered {
		s.Undo.Promises = append(s.Undo.Promises, "register "+s.change.To.Object+" from its location")
	}
	s.Findings = append(s.Findings, found...)
	return err
}

// startEmpty gives a table without a declared location a folder that no earlier one had. earlier is that of the dropped
// table, for a catalog whose default folder cannot be told.
func (s *starter[T]) startEmpty(ctx context.Context, earlier, message string) {
	s.Findings = append(s.Findings, finding.Finding{Code: finding.CodeStartsEmpty, Level: finding.Warning, Message: message, Remedy: finding.Allowed.Remedy()})
	if !s.change.Planned.Has("location") && s.Evolution.choosesFolder(s.change.Planned.WriteTo(new(T))) {
		// The records have been listed, so a failure here is one of a database that is elsewhere.
		usual, _ := s.env.Client.DefaultFolder(ctx, s.change.To)
		if folder := cmp.Or(usual, earlier); folder != "" {
			s.Folder = freshFolder(folder)
		}
	}
}

func freshFolder(usual string) string {
	return strings.TrimRight(usual, "/") + "-" + uuid.NewString()[:8]
}
