package format

import (
	"cmp"
	"context"
	"errors"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/ddl"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/filesystem"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/reconcile/dependents"
	"terraform-provider-metastore/internal/syntax/query"
)

// icebergTables are defined by a metadata file, which the catalog's entry points at or a REST catalog serves.
type icebergTables struct{ kindFormat[iceberg.Table] }

var icebergFormat = &icebergTables{kindFormat[iceberg.Table]{
	kind:      reconcile.IcebergTable,
	entryKind: engine.Iceberg,
	fields:    func(statement *ddl.Statement) meta.Fields[iceberg.Table] { return statement.Iceberg.Spec.Fields() },
	firstFields: func(statement *ddl.Statement) meta.Fields[iceberg.Table] {
		return statement.Iceberg.CreateSpec().Fields()
	},
	settings: func(c Change) attrs.Values {
		return attrs.Values{"renamed_columns": c.Planned.Iceberg.Spec.Renames, "restored_columns": c.RestoredColumns, "register_from": nil}
	},
	load: func(ctx context.Context, env reconcile.Env, entry *meta.Table, _ *ddl.Statement) (*iceberg.Table, error) {
		return env.Client.Iceberg(env.Files).TableOf(ctx, entry)
	},
	pointingEntry: func(table *iceberg.Table) *meta.Table {
		if table.Metadata.IsServed() {
			return nil
		}
		return table.Entry
	},
	print: func(table *iceberg.Table, _ *meta.Database, ignore meta.IgnorePatterns) (*ddl.Statement, error) {
		return ddl.DescribeIceberg(table, ignore)
	},
	edit: (*ddl.Statement).EditIceberg,
	check: func(_ context.Context, _ reconcile.Env, planned *ddl.Statement, isNew bool) finding.List {
		if !isNew {
			return nil
		}
		return new(icebergTables).Problems(planned)
	},
}}

func (*icebergTables) Name() string { return ddl.FormatIceberg }

// Version is the name of the metadata file, which never changes once it is written.
func (*icebergTables) Version(entry *meta.Table) string {
	return entry.Properties[meta.PropertyMetadataLocation]
}

func (*icebergTables) Resource(statement *ddl.Statement) attrs.Object {
	spec := statement.Iceberg.CreateSpec()
	return attrs.Merged(reconcile.IcebergValues(spec), attrs.Values{"renamed_columns": attrs.Merged(spec.Renames)}).Object()
}

func (f *icebergTables) Declare(ctx context.Context, env reconcile.Env, entry *meta.Table, database *meta.Database) (Declaration, error) {
	table, err := f.load(ctx, env, entry, nil)
	if errors.Is(err, iceberg.ErrNotIceberg) || errors.Is(err, filesystem.ErrUnsupported) {
		return hiveFormat.Declare(ctx, env, entry, database)
	} else if err != nil {
		return Declaration{}, err
	}
	spec := table.Adopt(env.Ignore)
	return Declaration{Noun: f.Noun(), Values: reconcile.IcebergValues(spec), Problems: spec.Problems()}, nil
}

func (*icebergTables) Problems(statement *ddl.Statement) (found finding.List) {
	_, err := iceberg.Create(statement.Iceberg.CreateSpec().New(""))
	found.Add(err)
	return found
}

func (*icebergTables) Shape(statement *ddl.Statement) *dependents.Table {
	return &dependents.Table{Columns: statement.Iceberg.Spec.New("").QueryColumns(), Types: query.IcebergTypes}
}

func (f *icebergTables) Create(ctx context.Context, env reconcile.Env, changes []Change) []Outcome {
	return f.commitEach(changes, func(c Change) (*iceberg.Table, error) {
		ctx := driver.WithSpelling(ctx, meta.Name{Database: c.Name.Database, Object: c.Key})
		spec := c.Planned.Iceberg.CreateSpec()
		spec.Location = cmp.Or(spec.Location, attrs.NonEmpty(c.Start.Folder))
		return env.Client.Iceberg(env.Files).Create(ctx, spec)
	})
}

func (*icebergTables) Repoint(ctx context.Context, env reconcile.Env, entry *meta.Table, file string) (*meta.Table, error) {
	return env.Client.Iceberg(env.Files).Repointed(ctx, entry, file)
}
