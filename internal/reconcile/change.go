package reconcile

import (
	"context"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile/claim"
)

// Change is one object's way from what was recorded of it to what is declared.
type Change[T any] struct {
	// From is empty for a create, and To for a drop.
	From, To meta.Name
	// Recorded is nil for a create, and Planned for a drop.
	Recorded, Planned meta.Fields[T]
	// Edit is set for an update, and Held lists the drift that it leaves.
	Edit meta.Edit[T]
	Held []meta.Held
	// Converts is set for an update of a table that has another format so far. Only Planned then says what to make of it.
	Converts bool

	// Start is set for the create of a table.
	Start Start

	Allowances Allowances
	// Settings has the attributes that steer the write and describe nothing. Only the object's kind knows their names.
	Settings attrs.Object

	// The attributes that the change was read from, unless it is a statement's. State is nil for a create, and the
	// others for a drop. Config has the state's value in place of each attribute that is not known yet.
	State, Config, Plan attrs.Object
}

// Change reads a create, an update or a drop from attributes.
func (k *Kind[T]) Change(env Env, state, config, plan attrs.Object, private meta.PrivateState) Change[T] {
	c := Change[T]{From: NameOf(state), To: NameOf(config), State: state, Config: config, Plan: plan, Settings: plan}
	if state != nil {
		c.Recorded = k.Fields(state)
	}
	if config != nil {
		c.Planned = k.Fields(config)
	}
	if plan.Has("allow_changes") {
		c.Allowances = AllowancesOf(plan)
		c.Allowances.Applied = state.Strings("allow_changes")
		c.Allowances.All = c.Allowances.All && (private.Imported == 0 || !plan.Known("allow_changes"))
	}
	if state == nil || config == nil {
		return c
	}
	c.Converts = private.Converts
	if k.Properties != nil && config.Flag("exclusive_properties") {
		kept := func(key string) bool { return k.keepsProperty(env, state, key) }
		c.Planned = append(c.Planned, meta.ForeignProperties(c.Recorded, c.Planned, private, kept, k.Properties)...)
	}
	return k.Compare(c, private)
}

// Objects returns the object before and after the change, as far as the declarations describe it.
func (c Change[T]) Objects() (before, after *T) {
	before, after = c.Recorded.WriteTo(new(T)), c.Recorded.WriteTo(new(T))
	if c.Recorded == nil {
		return before, c.Planned.WriteTo(after)
	}
	return before, c.Edit.Changes.WriteTo(after)
}

// CheckLimits lists what the server cannot store of a create or an update.
func (c Change[T]) CheckLimits(env Env) finding.List {
	if env.Client == nil || c.Planned == nil || c.Recorded != nil && c.Edit.Empty() {
		return nil
	}
	return env.Client.CheckLimits(c.Objects())
}

// isUnknown reports an attribute that only the apply will know. What a create leaves to the server does not count.
func (c Change[T]) isUnknown(attribute string) bool {
	return !c.Plan.Known(attribute) && (c.State != nil || !c.Config.IsNull(attribute))
}

// allowsReplacement needs force_destroy in the state too, because that is all that the drop will see.
func (c Change[T]) allowsReplacement() bool {
	return c.State.Flag("force_destroy") && c.Plan.Flag("force_destroy")
}

// Apply makes an update. It returns the new state, also together with an error, unless nothing is known.
func (k *Kind[T]) Apply(ctx context.Context, env Env, state, config, plan attrs.Object, private meta.PrivateState) (*State, error) {
	change := k.Change(env, state, config, plan, private)
	env.Run.Made(k.Claims(state, config, false))
	update := k.Update
	if change.Converts {
		update, private = k.Convert, meta.PrivateState{}
	}
	object, err := k.underMasks(ctx, env, change, func(env Env) (*T, error) { return update(ctx, env, change) })
	switch {
	case object == nil:
		return nil, err
	case err != nil:
		return k.Refreshed(env, state, object, private), err
	}
	private.Held = change.Held
	if change.Planned.Has("owner") {
		private.Owner = ""
	}
	return k.Applied(plan, config, object, private), nil
}

// Remove drops an object, unless another declaration has made it its own in this run.
func (k *Kind[T]) Remove(ctx context.Context, env Env, state attrs.Object, private meta.PrivateState) error {
	return env.Run.Removing(func(spared func(claim.Object) bool) error {
		if spared(k.claim(state, claim.Drop).Object) {
			return nil
		}
		if err := k.checkStillOurs(ctx, env, state, private); err != nil {
			return err
		}
		drop := func(env Env) (*T, error) { return nil, k.Drop(ctx, env, state, private) }
		_, err := k.underMasks(ctx, env, k.Change(env, state, nil, nil, private), drop)
		return err
	})
}
