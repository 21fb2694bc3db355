package fieldtree

import (
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/columns"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
)

// Rules are one format's part in judging a change of columns. Its functions add to Report.
type Rules[D any] struct {
	Report *evolve.Report
	// Code marks a change that the format cannot make.
	Code  string
	Added func(field *Placed[D])
	// Kept is called for each field that both schemas have, and judges all but its comment.
	Kept func(old, now *Placed[D])
	// CanDrop has added the reason to Report if it returns false.
	CanDrop func(old *Placed[D]) bool
	// TakesValues reports whether files that were written for the old column can be read as the new one.
	TakesValues func(old, now Column[D]) bool
	HasRows     func() bool
}

// Judge pairs the fields of two schemas by their ids, which every field must have, and reports each difference.
func (r Rules[D]) Judge(renames Renames, before, after Index[D]) {
	for _, conflict := range renameConflicts(renames, before, after) {
		r.Report.Impossible(r.Code, "renamed_columns", "%s", conflict)
	}
	for _, c := range columns.Diff(comparedTree(before.columns), comparedTree(after.columns)) {
		switch {
		case c.Action == columns.Added:
			field := after.ByID[c.After.ID]
			r.Report.Note("add column %s %s", field.Path, field.TypeText())
			r.Added(field)
		case c.Action == columns.Removed:
			r.dropped(before.ByID[c.Before.ID])
		case c.Action != columns.Reordered:
			r.kept(before.ByID[c.Before.ID], after.ByID[c.After.ID])
		case c.After == nil:
			r.Report.Note("reorder the columns")
		default:
			r.Report.Note("reorder the fields of %s", after.ByID[c.After.ID].Path)
		}
	}
}

func comparedTree[D any](list []Column[D]) []columns.Column {
	return attrs.Convert(list, func(c Column[D]) columns.Column {
		return columns.Column{ID: c.ID, Name: strings.ToLower(c.Name), Type: c.Type, Fields: comparedTree(c.Fields)}
	})
}

func (r Rules[D]) dropped(old *Placed[D]) {
	r.Report.Note("drop column %s", old.Path)
	if r.CanDrop(old) {
		r.Report.Breaking(finding.CodeColumnDropped, "columns", old.Path.Key(),
			"Dropping column %s hides its values: a later column of that name starts empty.", old.Path)
		r.lastRemedy().Target = old.Path.String()
	}
}

func (r Rules[D]) kept(old, now *Placed[D]) {
	if old.Name != now.Name {
		r.Report.Note("rename column %s to %s", old.Path, now.Name)
	}
	if old.CommentText() != now.CommentText() {
		r.Report.Note("change the comment of column %s", now.Path)
	}
	r.Kept(old, now)
}

// Restores reports whether a new field takes up the values of the dropped one of its name, which is nil if there was none.
// restored has the paths of the fields that are meant to.
func (r Rules[D]) Restores(restored []string, field *Placed[D], dropped *Column[D]) bool {
	isNamed := slices.ContainsFunc(restored, func(text string) bool { return PathOf(text).Key() == field.Path.Key() })
	switch {
	case isNamed && dropped == nil:
		r.Report.Impossible(r.Code, "restored_columns", "The history that the table still keeps has no dropped column %s, so there are no "+
			"values to bring back. Remove the entry.", field.Path)
	case isNamed && !r.TakesValues(*dropped, *field.Column):
		r.Report.Impossible(r.Code, "restored_columns", "Column %s was %s when it was dropped, so its values cannot come back as %s. "+
			"Declare it as it was.", field.Path, dropped.TypeText(), field.TypeText())
	case isNamed:
		r.Report.Warn(finding.CodeColumnRestored, "columns", field.Path.Key(), "Column %s comes back with the values that it had. It is null "+
			"in the rows that were written or compacted while it was gone.", field.Path)
		return true
	case dropped != nil && r.HasRows():
		r.Report.Warn(finding.CodeOldValues, "columns", field.Path.Key(), "Column %s starts empty. The table's files may still hold the values "+
			"of the column of that name that was dropped, as %s.", field.Path, dropped.TypeText())
		*r.lastRemedy() = finding.RestoreColumn.On(field.Path.String())
	}
	return false
}

func (r Rules[D]) lastRemedy() *finding.Remedy {
	return &r.Report.Findings[len(r.Report.Findings)-1].Remedy
}
