package reconcile

import (
	"cmp"
	"context"
	"slices"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// folderAttributes decide where a table's files are, and whether a drop deletes them.
var folderAttributes = []string{"database", "name", "location", "external", "properties"}

// TableFolder finds the tables that would share a folder with a created or changed one. dropped reports the tables that are
// certain to be gone by then, and may be nil.
func TableFolder(ctx context.Context, env Env, c Change[meta.Table], dropped func(meta.Name) bool) finding.List {
	return judgeFolder(ctx, env, c, dropped, func(before *meta.Table) *meta.Table {
		if before == nil {
			return c.Planned.WriteTo(meta.TableSpec{}.New(""))
		}
		return c.Edit.Changes.WriteTo(before.Clone())
	})
}

// FormatFolder is TableFolder for a table of a format with metadata of its own.
func FormatFolder[T any](ctx context.Context, env Env, format engine.Kind, c Change[T], dropped func(meta.Name) bool) finding.List {
	return judgeFolder(ctx, env, c, dropped, func(before *meta.Table) *meta.Table {
		after := &meta.Table{Type: meta.ExternalTable, Properties: map[string]string{"table_type": string(format)}}
		if before != nil {
			after = before.Clone()
		}
		after.Database, after.Name = c.To.Database, c.To.Object
		if location, isDeclared := fieldByID(c.Planned, "location"); isDeclared && (before == nil || c.Edit.Changes.Touches("location")) {
			after.Location = location.Value
		}
		return after
	})
}

// judgeFolder takes a function from the stored entry, or nil, to the planned one. While the server is down it finds nothing, since
// nothing can be written then, and Terraform plans again just before the change.
func judgeFolder[T any](
	ctx context.Context, env Env, c Change[T], dropped func(meta.Name) bool, planned func(*meta.Table) *meta.Table,
) finding.List {
	isUpdate := c.Recorded != nil
	// A conversion judges its folders itself, with those of its partitions.
	if env.Client == nil || c.To.Database == "" || c.Converts || isUpdate && !slices.ContainsFunc(folderAttributes, c.Edit.Changes.Touches) {
		return nil
	}
	if c.Config != nil && !c.Config.Known("database", "name", "location") {
		return nil
	}
	change := catalog.FolderChange{Allowed: c.Allowances.Permit, Dropped: dropped}
	if isUpdate {
		before, err := env.Client.Table(ctx, c.From)
		if err != nil {
			return nil
		}
		change.Before = before
	}
	change.After = planned(change.Before)
	change.After.Location = cmp.Or(change.After.Location, c.Start.Folder)
	found, err := env.Client.JudgeFolder(ctx, change)
	if err != nil && env.Client.ErrIfServerDown(ctx, err) == nil {
		found.Add(finding.Errorf(finding.Replan.Remedy(), "which other tables use the folder could not be checked: %s", err.Error()).At("location"))
	}
	return found
}
