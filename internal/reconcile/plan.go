package reconcile

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile/claim"
)

// Plan returns the values that an object will have, and the verdict on the change. State is nil for a create, and config
// for a drop. Proposed is the configuration with the defaults of its settings, and Unknown for all else that it omits.
//
// The values are decided offline, so that planning again just before the change gives the same ones. Only the verdict
// and UndoAttribute depend on the server.
func (k *Kind[T]) Plan(ctx context.Context, env Env, state, config, proposed attrs.Object, private meta.PrivateState) (attrs.Object, Verdict) {
	var v Verdict
	private = Recall(state, private)
	change := k.Change(env, state, k.knownPart(state, config), maps.Clone(proposed), private)
	switch {
	case config == nil && k.isTakenBack(ctx, env, state):
		v.Spared = true
		v.warn(finding.CodeReverted, "Only the resource goes, and the table stays. A moved block converted it, so a metastore_table of its name "+
			"reverts that. To drop the table instead, apply force_destroy first.")
		return nil, v
	case config == nil:
		v.Findings = env.judgeDrop(ctx, state, private)
	case state == nil && k.takesBack(ctx, env, config):
		k.planCreate(change)
		change.From, change.Converts = change.To, true
		v.Undo = Undo{Applies: true, Promises: []string{revertPromise(change.To.Object)}}
	case state == nil:
		k.planCreate(change)
		use := k.nameUse(ctx, env, config)
		if k.Evolution != nil {
			change.Start = k.PlanStart(ctx, env, change, use)
			v.Findings, v.Undo = change.Start.Findings, change.Start.Undo
		}
		if use == NameTaken && change.Start.Restore == nil && !env.Run.Vacated(k.claim(config, claim.Create).Object) {
			v.warn(finding.CodeNameTaken, "The apply will fail unless that object is gone by then.")
		}
	default:
		k.planUpdate(change, config)
		warnOfUndeclared(change.Edit, &v)
		if config.Has("allow_changes") && config.Known("allow_changes") {
			claims := !change.Edit.Empty() || private.Imported > 0 && env.HasManagedBy()
			v.Findings = append(v.Findings, env.JudgeManager(private.ManagedBy, change.Allowances, claims)...)
		}
	}
	if config != nil {
		PlanID(change.Plan, NameKnown(change.Plan), NameOf(change.Plan).String())
	}
	if k.Evolution != nil && config != nil {
		planHeld(change, config, private, &v)
	}
	v.Undo.Plan(state, change.Plan)
	PlanNotes(state, change.Plan, !change.Edit.Empty() || change.Converts, false)
	if state == nil || config == nil || !change.Edit.Empty() {
		v.Findings.Add(catalog.CheckChangeable(change.To, change.From))
	}
	v.Findings = append(v.Findings, AmongKnown(change.Config, change.CheckLimits(env))...)
	if k.Guard == nil || v.Err() != nil {
		return change.Plan, v
	}
	guard := k.Guard
	if change.Converts {
		guard = k.guardConversion
	}
	guarded := guard(ctx, env, change)
	guarded.Findings = append(v.Findings, guarded.Findings...)
	if guarded.Replace == nil && !change.Converts {
		guarded.Findings = append(guarded.Findings, k.JudgeTags(change, guarded.derived)...)
	}
	guarded.Undo.Add(v.Undo)
	if guarded.Replace != nil && k.Evolution != nil {
		guarded.Findings = append(guarded.Findings, k.planForcedRestart(ctx, env, state, config, change.Plan)...)
	}
	k.warnOfBrokenViews(ctx, env, change, &guarded)
	guarded.Findings = append(guarded.Findings, k.judgeMasks(ctx, env, change)...)
	if config.Has("allow_changes") && guarded.Err() == nil && isKnown(config) && env.Client != nil {
		guarded.Findings = append(guarded.Findings, WarnOfUnused(AllowancesOf(change.Plan).Unused(guarded.Findings))...)
	}
	return change.Plan, guarded
}

func isKnown(config attrs.Object) bool { return config.Known(slices.Collect(maps.Keys(config))...) }

// planHeld lists the held drift. A refresh empties that list, so each plan shows a difference for as long as any is held.
func planHeld[T any](c Change[T], config attrs.Object, private meta.PrivateState, v *Verdict) {
	v.Findings = append(v.Findings, HeldFindings(c.Held)...)
	PlanHeld(c.Plan, HeldEntries(c.Held))
	if len(private.Held) > 0 && c.State != nil && !isKnown(config) {
		c.Plan.Set("held_drift", attrs.Unknown)
	}
	if len(c.Held) > 0 && !config.Known("allow_changes") {
		v.Findings.Add(ErrUnknownAllowance, "allow_changes")
	}
}

// ErrUnknownAllowance refuses a plan whose values would depend on an entry that is not known yet.
var ErrUnknownAllowance = errors.New("this must be known when the plan is made, since it decides whether held drift is put back")

// PlanHeld sets held_drift, where the values have it. A refresh empties it, for the next plan to fill.
func PlanHeld(values attrs.Object, entries []string) {
	if values.Has("held_drift") {
		values.Set("held_drift", attrs.Listed(entries))
	}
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
	if k.Defaults != nil {
		maps.Copy(c.Plan, k.Defaults(c.Config).Object())
	}
}

// planUpdate keeps the state's value of each attribute that does not really change. One with a real change takes the
// configuration's text as a whole.
func (k *Kind[T]) planUpdate(c Change[T], config attrs.Object) {
	changes := func(attribute string) bool {
		return !config.Known(attribute) || c.Edit.Changes.Touches(k.fieldsOf(attribute))
	}
	for attribute := range k.Values(new(T)) {
		switch {
		case config.IsNull(attribute) && slices.ContainsFunc(k.ServerChosen[attribute], changes):
			c.Plan[attribute] = attrs.Unknown
		case changes(attribute) || c.State.IsNull(attribute) && !config.IsNull(attribute):
			c.Plan[attribute] = config[attribute]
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
		v.warn(finding.CodeValuesReleased, "The configuration does not declare these, so they leave the state but are not deleted: %s.",
			strings.Join(released, ", "))
	}
	if len(foreign) > 0 {
		v.warn(finding.CodePropertiesDeleted, "exclusive_properties removes %s.", strings.Join(foreign, ", "))
	}
}

// nameUse asks only until the run has written: each write would make the next answer cost a new listing.
func (k *Kind[T]) nameUse(ctx context.Context, env Env, config attrs.Object) NameUse {
	if env.Client == nil || env.Client.HasWritten() || !NameKnown(config) {
		return NameFree
	}
	var taken bool
	if k.InTableList {
		// One call answers for a whole database.
		taken, _ = env.Client.HasTable(ctx, NameOf(config))
	} else {
		taken, _ = driver.Exists(k.Read(ctx, env, NameOf(config), false))
	}
	if taken {
		return NameTaken
	}
	return NameFree
}
