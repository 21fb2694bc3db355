package reconcile

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// Start is how a table that a plan creates comes to be: anew, or from an undo record.
type Start struct {
	Findings finding.List
	Undo     Undo
	// Restore is nil for a new table.
	Restore *catalog.Restore
	// Folder is where the table will be, if that is not where its declaration would put it.
	Folder string
	// IsBeside is set while another table has the name.
	IsBeside bool
}

// NameUse says whether the name of an object that a plan creates is free.
type NameUse int

// The uses.
const (
	// NameFree is also for a caller that has not looked.
	NameFree NameUse = iota
	// NameTaken is for a table that the plan may or may not drop first.
	NameTaken
	// NameReplaced is for a table that the plan drops first, keeping its files.
	NameReplaced
)

// PlanStart looks for what an earlier table of the name has left in storage. It writes nothing. The apply calls it again,
// and does what it says then.
func (k *Kind[T]) PlanStart(ctx context.Context, env Env, c Change[T], use NameUse) Start {
	s := starter[T]{Evolution: k.Evolution, env: env, change: c, Start: Start{Undo: Undo{Applies: true}}}
	switch {
	case env.Client == nil || c.To.Database == "" || c.To.Object == "":
		s.Undo.Open = true
	case k.Evolution.registers(c.Settings):
	case c.Allowances.Unknown || !c.Config.Known("columns", "location") || c.Config["partition_keys"] == attrs.Unknown:
		s.Undo.Open = true
		if files, _ := env.Client.TableRecords(ctx, c.To); len(files) > 0 {
			s.warn(finding.CodeRestored, describe(files[0])+" The apply will restore it if it fits the values that are not known yet.")
		}
	default:
		if err := s.plan(ctx, use); err != nil {
			s.notChecked(err)
		}
	}
	return s.Start
}

// planForcedRestart says what the drop and the create of a table do, where a change cannot be made in place. Terraform plans
// such a replacement a second time, and shows only the errors of that plan.
func (k *Kind[T]) planForcedRestart(ctx context.Context, env Env, state, config, plan attrs.Object) finding.List {
	if state.Flag("delete_data") {
		return nil
	}
	_, found := env.PlanRecord(ctx, NameOf(state), "")
	return append(found, k.planRestart(ctx, env, state, config, plan)...)
}

// planRestart says how a table starts that is dropped first.
func (k *Kind[T]) planRestart(ctx context.Context, env Env, state, config, plan attrs.Object) finding.List {
	create := k.Change(env, nil, config, plan, meta.PrivateState{})
	create.Allowances.Applied = state.Strings("allow_changes")
	return k.PlanStart(ctx, env, create, NameReplaced).Findings
}

type starter[T any] struct {
	Evolution *Evolution[T]
	Start
	env    Env
	change Change[T]
	// isRegistered is set if the create registers the table in its declared location.
	isRegistered bool
}

func (s *starter[T]) plan(ctx context.Context, use NameUse) error {
	client, name := s.env.Client, s.change.To
	files, err := client.TableRecords(ctx, name)
	if err != nil && !errors.Is(err, catalog.ErrNoRecords) {
		// The table's own folder may be on other storage, which can be seen.
		s.notChecked(err)
		s.Undo.Waived = true
	}
	if use != NameFree || len(files) > 0 {
		if existing, err := client.Entry(ctx, name); err == nil {
			s.IsBeside = true
			return s.planBeside(ctx, existing, files, use)
		} else if !errors.Is(err, driver.ErrNotFound) {
			return err
		}
	}
	if s.chooseRecord(ctx, files, false); s.Restore != nil || s.Findings.Err() != nil {
		return nil
	}
	// The database may yet get another folder than it was expected to have.
	s.Undo.Open = s.Undo.Open || client.IsExpected(name.Database)
	err = s.checkFolder(ctx)
	// A declared folder that could not be looked at may hold a table to register.
	mayRegister := s.isRegistered || err != nil && s.Evolution.joins != "" && s.change.Planned.Has("location")
	if s.Evolution.judgeNew != nil && !mayRegister && s.Findings.Err() == nil {
		s.Findings = append(s.Findings, s.Evolution.judgeNew(s.env, s.change)...)
	}
	return err
}

func (s *starter[T]) refuse(format string, args ...any) {
	s.Findings = append(s.Findings, finding.Finding{Code: finding.CodeStartsEmpty, Message: fmt.Sprintf(format, args...), Remedy: finding.StartEmpty.Remedy()})
}

func (s *starter[T]) warn(code, message string) {
	s.Findings = append(s.Findings, finding.Finding{Code: code, Level: finding.Warning, Message: message})
}

func (s *starter[T]) notChecked(cause error) {
	if s.Undo.Open = true; s.env.Client.FirstUnchecked() {
		s.warn(finding.CodeFilesNotChecked, "This runner cannot look at the storage of new tables, so it cannot tell whether one of them was dropped "+
			"before and could be restored, would land in the folder of an Iceberg or Delta table, or contradicts its files: "+sentence(cause))
	}
}
