package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/columns"
	"terraform-provider-metastore/internal/model/delta"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/filesystem"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile/dependents"
)

// DeltaTable is the kind of Delta tables.
var DeltaTable = &Kind[delta.Table]{
	Noun:         "delta_table",
	Fields:       func(values attrs.Object) meta.Fields[delta.Table] { return DeltaSpec(values).Fields() },
	Values:       func(t *delta.Table) attrs.Values { return DeltaValues(t.Spec()) },
	Actual:       func(t *delta.Table) meta.Fields[delta.Table] { return t.Spec().Fields() },
	Created:      func(t *delta.Table) int64 { return t.CreateTime },
	ServerChosen: map[string][]string{"owner": nil, "location": nil},
	InTableList:  true,
	Problems: func(config attrs.Object) finding.List {
		if !config.Known("columns") {
			return without(DeltaSpec(config).Problems(), "partition_by", "cluster_by", "properties")
		}
		return DeltaSpec(config).Problems()
	},
	Properties:   func(t *delta.Table) *map[string]string { return &t.Properties },
	Tagged:       func(t *delta.Table) evolve.Tagged { return tagged(t.Properties, t.QueryColumns()) },
	KeptProperty: delta.IsKeptProperty,
	Tracked: map[string]func(recorded, actual []attrs.Object) any{
		"columns": trackedTreeColumns(delta.ColumnSyntax, treeColumnValues),
	},
	Read: func(ctx context.Context, env Env, name meta.Name, _ bool) (*delta.Table, error) {
		return env.Client.Delta(env.Files).Table(ctx, name)
	},
	Create: func(ctx context.Context, env Env, config attrs.Object) (*delta.Table, error) {
		return env.Client.Delta(env.Files).Create(ctx, DeltaSpec(config))
	},
	Update: func(ctx context.Context, env Env, c Change[delta.Table]) (*delta.Table, error) {
		return env.Client.Delta(env.Files).Update(ctx, deltaUpdate(c))
	},
	Drop:      dropTable,
	Evolution: deltaEvolution,
	Guard:     guardDeltaTable,
	Shape: func(c Change[delta.Table], before, after *delta.Table, e *Effect) {
		e.reshape(c.To, dependents.DeltaTable(before), dependents.DeltaTable(after))
	},
}

var deltaEvolution = &Evolution[delta.Table]{
	Judge:     judgeDeltaTable,
	restoring: deltaRestoring,
	clone:     (*delta.Table).Clone,
	judgeOffline: func(env Env, before, after *delta.Table) evolve.Report {
		return delta.JudgeOffline(before, after, delta.Options{Readers: env.Readers})
	},
	columns: func(t *delta.Table) []columns.Column { return attrs.Convert(t.Columns, comparedColumn) },
	declare: func(list []columns.Column, settings attrs.Object) meta.Fields[delta.Table] {
		var stored delta.Table
		stored.Columns = treeColumns(list, stored.Columns)
		return delta.Spec{Columns: stored.Spec().Columns, Renames: settings.Map("renamed_columns")}.Fields()
	},
}

var deltaRestoring = restoring[delta.Table]{
	recorded: func(ctx context.Context, env Env, entry *meta.Table, _ *delta.Table) (*delta.Table, error) {
		if kind := engine.KindOf(entry); kind != engine.Delta {
			return nil, fmt.Errorf("its format was %s", kind)
		}
		return env.Client.Delta(env.Files).TableOf(ctx, entry)
	},
	// The entry names no version, so a restored table has every commit that its log has.
	CheckCurrent: func(ctx context.Context, env Env, entry *meta.Table) error {
		_, err := env.Client.Delta(env.Files).TableOf(ctx, entry)
		if errors.Is(err, catalog.ErrStorageDown) || errors.Is(err, filesystem.ErrUnsupported) {
			return nil
		}
		return err
	},
	registers:      func(attrs.Object) bool { return false },
	choosesFolder:  func(*delta.Table) bool { return true },
	needsOwnFolder: true,
	judgeNew: func(env Env, c Change[delta.Table]) finding.List {
		if slices.ContainsFunc(deltaJudgedTogether, func(attribute string) bool { return !c.Config.Known(attribute) }) {
			return nil
		}
		if !c.Planned.Has("columns") {
			return Refusal(finding.Errorf(finding.Remedy{}, "a new table needs at least one column"))
		}
		_, report := delta.Create(c.Planned.WriteTo(delta.Spec{}.New("")).InLog(), delta.Options{Allowed: c.Allowances.Permit, Readers: env.Readers})
		return report.Findings
	},
	joins: engine.Delta,
	judgeEntering: func(ctx context.Context, env Env, c Change[delta.Table]) (finding.List, error) {
		return env.Client.Delta(env.Files).PreviewCreate(ctx, c.Planned)
	},
}

// DeltaSpec reads the declarations of a Delta table.
func DeltaSpec(values attrs.Object) delta.Spec {
	return delta.Spec{
		Tags:     TagsOf(values),
		Database: values.Text("database"), Name: values.Text("name"), Comment: values.String("comment"), Owner: values.String("owner"),
		Location: values.String("location"), Columns: attrs.Each(values, "columns", treeColumnSpecOf),
		Renames: values.Map("renamed_columns"), PartitionBy: values.Strings("partition_by"), ClusterBy: values.Strings("cluster_by"),
		Properties: values.Map("properties"),
	}
}

// DeltaValues undoes DeltaSpec, as TableValues does for other tables. It lacks the settings, such as renamed_columns.
func DeltaValues(spec delta.Spec) attrs.Values {
	return WithTags(attrs.Values{
		"database": spec.Database, "name": spec.Name, "comment": spec.Comment, "owner": spec.Owner, "location": spec.Location,
		"columns": attrs.Convert(spec.Columns, treeColumnValues), "properties": attrs.Merged(spec.Properties),
		"partition_by": attrs.Listed(spec.PartitionBy), "cluster_by": attrs.Listed(spec.ClusterBy),
	}, spec.Tags)
}

func deltaUpdate(c Change[delta.Table]) catalog.DeltaUpdate {
	options := delta.Options{Renames: c.Settings.Map("renamed_columns"), Restored: c.Settings.Strings("restored_columns"), Allowed: c.Allowances.Permit}
	return catalog.DeltaUpdate{From: c.From, To: c.To, Edit: c.Edit, Options: options}
}
