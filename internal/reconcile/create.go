package reconcile

import (
	"context"
	"errors"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// Check returns why an apply must not go on with the start. promised is set if the plan said that the table is restored.
func (s Start) Check(promised bool) error {
	if err := s.Findings.Err(); err != nil || !promised || s.Restore != nil {
		return err
	}
	return finding.Errorf(finding.Replan.Remedy(), "the plan was to restore the table, but its undo record can no longer be read")
}

// Restore brings a table back, and then makes the safe changes that its declaration asks for.
func (k *Kind[T]) Restore(ctx context.Context, env Env, c Change[T], restore catalog.Restore) (*T, error) {
	ctx = driver.WithPatience(ctx)
	if err := env.RestoreUnderMasks(ctx, restore); err != nil {
		return nil, err
	}
	if restore.Record != nil {
		stored, err := k.Read(ctx, env, c.To, false)
		if err != nil {
			return nil, catalog.PartlyRestored(c.To, err)
		}
		c.From, c.Allowances = c.To, Allowances{}
		c.Edit = meta.Diff(nil, k.Evolution.declaredFor(restore.Record, c, stored), meta.PrivateState{Unfinished: catalog.IsUnfinished(stored)})
		c.Edit.TakesOver = true
		if _, err := k.Update(ctx, env, c); err != nil {
			return nil, catalog.PartlyRestored(c.To, err)
		}
	}
	if err := env.Client.FinishRestore(ctx, restore); err != nil {
		return nil, err
	}
	return k.Read(ctx, env, c.To, c.Planned.Touches(k.ReadOnDemand))
}

// Make creates an object. A table may come back from its undo record instead.
func (k *Kind[T]) Make(ctx context.Context, env Env, config, plan attrs.Object) (*T, error) {
	return k.underMasks(ctx, env, k.Change(env, nil, config, plan, meta.PrivateState{}), func(env Env) (*T, error) {
		return k.createOrRestore(ctx, env, config, plan)
	})
}

func (k *Kind[T]) createOrRestore(ctx context.Context, env Env, config, plan attrs.Object) (*T, error) {
	if k.Evolution == nil {
		return k.Create(ctx, env, config)
	}
	c := k.Change(env, nil, config, plan, meta.PrivateState{})
	if PromisesRevert(plan.Strings(UndoAttribute), c.To.Object) {
		c.From, c.Converts = c.To, true
		return k.Convert(ctx, env, c)
	}
	start := k.PlanStart(ctx, env, c, NameFree)
	switch err := start.Check(PromisesRestore(plan.Strings(UndoAttribute), c.To.Object)); {
	case err != nil:
		return nil, err
	case start.Restore != nil:
		return k.Restore(ctx, env, c, *start.Restore)
	case start.Folder != "":
		config = config.With(attrs.Values{"location": start.Folder})
	}
	object, err := k.Create(ctx, env, config)
	if errors.Is(err, driver.ErrExists) {
		// A restore that was killed after it spent its record has left nothing but its mark on the table.
		if start = k.PlanStart(ctx, env, c, NameTaken); start.Restore != nil {
			return k.Restore(ctx, env, c, *start.Restore)
		}
	}
	return object, err
}
