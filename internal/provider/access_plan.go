package provider

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/provider/diagnose"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

// ValidateConfig leaves out what depends on a value that is not known yet. Terraform validates again once it is.
func (r *accessResource[C]) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := tfvalue.ObjectOf(req.Config.Raw)
	if r.check == nil || !r.blocksKnown(config) {
		return
	}
	for _, problem := range r.check(config) {
		if !config.KnownAt(problem.Path...) {
			continue
		}
		if at := diagnose.Path(problem.Path); problem.Level == finding.Warning {
			resp.Diagnostics.AddAttributeWarning(at, "This may not be enforced", problem.Message)
		} else {
			resp.Diagnostics.AddAttributeError(at, "Invalid "+at.String(), problem.Message)
		}
	}
}

func (r *accessResource[C]) blocksKnown(o tfvalue.Object) bool {
	for name := range r.schema.Blocks {
		if !o[name].IsKnown() {
			return false
		}
	}
	return true
}

func (r *accessResource[C]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	change := accessChange{
		state: tfvalue.ObjectOf(req.State.Raw), plan: maps.Clone(tfvalue.ObjectOf(req.Plan.Raw)),
		adopted: loadPrivate[bool](ctx, req.Private, adoptedKey, &resp.Diagnostics), diags: &resp.Diagnostics,
	}
	changed := r.settle(change, tfvalue.ObjectOf(req.Config.Raw))
	resp.Plan.Raw = change.plan.Value(req.Plan.Raw.Type())
	if !changed {
		return
	}
	if r.replaced != nil && change.state != nil {
		for _, attribute := range r.replaced(change.state, change.plan) {
			resp.RequiresReplace.Append(path.Root(attribute))
		}
	}
	// The apply reports what else keeps the client from opening.
	client, err := r.client(r.data.access)
	if errors.Is(err, driver.ErrUnsupported) {
		diagnose.Error(&resp.Diagnostics, "Cannot manage access in this catalog", err)
		return
	}
	if r.preview != nil {
		if err != nil {
			client = nil
		}
		r.preview(ctx, client, change)
	}
}

// settle completes the plan, and reports whether it differs from the state.
func (r *accessResource[C]) settle(c accessChange, config tfvalue.Object) bool {
	undeclared := slices.DeleteFunc(slices.Clone(r.unmanaged), func(attribute string) bool { return !config[attribute].IsNull() })
	if c.state != nil {
		for _, attribute := range undeclared {
			c.plan[attribute] = c.state[attribute]
		}
		r.keepSpelling(c.state, c.plan)
	}
	c.plan["id"] = tfvalue.Unknown(c.plan["id"].Type())
	if !slices.ContainsFunc(r.naming, func(attribute string) bool { return !c.plan.KnownAt(attribute) }) {
		c.plan.Set("id", r.id(c.plan))
	}
	equal := func() bool { return maps.EqualFunc(c.plan, c.state, valuesEqual) }
	// What an import adopted may stay in an empty plan, but for entries that a destroy would then remove.
	if c.adopted && equal() && !slices.ContainsFunc(undeclared, func(attribute string) bool { return holdsACLEntries(c.state, attribute) }) {
		return false
	}
	for _, attribute := range undeclared {
		c.plan[attribute] = config[attribute]
	}
	return !equal()
}

// keepSpelling gives each attribute of next its value from prior if that means the same. Terraform accepts that in a
// plan unless either is null or the number of blocks changes.
func (r *accessResource[C]) keepSpelling(prior, next tfvalue.Object) {
	for _, name := range slices.Sorted(maps.Keys(next)) {
		if prior[name].IsNull() || next[name].IsNull() || !next.KnownAt(name) || valuesEqual(prior[name], next[name]) {
			continue
		}
		if _, isBlock := r.schema.Blocks[name]; isBlock && len(prior.Objects(name)) != len(next.Objects(name)) {
			continue
		}
		candidate := maps.Clone(next)
		if candidate[name] = prior[name]; r.same(candidate, next) {
			next[name] = prior[name]
		}
	}
}

// changedAmong makes a replaced function for attributes that name the object.
func changedAmong(attributes ...string) func(state, plan tfvalue.Object) []string {
	return func(state, plan tfvalue.Object) []string {
		return slices.DeleteFunc(slices.Clone(attributes), func(name string) bool { return valuesEqual(state[name], plan[name]) })
	}
}

// warnOfLines adds a warning that lists things, if there are any.
func (c accessChange) warnOfLines(summary, introduction string, lines []string) {
	if len(lines) > 0 {
		c.diags.AddWarning(summary, introduction+"\n\n  "+strings.Join(lines, "\n  "))
	}
}

// warnOfLettingGo lists imported entries that leave the state and stay on the server.
func (c accessChange) warnOfLettingGo(object string, entries []string) {
	c.warnOfLines("Imported access to "+object+" stays in force", "These came from an import, so they leave the state but are NOT revoked. "+
		"To revoke them, apply this plan, declare them and apply, then remove them and apply:", entries)
}
