package format

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/ddl"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/reconcile/dependents"
)

// hiveTables are those that the catalog's entry itself defines. The entries of formats that the provider cannot read, such
// as Hudi, count too: package engine refuses each change to them that their own metadata would not follow.
type hiveTables struct{ kindFormat[meta.Table] }

var hiveFormat = &hiveTables{kindFormat[meta.Table]{
	kind:     reconcile.Table,
	fields:   (*ddl.Statement).Fields,
	settings: func(c Change) attrs.Values { return attrs.Values{"cascade": c.Cascade} },
	load: func(ctx context.Context, env reconcile.Env, entry *meta.Table, recorded *ddl.Statement) (_ *meta.Table, err error) {
		if recorded != nil && len(recorded.Spec.Constraints) > 0 && entry.Constraints == nil {
			entry.Constraints, err = env.Client.Constraints(ctx, entry.FullName())
		}
		return entry, err
	},
	pointingEntry: func(*meta.Table) *meta.Table { return nil },
	print:         ddl.Describe,
	edit:          (*ddl.Statement).Edit,
	check: func(ctx context.Context, env reconcile.Env, planned *ddl.Statement, _ bool) finding.List {
		if err := meta.CheckHiveObjectName(planned.Spec.Name); err != nil {
			return reconcile.Refusal(finding.Errorf(finding.Remedy{}, "%w", err))
		}
		if env.Client == nil || len(planned.Spec.Constraints) == 0 {
			return nil
		}
		return reconcile.Refusal(env.Client.CheckConstraintTypes(ctx, planned.Spec.New("").Constraints))
	},
}}

func (*hiveTables) Name() string               { return ddl.FormatHive }
func (*hiveTables) Defines(*meta.Table) bool   { return true }
func (*hiveTables) Version(*meta.Table) string { return "" }

func (f *hiveTables) Values(statement *ddl.Statement) attrs.Object {
	values := f.kindFormat.Values(statement)
	if values["owner"] == nil {
		values["owner_type"] = nil
	}
	if values["format"] != nil {
		values["serde"], values["input_format"], values["output_format"] = nil, nil, nil
	}
	return values
}

func (*hiveTables) Resource(statement *ddl.Statement) attrs.Object {
	values := reconcile.TableValues(statement.CreateSpec())
	if statement.Spec.DiscoverPartitions {
		values[reconcile.DiscoverAttribute] = true
	}
	return values.Object()
}

func (*hiveTables) Declare(_ context.Context, env reconcile.Env, t *meta.Table, database *meta.Database) (Declaration, error) {
	if t.Type != meta.ManagedTable && t.Type != meta.ExternalTable {
		return Declaration{}, fmt.Errorf("its type is %s, which only its engine can manage", t.Type)
	}
	spec := t.MinimalSpec(database, env.Ignore)
	// An import leaves these to the engines, but without them a new table would be read as plain files.
	for _, key := range []string{"storage_handler", "table_type"} {
		if value, ok := t.Properties[key]; ok && OfEntry(t).Name() == ddl.FormatHive {
			spec.Properties[key] = value
		}
	}
	declaration := Declaration{Noun: reconcile.Table.Noun, Values: reconcile.TableValues(spec), Problems: spec.Problems()}
	if spec.Skew != nil {
		declaration.Losses = []engine.Loss{{What: "skew", Reason: "only a statement can declare SKEWED BY, as with --style sql"}}
	}
	return declaration, nil
}

func (*hiveTables) Losses(entry *meta.Table) []engine.Loss { return engine.Losses(entry) }

func (*hiveTables) Problems(statement *ddl.Statement) (found finding.List) {
	if statement.Spec.Name != "" {
		found.Add(meta.CheckHiveObjectName(statement.Spec.Name))
	}
	if statement.Spec.Using != nil {
		_, err := engine.StoredNew(statement.Spec.New(""))
		found.Add(err)
	}
	return found
}

func (*hiveTables) Shape(statement *ddl.Statement) *dependents.Table {
	return dependents.TableOf(statement.Fields().WriteTo(&meta.Table{}))
}

// placed is the change with all that a create sets, and not only what the statement says.
func (f *hiveTables) placed(c Change) reconcile.Change[meta.Table] {
	if c.Recorded != nil {
		return f.change(c)
	}
	return f.creation(c, c.Planned.CreateSpec().Fields())
}

func (f *hiveTables) Judge(ctx context.Context, env reconcile.Env, c Change) evolve.Report {
	report := f.kindFormat.Judge(ctx, env, c)
	if c.addsRepair() {
		report.Summary = append(report.Summary, "register its partition folders")
	}
	if env.Client != nil || len(c.Allowances.Entries) > 0 {
		report.Findings = append(report.Findings, reconcile.TableFiles(ctx, env, f.placed(c), c.Planned.Spec.DiscoverPartitions)...)
	}
	return report
}

func (f *hiveTables) Compare(c Change) Comparison {
	comparison := f.kindFormat.Compare(c)
	comparison.Differs = comparison.Differs || c.addsRepair()
	return comparison
}

func (f *hiveTables) JudgeFolder(ctx context.Context, env reconcile.Env, c Change, dropped func(meta.Name) bool) finding.List {
	return reconcile.TableFolder(ctx, env, f.placed(c), dropped)
}

func (f *hiveTables) Create(ctx context.Context, env reconcile.Env, changes []Change) []Outcome {
	specs := attrs.Convert(changes, func(c Change) meta.TableSpec {
		spec := c.Planned.CreateSpec()
		spec.Location = cmp.Or(spec.Location, attrs.NonEmpty(c.Start.Folder))
		return spec
	})
	results := attrs.Convert(env.Client.CreateTables(ctx, specs), writtenTable)
	for i, err := range discover(ctx, env, changes, results) {
		if err != nil {
			results[i] = written[meta.Table]{err: env.UndoCreate(ctx, changes[i].Name, err)}
		}
	}
	return notingRepairs(changes, f.outcomes(changes, results))
}

func (f *hiveTables) Update(ctx context.Context, env reconcile.Env, changes []Change) []Outcome {
	updates := attrs.Convert(changes, func(c Change) catalog.TableUpdate { return reconcile.TableUpdate(f.change(c)) })
	results := attrs.Convert(env.Client.UpdateTables(ctx, updates), writtenTable)
	due := slices.Clone(results)
	for i, update := range updates {
		if !update.Edit.Changes.Touches("location") && !changes[i].addsRepair() {
			due[i].table = nil
		}
	}
	for i, err := range discover(ctx, env, changes, due) {
		results[i].err = cmp.Or(results[i].err, reconcile.WithSyncAdvice(err))
	}
	return notingRepairs(changes, f.outcomes(changes, results))
}

func (f *hiveTables) Restore(ctx context.Context, env reconcile.Env, c Change) Outcome {
	table, err := f.kind.Restore(ctx, env, f.change(c), *c.Start.Restore)
	changes, results := []Change{c}, []written[meta.Table]{{table, err}}
	outcome := notingRepairs(changes, f.outcomes(changes, results))[0]
	outcome.Err = cmp.Or(outcome.Err, reconcile.WithSyncAdvice(discover(ctx, env, changes, results)[0]))
	return outcome
}

func writtenTable(result catalog.TableResult) written[meta.Table] {
	return written[meta.Table]{result.Table, result.Err}
}

func (*hiveTables) Repoint(_ context.Context, _ reconcile.Env, entry *meta.Table, _ string) (*meta.Table, error) {
	return nil, fmt.Errorf("%s has no metadata file, since its entry defines it", entry.FullName())
}
