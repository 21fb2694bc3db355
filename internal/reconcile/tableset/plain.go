package tableset

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/sql/ddl"
)

// plain is the Format of the tables that the metastore itself defines, which metastore_table manages too.
type plain struct {
	client *catalog.Client
	ignore meta.IgnorePatterns
}

func (plain) Claims(*ddl.Statement) bool { return true }
func (plain) Owns(*meta.Table) bool      { return true }

func (plain) Validate(statement *ddl.Statement) error {
	if statement.Using == "" {
		return nil
	}
	_, err := engine.AsDatasource(statement.Spec)
	return err
}

func (p plain) Describe(_ context.Context, table *meta.Table, database *meta.Database) (Entry, error) {
	statement, err := ddl.Describe(table, database, p.ignore)
	if err != nil {
		return Entry{}, err
	}
	return observed(statement, meta.PrivateState{Adopted: meta.Undeclared(statement.Fields(), nil)}, table), nil
}

func observed(statement *ddl.Statement, memory meta.PrivateState, table *meta.Table) Entry {
	return Entry{Text: statement.Text, Memory: meta.Observe(memory, table.CreateTime, table.Spec().Fields(), statement.Fields())}
}

func (p plain) Refresh(ctx context.Context, recorded *ddl.Statement, memory meta.PrivateState, table *meta.Table) (entry Entry, err error) {
	if len(recorded.Spec.Constraints) > 0 && table.Constraints == nil {
		if table.Constraints, err = p.client.Constraints(ctx, table.FullName()); err != nil {
			return entry, err
		}
	}
	if text := recorded.Patch(table); text != recorded.Text {
		if recorded, err = ddl.ParseRecorded(text, table.FullName()); err != nil {
			return entry, fmt.Errorf("the table has changed into one that no statement can describe (%w); import it as a metastore_table", err)
		}
	}
	return observed(recorded, memory, table), nil
}

func tableUpdate(change Change) catalog.TableUpdate {
	return catalog.TableUpdate{
		From: change.Name, To: change.Name, Allowed: evolve.AllowIf(change.AllowBreaking), Cascade: change.Cascade,
		Edit: meta.Diff(change.Recorded.Fields(), change.Planned.Fields(), change.Memory),
	}
}

func judgeOffline(change Change, update catalog.TableUpdate) evolve.Report {
	before := change.Recorded.Fields().WriteTo(&meta.Table{})
	return evolve.Judge(before, update.Edit.Changes.WriteTo(before.Clone())).Allow(update.Allowed)
}

func (plain) Compare(change Change) Comparison {
	update := tableUpdate(change)
	comparison := Comparison{Differs: !update.Edit.Empty()}
	comparison.NeedsReplacement = comparison.Differs && judgeOffline(change, update).NeedsReplacement
	for _, f := range update.Edit.Released {
		comparison.Released = append(comparison.Released, f.ID)
	}
	return comparison
}

func (p plain) Judge(ctx context.Context, change Change) (report evolve.Report, err error) {
	if p.client != nil {
		before := &meta.Table{}
		if change.Recorded != nil {
			change.Recorded.Fields().WriteTo(before)
		}
		if problems := p.client.CheckLimits(before, change.Planned.Fields().WriteTo(before.Clone())); len(problems) > 0 {
			return report, problems[0]
		}
	}
	if p.client != nil && len(change.Planned.Spec.Constraints) > 0 {
		if err := p.client.CheckConstraintTypes(ctx, change.Planned.Spec.New("").Constraints); errors.Is(err, driver.ErrUnsupported) {
			return report, err
		}
	}
	if change.Recorded == nil {
		return report, nil
	}
	update := tableUpdate(change)
	// Only the server knows which engine owns the table, and what the statement does not say.
	if p.client != nil {
		report, err = p.client.PreviewTable(ctx, update)
		if _, stale := errors.AsType[*catalog.ConflictError](err); stale || err == nil {
			return report, err
		}
	}
	return judgeOffline(change, update), nil
}

func (p plain) Create(ctx context.Context, changes []Change) []Outcome {
	outcomes := make([]Outcome, len(changes))
	var specs []meta.TableSpec
	var positions []int
	for i, change := range changes {
		spec, err := p.newSpec(ctx, change.Planned)
		if outcomes[i].Err = err; err == nil {
			specs, positions = append(specs, spec), append(positions, i)
		}
	}
	for j, result := range p.client.CreateTables(ctx, specs) {
		outcomes[positions[j]] = p.outcome(ctx, changes[positions[j]], result)
	}
	return outcomes
}

// newSpec is what a statement creates.
func (p plain) newSpec(ctx context.Context, statement *ddl.Statement) (meta.TableSpec, error) {
	spec := statement.CreateSpec()
	if statement.Using == "" {
		return spec, nil
	}
	if spec.Location == nil {
		database, err := p.client.Database(ctx, spec.Database)
		if err != nil {
			return spec, fmt.Errorf("the database %s: %w", spec.Database, err)
		}
		if database.Location == "" {
			return spec, fmt.Errorf("the database %s has no location, so a table with USING needs its own LOCATION", spec.Database)
		}
		spec.Location = new(meta.CleanLocation(database.Location) + "/" + spec.Name)
	}
	return engine.AsDatasource(spec)
}

func (p plain) Update(ctx context.Context, changes []Change) []Outcome {
	updates := make([]catalog.TableUpdate, len(changes))
	for i, change := range changes {
		updates[i] = tableUpdate(change)
	}
	outcomes := make([]Outcome, len(changes))
	for i, result := range p.client.UpdateTables(ctx, updates) {
		outcomes[i] = p.outcome(ctx, changes[i], result)
	}
	return outcomes
}

func (p plain) outcome(ctx context.Context, change Change, result catalog.TableResult) Outcome {
	switch {
	case result.Err == nil:
		return Outcome{Entry: new(observed(change.Planned, meta.PrivateState{}, result.Table))}
	case result.Table != nil:
		if entry, err := p.Refresh(context.WithoutCancel(ctx), change.Recorded, change.Memory, result.Table); err == nil {
			return Outcome{Entry: &entry, Err: result.Err}
		}
	}
	return Outcome{Err: result.Err}
}
