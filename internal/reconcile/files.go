package reconcile

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/syntax/hivetype"
)

// readingAttributes decide which files a table reads, and how.
var readingAttributes = slices.Concat(storageAttributes, []string{"location", "columns", "serde_properties", "properties"})

// TableFiles compares a table with its files if the change creates it, or gives it another location, format or type of a
// column. It reads no storage for any other change. discovers says that the apply registers the partition folders.
func TableFiles(ctx context.Context, env Env, c Change[meta.Table], discovers bool) finding.List {
	if env.Client == nil {
		return allowedUnseen(c.Allowances)
	}
	if c.To.Database == "" || c.Config != nil && !c.Config.Known(slices.Concat(readingAttributes, []string{"database", "name", "options", "partition_keys"})...) {
		return nil
	}
	var found finding.List
	if c.Recorded == nil {
		found = newTableFiles(ctx, env, c, discovers)
	} else if slices.ContainsFunc(readingAttributes, c.Edit.Changes.Touches) {
		found = changedTableFiles(ctx, env, c, discovers)
	}
	return evolve.Report{Findings: found}.Allow(c.Allowances.Permit).Findings
}

// newTableFiles leaves alone a table that comes back as it was, or starts in a new folder. If the name is taken, the files may
// be about to go with the table that has it.
func newTableFiles(ctx context.Context, env Env, c Change[meta.Table], discovers bool) finding.List {
	planned := c.Planned.WriteTo(meta.TableSpec{}.New(""))
	if c.Config != nil {
		planned = TableSpec(c.Config).New("")
	}
	planned.Location = cmp.Or(planned.Location, c.Start.Folder)
	env.Client.PlanTable(planned)
	if c.Start.Restore != nil || c.Start.Folder != "" || c.Start.IsBeside || c.Start.Findings.Err() != nil {
		return nil
	}
	return env.Client.CheckFiles(ctx, catalog.FileChange{After: planned, Discovers: discovers})
}

func changedTableFiles(ctx context.Context, env Env, c Change[meta.Table], discovers bool) finding.List {
	before, err := env.Client.Table(ctx, c.From)
	if err != nil {
		return nil
	}
	after := c.Edit.Changes.WriteTo(before.Clone())
	env.Client.PlanTable(after)
	isRetyped := func(name string) bool {
		old, planned := meta.FindColumn(before.Columns, name), meta.FindColumn(after.Columns, name)
		return old >= 0 && planned >= 0 && !hivetype.Same(before.Columns[old].Type, after.Columns[planned].Type)
	}
	change := catalog.FileChange{Before: before, After: after, Discovers: discovers}
	switch {
	case engine.Relocated(before, after), evolve.ChangesParsing(before, after):
		return env.Client.CheckFiles(ctx, change)
	case !slices.ContainsFunc(after.Columns, func(column meta.Column) bool { return isRetyped(column.Name) }):
		return nil
	}
	// What was wrong before, and what the judge of the change has said already, is no news.
	return slices.DeleteFunc(env.Client.CheckFiles(ctx, change), func(f finding.Finding) bool {
		column, _, _ := strings.Cut(f.Subject, ".")
		return f.Code != finding.CodeFilesNotChecked && (f.Code != finding.CodeFilesMismatch || !isRetyped(column) && !isRetyped(f.Subject))
	})
}

// allowedUnseen shows a reviewer without a server which mismatches a change accepts.
func allowedUnseen(allowances Allowances) (found finding.List) {
	for _, entry := range allowances.Entries {
		if code, column, _ := strings.Cut(normalEntry(entry), ":"); code == finding.CodeFilesMismatch && allowances.NamesAnew(entry) {
			found = append(found, finding.Finding{
				Code: code, Subject: column, Level: finding.Warning, Remedy: finding.Allowed.Remedy(),
				Message: "The files may contradict the declaration. They are read only with a server.",
			})
		}
	}
	return found
}
