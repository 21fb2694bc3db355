package reconcile

import (
	"context"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
)

// Plan returns the values that an object will have, and the verdict on the change. State is nil for a create, and config
// for a drop. Proposed is the configuration with the defaults of its settings, and Unknown for all else that it omits.
//
// The values are decided offline, so that planning again just before the change gives the same ones. Only the verdict
// depends on the server.
func (k *Kind[T]) Plan(ctx context.Context, lake Lake, state, config, proposed attrs.Object, private meta.PrivateState) (attrs.Object, Verdict) {
	var v Verdict
	change := k.Change(lake, state, k.knownPart(state, config), maps.Clone(proposed), private)
	switch {
	case config == nil:
	case state == nil:
		k.planCreate(change)
		k.warnIfTaken(ctx, lake, config, &v)
	default:
		k.planUpdate(change, config)
		warnOfUndeclared(change.Edit, &v)
	}
	if config != nil {
		PlanID(change.Plan, NameKnown(change.Plan), NameOf(change.Plan).String())
	}
	if state == nil || config == nil || !change.Edit.Empty() {
		v.Findings.Add(catalog.CheckChangeable(change.To, change.From))
	}
	v.Findings = append(v.Findings, AmongKnown(change.Config, change.CheckLimits(lake))...)
	if k.Guard == nil || v.Err() != nil {
		return change.Plan, v
	}
	guarded := k.Guard(ctx, lake, change)
	guarded.Findings = append(v.Findings, guarded.Findings...)
	k.warnOfBrokenViews(ctx, lake, change, &guarded)
	return change.Plan, guarded
}

// PlanID gives a plan its id, if the names that it is made of are known.
func PlanID(plan attrs.Object, known bool, id string) {
	plan.Set("id", attrs.Unknown)
	if known {
		plan.Set("id", id)
	}
}

// knownPart is an update's configuration with the state's value in place of each attribute that is not known yet.
func (k *Kind[T]) knownPart(state, config attrs.Object) attrs.Object {
	if state == nil || config == nil {
		return config
	}
	known := maps.Clone(config)
	for attribute := range k.Values(new(T)) {
		if !config.Known(attribute) {
			known[attribute] = state[attribute]
		}
	}
	return known
}

func (k *Kind[T]) planCreate(c Change[T]) {
	for attribute := range k.Values(new(T)) {
		if _, isChosen := k.ServerChosen[attribute]; !isChosen {
			c.Plan[attribute] = c.Config.Get(attribute)
		}
	}
}

// planUpdate keeps the state's value of each attribute that does not really change. One with a real change takes the
// configuration's text as a whole.
func (k *Kind[T]) planUpdate(c Change[T], config attrs.Object) {
	changes := func(attribute string) bool { return !config.Known(attribute) || c.Edit.Changes.Touches(attribute) }
	for attribute := range k.Values(new(T)) {
		switch {
		case changes(attribute) || c.State.IsNull(attribute) && !config.IsNull(attribute):
			c.Plan[attribute] = config[attribute]
		case config.IsNull(attribute) && slices.ContainsFunc(k.ServerChosen[attribute], changes):
			c.Plan[attribute] = attrs.Unknown
		default:
			c.Plan[attribute] = c.State[attribute]
		}
	}
}

// warnOfUndeclared explains entries that a plan shows as removed although they stay, and those that it cannot show.
func warnOfUndeclared[T any](edit meta.Edit[T], v *Verdict) {
	var released, foreign []string
	for _, f := range edit.Released {
		if edit.Changes.Touches(f.ID.Attribute()) {
			released = append(released, string(f.ID))
		}
	}
	for _, f := range edit.Changes {
		if _, recorded := edit.Recorded(f.ID); !recorded && f.Value == "" && f.ID.Attribute() == "properties" {
			foreign = append(foreign, string(f.ID))
		}
	}
	if len(released) > 0 {
		v.warn(CodeValuesReleased, "The configuration does not declare these, so they leave the state but are not deleted: %s.",
			strings.Join(released, ", "))
	}
	if len(foreign) > 0 {
		v.warn(CodePropertiesDeleted, "exclusive_properties removes %s.", strings.Join(foreign, ", "))
	}
}

// warnIfTaken only warns, since the other object may be gone by the time of the create.
func (k *Kind[T]) warnIfTaken(ctx context.Context, lake Lake, config attrs.Object, v *Verdict) {
	if lake.Client == nil || lake.Client.HasWritten() || !NameKnown(config) {
		return
	}
	var taken bool
	if k.InTableList {
		// One call answers for a whole database.
		taken, _ = lake.Client.HasTable(ctx, NameOf(config))
	} else {
		taken, _ = driver.Exists(k.Read(ctx, lake, NameOf(config), false))
	}
	if taken {
		v.warn(CodeNameTaken, "The apply will fail unless it drops or renames that object first.")
	}
}
