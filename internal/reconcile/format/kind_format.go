package format

import (
	"context"
	"errors"
	"slices"

	"terraform-provider-metastore/internal/ddl"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/parallel"
	"terraform-provider-metastore/internal/reconcile"
)

// kindFormat is the part of a Format that follows from its kind, so that a table of a set is compared and judged by the
// same code as a resource. A format embeds it, adds the other methods, and replaces those that do not fit it.
type kindFormat[T any] struct {
	kind *reconcile.Kind[T]
	// entryKind is that of the catalog's entries which the format stands behind. Hive has none, since it takes the rest.
	entryKind engine.Kind
	fields    func(*ddl.Statement) meta.Fields[T]
	// firstFields also has what a statement gives only a table that starts in the format. It is nil if there is no such thing.
	firstFields func(*ddl.Statement) meta.Fields[T]
	// settings has the kind's attributes that steer a write and describe nothing, as a statement and its set give them.
	settings func(Change) attrs.Values
	// load reads the table behind a catalog's entry, with all that the recorded statement declares, if there is one.
	load func(ctx context.Context, env reconcile.Env, entry *meta.Table, recorded *ddl.Statement) (*T, error)
	// pointingEntry gives the catalog's entry of a table that was read from a file, and nil for any other.
	pointingEntry func(*T) *meta.Table
	// logStamp and losses are nil unless the format keeps a log. They give PrivateState.LogStamp and Record.Losses.
	logStamp func(*T) string
	losses   func(*T) []engine.Loss
	print    func(*T, *meta.Database, meta.IgnorePatterns) (*ddl.Statement, error)
	// edit gives a statement's text with the table's drift in it, and reports whether the rest of the text is as it was.
	edit func(*ddl.Statement, *T) (text string, inPlace bool)
	// check finds what keeps a planned statement from being stored.
	check func(ctx context.Context, env reconcile.Env, planned *ddl.Statement, isNew bool) finding.List
}

// written is a table after a write. It may be there beside an error.
type written[T any] struct {
	table *T
	err   error
}

func (f *kindFormat[T]) Noun() string { return f.kind.Noun }

func (f *kindFormat[T]) Defines(entry *meta.Table) bool { return engine.KindOf(entry) == f.entryKind }

func (f *kindFormat[T]) Values(statement *ddl.Statement) attrs.Object {
	return f.kind.Values(f.fields(statement).WriteTo(new(T))).Object()
}

func (*kindFormat[T]) Losses(*meta.Table) []engine.Loss { return nil }

func (f *kindFormat[T]) KeepsLog() bool { return f.logStamp != nil }

func (*kindFormat[T]) IsAtStamp(context.Context, reconcile.Env, *meta.Table, string) bool {
	return true
}

func (f *kindFormat[T]) Describe(ctx context.Context, env reconcile.Env, entry *meta.Table, database *meta.Database) (Record, error) {
	table, err := f.load(ctx, env, entry, nil)
	if err != nil {
		return Record{}, err
	}
	statement, err := f.print(table, database, env.Ignore)
	if err != nil {
		return Record{}, err
	}
	if (ddl.Options{}).Conceal(statement.Text, "") != statement.Text {
		return Record{}, errors.New("its statement would hold a secret that cannot be left out")
	}
	record := f.record(statement, f.kind.Adopt(f.fields(statement), table), table)
	if f.losses != nil {
		record.Losses = f.losses(table)
	}
	for _, field := range f.kind.Actual(table) {
		if key, isEntry := field.ID.EntryKey(field.ID.Attribute()); field.HoldsSecret() && (!isEntry || !env.Ignore.Ignores(key)) {
			record.Secrets = append(record.Secrets, field.ID)
		}
	}
	return record, nil
}

func (f *kindFormat[T]) Refresh(ctx context.Context, env reconcile.Env, recorded Record, entry *meta.Table) (Record, error) {
	table, err := f.load(ctx, env, entry, recorded.Statement)
	if err != nil {
		return Record{}, err
	}
	refreshed, err := f.patched(recorded, table)
	if err == nil && refreshed.Statement != recorded.Statement {
		refreshed.Private = f.kind.NoteDrift(env, refreshed.Private, f.fields(recorded.Statement), f.fields(refreshed.Statement), table)
	}
	return refreshed, err
}

// patched keeps the very same statement if the table has not drifted.
func (f *kindFormat[T]) patched(recorded Record, table *T) (_ Record, err error) {
	statement := recorded.Statement
	if text, _ := f.edit(statement, table); text != statement.Text {
		text = ddl.Options{Variables: statement.Variables()}.Conceal(text, statement.Text)
		if statement, err = statement.Reparse(text); err != nil {
			const indescribable = "the table has changed into one that no statement can describe (%w)"
			return Record{}, finding.Errorf(finding.DeclareAs.On(f.kind.Noun), indescribable, err)
		}
		recorded.Private = meta.AdoptNew(recorded.Private, f.fields(statement), f.fields(recorded.Statement))
	}
	return f.record(statement, f.kind.Observe(recorded.Private, f.fields(statement), table), table), nil
}

// record takes a statement that the table agrees with.
func (f *kindFormat[T]) record(statement *ddl.Statement, private meta.PrivateState, table *T) Record {
	private.Lenient = private.Lenient && statement.Spec.Using != nil && len(f.fields(statement.Exact()).Differing(table)) > 0
	private.Settled, private.LogStamp = "", ""
	// After a write the table may still have held drift, which the next refresh must find.
	if entry := f.pointingEntry(table); entry != nil && len(f.fields(statement).Differing(table)) == 0 {
		private.Settled = Settled(ddl.Options{Variables: statement.Variables()}.Fill(statement.Text), entry)
		if f.KeepsLog() {
			private.LogStamp = f.logStamp(table)
		}
	}
	return Record{Statement: statement, Private: private}
}

func (f *kindFormat[T]) change(c Change) reconcile.Change[T] {
	if c.Converts() {
		return f.conversion(c)
	}
	change := f.creation(c, f.fields(c.Planned))
	if c.Recorded != nil {
		change.From, change.Recorded = c.Name, f.fields(c.Recorded)
		change = f.kind.Compare(change, c.Private)
	}
	return change
}

// creation is the change for a table that has no recorded statement.
func (f *kindFormat[T]) creation(c Change, planned meta.Fields[T]) reconcile.Change[T] {
	return reconcile.Change[T]{To: c.Name, Planned: planned, Start: c.Start, Allowances: c.Allowances, Settings: f.settings(c).Object()}
}

func (f *kindFormat[T]) Compare(c Change) Comparison {
	change := f.change(c)
	return Comparison{
		Differs:          !change.Edit.Empty(),
		NeedsReplacement: !change.Edit.Empty() && f.kind.Evolution.Judge(context.Background(), reconcile.Env{}, change).NeedsReplacement,
		Held:             change.Held,
		Released:         attrs.Convert(change.Edit.Released, func(field meta.Field[T]) meta.FieldID { return field.ID }),
	}
}

func (f *kindFormat[T]) Judge(ctx context.Context, env reconcile.Env, c Change) evolve.Report {
	// A new table's change only serves to check a server's limits, and lint, which has no server, would spend much time on it.
	var change reconcile.Change[T]
	if c.Recorded != nil || env.Client != nil {
		change = f.change(c)
	}
	if change.Converts {
		return f.kind.JudgeConversion(ctx, env, change)
	}
	found := append(change.CheckLimits(env), f.check(ctx, env, c.Planned, c.Recorded == nil)...)
	found = slices.Concat(found, review(ctx, env, c), reconcile.CheckOwnerType(ctx, env, c.Planned.Spec))
	if c.Recorded == nil {
		found = append(found, evolve.JudgeNew(c.Planned.Spec.New(""), env.Readers...).Allow(c.Allowances.Permit).Findings...)
	}
	if found.Err() != nil || c.Recorded == nil {
		return evolve.Report{Findings: found}
	}
	report := f.kind.Evolution.Judge(ctx, env, change)
	report.Findings = slices.Concat(report.Findings, found, f.kind.JudgeTags(change, nil))
	return report
}

// review finds what a planned statement says that its table cannot hold.
func review(ctx context.Context, env reconcile.Env, c Change) finding.List {
	if c.Recorded == nil {
		return c.Planned.Review(nil)
	}
	if env.Client == nil {
		return nil
	}
	table, err := env.Client.Table(ctx, c.Name)
	if err != nil {
		return nil
	}
	found := c.Planned.Review(table)
	if len(c.Private.Adopted) > 0 {
		found.Add(c.Planned.CheckPrinted(table))
	}
	return found
}

func (f *kindFormat[T]) JudgeFolder(ctx context.Context, env reconcile.Env, c Change, dropped func(meta.Name) bool) finding.List {
	return reconcile.FormatFolder(ctx, env, f.entryKind, f.change(c), dropped)
}

func (f *kindFormat[T]) Effect(ctx context.Context, env reconcile.Env, c Change) reconcile.Effect {
	return f.kind.Effect(ctx, env, f.change(c))
}

func (f *kindFormat[T]) Start(ctx context.Context, env reconcile.Env, c Change, use reconcile.NameUse) reconcile.Start {
	return f.kind.PlanStart(ctx, env, f.change(c), use)
}

func (f *kindFormat[T]) Restore(ctx context.Context, env reconcile.Env, c Change) Outcome {
	table, err := f.kind.Restore(ctx, env, f.change(c), *c.Start.Restore)
	return f.outcomes([]Change{c}, []written[T]{{table, err}})[0]
}

func (f *kindFormat[T]) CheckCurrent(ctx context.Context, env reconcile.Env, entry *meta.Table) error {
	return f.kind.Evolution.CheckCurrent(ctx, env, entry)
}

// parallelCommits is how many tables with metadata of their own are written at once. Each is locked by itself, since a
// table's writers wait while its metadata is read and written.
const parallelCommits = 4

// commitEach makes changes that cannot share a call.
func (f *kindFormat[T]) commitEach(changes []Change, commit func(Change) (*T, error)) []Outcome {
	return f.outcomes(changes, parallel.Map(parallelCommits, changes, func(c Change) written[T] {
		table, err := commit(c)
		return written[T]{table, err}
	}))
}

func (f *kindFormat[T]) Update(ctx context.Context, env reconcile.Env, changes []Change) []Outcome {
	return f.commitEach(changes, func(c Change) (*T, error) { return f.kind.Update(ctx, env, f.change(c)) })
}

// outcomes takes the results of the changes, in their order.
func (f *kindFormat[T]) outcomes(changes []Change, results []written[T]) []Outcome {
	outcomes := make([]Outcome, len(changes))
	for i, result := range results {
		planned := changes[i].Planned
		outcomes[i].Err = result.err
		if result.err == nil {
			private := meta.PrivateState{Lenient: changes[i].Private.Lenient}
			fields := f.fields(planned)
			if !fields.Has("owner") {
				private.Owner = changes[i].Private.Owner
			}
			outcomes[i].Record = new(f.record(planned, f.kind.Observe(private, fields, result.table), result.table))
		} else if result.table != nil && changes[i].Recorded != nil {
			if record, err := f.patched(Record{Statement: changes[i].Recorded, Private: changes[i].Private}, result.table); err == nil {
				outcomes[i].Record = &record
			}
		}
	}
	return outcomes
}
