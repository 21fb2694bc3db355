package provider

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/diagnose"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

// ModifyPlan decides the planned values offline, because Terraform plans again during the apply and demands the same
// ones. Only its warnings and errors depend on the server.
func (r *objectResource[T]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	change := plannedChange[T]{state: tfvalue.ObjectOf(req.State.Raw)}
	// A provider that cannot connect says so in the refresh or the apply.
	client, _ := r.data.catalog()
	if !req.Plan.Raw.IsNull() {
		config := tfvalue.ObjectOf(req.Config.Raw)
		change.config, change.plan = config, maps.Clone(tfvalue.ObjectOf(req.Plan.Raw))
		if change.state == nil {
			r.planCreate(config, change.plan)
			r.warnIfTaken(ctx, client, config, &resp.Diagnostics)
		} else {
			r.planUpdate(&change, loadPrivate[meta.PrivateState](ctx, req.Private, memoryKey, &resp.Diagnostics))
			r.warnOfReleased(change, &resp.Diagnostics)
		}
		resp.Plan.Raw = change.plan.Value(req.Plan.Raw.Type())
	}
	name := nameOf(change.config)
	if change.config == nil {
		name = nameOf(change.state)
	}
	if change.state == nil || change.config == nil || !change.edit.Empty() {
		diagnose.Error(&resp.Diagnostics, r.cannot("change", name), catalog.CheckChangeable(name, nameOf(change.state)))
	}
	if client != nil && change.config != nil {
		r.checkLimits(ctx, client, change, &resp.Diagnostics)
	}
	if kind, ok := r.kind.(planGuard[T]); ok && !resp.Diagnostics.HasError() {
		resp.RequiresReplace = kind.guard(ctx, client, change, &resp.Diagnostics)
	}
}

// checkLimits refuses what this kind of server cannot store or do.
func (r *objectResource[T]) checkLimits(ctx context.Context, client *catalog.Client, change plannedChange[T], diags *diag.Diagnostics) {
	if change.plan.Flag("delete_data") {
		if server, err := client.Server(ctx); err == nil && server.KeepsFiles {
			diagnose.Invalid(diags, path.Root("delete_data"), errors.New("this catalog never deletes files, so remove delete_data. After a drop, delete them yourself"))
		}
	}
	if change.state != nil && change.edit.Empty() {
		return
	}
	before, after := new(T), new(T)
	if change.state == nil {
		r.kind.fields(change.config).WriteTo(after)
	} else {
		recorded := r.kind.fields(change.state)
		recorded.WriteTo(before)
		change.edit.Changes.WriteTo(recorded.WriteTo(after))
	}
	addProblems(diags, change.config, client.CheckLimits(before, after))
}

func (r *objectResource[T]) planCreate(config, plan tfvalue.Object) {
	chosen := r.kind.serverChosen()
	for attribute := range r.kind.values(new(T)) {
		if _, isChosen := chosen[attribute]; !isChosen {
			plan[attribute] = config[attribute]
		}
	}
	planID(plan)
}

// planUpdate keeps the state's value of each attribute that does not really change. Terraform allows that for a whole
// attribute only, so one with a real change takes the configuration's text.
func (r *objectResource[T]) planUpdate(change *plannedChange[T], memory meta.PrivateState) {
	config, state, plan := change.config, change.state, change.plan
	described := r.kind.values(new(T))
	change.config = maps.Clone(config)
	unknown := map[string]bool{}
	for attribute := range described {
		if !config[attribute].IsFullyKnown() {
			change.config[attribute], unknown[attribute] = state[attribute], true
		}
	}
	change.edit = r.diff(state, change.config, memory)
	changes := func(attribute string) bool { return unknown[attribute] || change.edit.Changes.Touches(attribute) }
	chosen := r.kind.serverChosen()
	for attribute := range described {
		switch {
		case changes(attribute) || state[attribute].IsNull() && !config[attribute].IsNull():
			plan[attribute] = config[attribute]
		case config[attribute].IsNull() && slices.ContainsFunc(chosen[attribute], changes):
			plan[attribute] = tfvalue.Unknown(state[attribute].Type())
		default:
			plan[attribute] = state[attribute]
		}
	}
	planID(plan)
}

func planID(plan tfvalue.Object) {
	if plan.KnownAt("name") && plan.KnownAt("database") {
		plan.Set("id", nameOf(plan).String())
	} else {
		plan["id"] = tfvalue.Unknown(plan["id"].Type())
	}
}

func (r *objectResource[T]) diff(state, config tfvalue.Object, memory meta.PrivateState) meta.Edit[T] {
	recorded, planned := r.kind.fields(state), r.kind.fields(config)
	if owner, ok := r.kind.(propertyOwner[T]); ok && config.Flag("exclusive_properties") {
		kept := func(key string) bool { return r.keepsProperty(state, key) }
		planned = append(planned, meta.ForeignProperties(recorded, planned, memory, kept, owner.properties)...)
	}
	return meta.Diff(recorded, planned, memory)
}

// warnOfReleased explains entries that the plan shows as removed although they stay, and those that it cannot show.
func (r *objectResource[T]) warnOfReleased(change plannedChange[T], diags *diag.Diagnostics) {
	var released, foreign []string
	for _, f := range change.edit.Released {
		if change.edit.Changes.Touches(f.ID.Attribute()) {
			released = append(released, string(f.ID))
		}
	}
	for _, f := range change.edit.Changes {
		if _, recorded := change.edit.Recorded(f.ID); !recorded && f.Value == "" && f.ID.Attribute() == "properties" {
			foreign = append(foreign, string(f.ID))
		}
	}
	name := nameOf(change.state).String()
	if len(released) > 0 {
		diags.AddWarning("Imported values of "+name+" stay on the server",
			"The configuration does not declare these, so they leave the state but are not deleted: "+strings.Join(released, ", ")+".")
	}
	if len(foreign) > 0 {
		diags.AddWarning("Undeclared properties of "+name+" will be deleted", "exclusive_properties removes "+strings.Join(foreign, ", ")+".")
	}
}

// warnIfTaken only warns, since the same run may be about to drop or rename the other object.
func (r *objectResource[T]) warnIfTaken(ctx context.Context, client *catalog.Client, config tfvalue.Object, diags *diag.Diagnostics) {
	if client == nil || client.HasWritten() || !config.KnownAt("name") || !config.KnownAt("database") {
		return
	}
	name := nameOf(config)
	if taken, err := r.kind.exists(ctx, client, name); err == nil && taken {
		advice := diagnose.WithImportAdvice(driver.ErrExists, r.kind.noun(), name.String())
		diags.AddWarning(name.String()+" exists already", "The apply will fail unless it drops or renames that object first. "+advice.Error())
	}
}

func addGuard(diags *diag.Diagnostics, summary string, err error) {
	guard, isGuard := errors.AsType[finding.Finding](err)
	switch {
	case isGuard && guard.Provisional:
		diags.AddWarning(summary+" as it is now", diagnose.Sentence(err)+" The apply goes ahead if it removes them first.")
	case isGuard, errors.Is(err, driver.ErrUnsupported):
		diagnose.Error(diags, summary, err)
	}
}

// replaceIfAllowed plans a replacement for a change to attributes that the server cannot alter, given force_destroy.
func replaceIfAllowed[T any](change plannedChange[T], diags *diag.Diagnostics, noun string, fixed ...string) (replace path.Paths) {
	for _, attribute := range fixed {
		switch {
		case !change.edit.Changes.Touches(attribute):
		case change.allowsReplacement():
			replace = append(replace, path.Root(attribute))
		default:
			diags.AddAttributeError(path.Root(attribute), "Cannot change "+noun+" "+nameOf(change.state).String(),
				"The metastore cannot change the "+attribute+" of a "+noun+". Declare a second one. Or set force_destroy, apply that, and "+
					"then make this change, which drops the "+noun+" with all that it holds and creates a new one.")
		}
	}
	return replace
}
