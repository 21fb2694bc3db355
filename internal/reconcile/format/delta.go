package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/ddl"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/delta"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/filesystem"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/reconcile/dependents"
)

// deltaTables are defined by the transaction log in the folder that the catalog's entry names.
type deltaTables struct{ kindFormat[delta.Table] }

var deltaFormat = &deltaTables{kindFormat[delta.Table]{
	kind:      reconcile.DeltaTable,
	entryKind: engine.Delta,
	fields:    func(statement *ddl.Statement) meta.Fields[delta.Table] { return statement.Delta.Spec.Fields() },
	settings: func(c Change) attrs.Values {
		return attrs.Values{"renamed_columns": c.Planned.Delta.Spec.Renames, "restored_columns": c.RestoredColumns}
	},
	load: func(ctx context.Context, env reconcile.Env, entry *meta.Table, _ *ddl.Statement) (*delta.Table, error) {
		return env.Client.Delta(env.Files).TableOf(ctx, entry)
	},
	pointingEntry: func(table *delta.Table) *meta.Table { return table.Entry },
	logStamp:      func(table *delta.Table) string { return table.Snapshot.Stamp },
	losses:        (*delta.Table).Losses,
	print: func(table *delta.Table, _ *meta.Database, ignore meta.IgnorePatterns) (*ddl.Statement, error) {
		return ddl.DescribeDelta(table, ignore)
	},
	edit: (*ddl.Statement).EditDelta,
	check: func(_ context.Context, _ reconcile.Env, planned *ddl.Statement, _ bool) (found finding.List) {
		found.Add(meta.CheckHiveObjectName(planned.Spec.Name))
		return append(found, planned.Delta.Spec.Warnings()...)
	},
}}

func (*deltaTables) Name() string { return ddl.FormatDelta }

// Version has all that the entry adds to the log.
func (*deltaTables) Version(entry *meta.Table) string {
	return fmt.Sprint(engine.DeltaFolder(entry), delta.EntryProperties(entry))
}

func (*deltaTables) IsAtStamp(ctx context.Context, env reconcile.Env, entry *meta.Table, stamp string) bool {
	return env.Client.Delta(env.Files).IsAtStamp(ctx, entry, stamp)
}

func (*deltaTables) Resource(statement *ddl.Statement) attrs.Object {
	spec := statement.Delta.Spec
	return attrs.Merged(reconcile.DeltaValues(spec), attrs.Values{"renamed_columns": attrs.Merged(spec.Renames)}).Object()
}

func (f *deltaTables) Declare(ctx context.Context, env reconcile.Env, entry *meta.Table, database *meta.Database) (Declaration, error) {
	table, err := f.load(ctx, env, entry, nil)
	if errors.Is(err, filesystem.ErrUnsupported) {
		return hiveFormat.Declare(ctx, env, entry, database)
	} else if err != nil {
		return Declaration{}, err
	}
	spec := table.Adopt(env.Ignore)
	return Declaration{Noun: f.Noun(), Values: reconcile.DeltaValues(spec), Problems: spec.Problems(), Losses: table.Losses()}, nil
}

func (*deltaTables) Problems(statement *ddl.Statement) (found finding.List) {
	if statement.Spec.Name != "" {
		found.Add(meta.CheckHiveObjectName(statement.Spec.Name))
	}
	spec := statement.Delta.Spec
	if spec.Columns == nil {
		return append(found, spec.Warnings()...)
	}
	_, report := delta.Create(spec.New("").InLog(), delta.Options{})
	for _, f := range report.Findings {
		// An engine may have made the table in its location, with more than can be created from here.
		if spec.Location != nil {
			f.Level = finding.Warning
		}
		found = append(found, f)
	}
	return append(found, spec.Warnings()...)
}

func (*deltaTables) Shape(statement *ddl.Statement) *dependents.Table {
	return dependents.DeltaTable(statement.Delta.Spec.New(""))
}

// Judge also refuses a GENERATED clause on a column that no engine has made so.
func (f *deltaTables) Judge(ctx context.Context, env reconcile.Env, c Change) evolve.Report {
	report, planned := f.kindFormat.Judge(ctx, env, c), c.Planned.Delta
	if len(planned.Generated) == 0 || env.Client == nil || c.Start.Restore != nil {
		return report
	}
	var losses []engine.Loss
	switch table, err := f.behind(ctx, env, c); {
	case err == nil:
		losses = table.Losses()
	case !errors.Is(err, fs.ErrNotExist):
		return report
	}
	for _, name := range planned.Generated {
		if !slices.ContainsFunc(losses, func(loss engine.Loss) bool { return strings.EqualFold(loss.Column, fieldtree.QuoteName(name)) }) {
			report.Impossible(finding.CodeDeltaRule, "columns", "Only an engine can make the generated or identity column %s. "+
				"Create the table there, and then adopt it.", name)
		}
	}
	return report
}

// behind reads the table that a change alters or registers. The error matches fs.ErrNotExist for a new one.
func (f *deltaTables) behind(ctx context.Context, env reconcile.Env, c Change) (*delta.Table, error) {
	declared := c.Planned.Delta.Spec.New("")
	switch {
	case c.Recorded != nil:
		return f.kind.Read(ctx, env, c.Name, false)
	case declared.Location == "":
		return nil, fs.ErrNotExist
	}
	return f.load(ctx, env, declared.EntryAfter(&delta.Table{}), nil)
}

func (f *deltaTables) Create(ctx context.Context, env reconcile.Env, changes []Change) []Outcome {
	return f.commitEach(changes, func(c Change) (*delta.Table, error) {
		spec := c.Planned.Delta.Spec
		spec.Location = cmp.Or(spec.Location, attrs.NonEmpty(c.Start.Folder))
		return env.Client.Delta(env.Files).Create(ctx, spec)
	})
}

func (*deltaTables) Repoint(_ context.Context, _ reconcile.Env, entry *meta.Table, _ string) (*meta.Table, error) {
	return nil, fmt.Errorf("%s has no metadata file to choose, since a Delta table always has every commit in its log", entry.FullName())
}
