package planfile

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-metastore/internal/model/attrs"
)

// typePrefix starts the type of each of this provider's resources.
const typePrefix = "metastore_"

// builder gathers the resources from the three lists that a plan has of them.
type builder struct {
	*document
	resources map[string]*Resource
	secrets   map[string]bool
}

func (d *document) plan() (*Plan, error) {
	b := builder{d, map[string]*Resource{}, map[string]bool{}}
	b.addChanges()
	if err := b.addUnplanned(d.PriorState.Values.Root); err != nil {
		return nil, err
	}
	b.addDrift()
	plan := &Plan{Made: d.Timestamp, Errored: d.Errored, Variables: attrs.Object{}}
	for name, variable := range d.Variables {
		plan.Variables[name] = tree(variable.Value, nil)
		collectSecrets(variable.Value, d.Configuration.Root.Variables[name].Sensitive, b.secrets)
	}
	for _, address := range slices.Sorted(maps.Keys(b.resources)) {
		plan.Resources = append(plan.Resources, b.resources[address])
	}
	d.assignProviders(plan.Resources)
	plan.Secrets = slices.SortedFunc(maps.Keys(b.secrets), longestFirst)
	return plan, nil
}

func (i instance) isOurs() bool { return i.Mode == "managed" && strings.HasPrefix(i.Type, typePrefix) }

// fullAddress tells a deposed object, which a create_before_destroy has left behind, from the one that took its place.
func (i instance) fullAddress() string {
	if key := i.Deposed + i.DeposedKey; key != "" {
		return i.Address + " (deposed object " + key + ")"
	}
	return i.Address
}

// actions lacks "update", which also stands for whatever a later Terraform may add.
var actions = map[string]Action{
	"no-op": Keep, "create": Create, "delete": Delete, "forget": Forget,
	"delete create": Replace, "create delete": Replace, "create forget": Create, "forget create": Create,
}

func (b builder) addChanges() {
	for _, listed := range b.Changes {
		if !listed.isOurs() {
			continue
		}
		r, change := b.resource(listed.instance), listed.Change
		r.Action = cmp.Or(actions[strings.Join(change.Actions, " ")], Update)
		r.Before, r.After = object(change.Before, nil), object(change.After, change.AfterUnknown)
		r.Recorded = r.Before
		r.Unplanned, r.Importing = false, change.Importing != nil
		b.mark(r, change.Before, change.BeforeSensitive)
		b.mark(r, change.After, change.AfterSensitive)
	}
}

func (b builder) addUnplanned(module stateModule) error {
	for _, stored := range module.Resources {
		if !stored.isOurs() || b.resources[stored.fullAddress()] != nil {
			continue
		}
		r := b.resource(stored.instance)
		var values map[string]any
		if decode(bytes.NewReader(stored.Values), &values) != nil {
			return &NotAPlanError{"not the JSON of a plan"}
		}
		r.Before = object(values, nil)
		r.Recorded, r.After = r.Before, r.Before
		b.mark(r, values, stored.Sensitive)
	}
	for _, child := range module.Children {
		if err := b.addUnplanned(child); err != nil {
			return err
		}
	}
	return nil
}

func (b builder) addDrift() {
	for _, listed := range b.Drift {
		if !listed.isOurs() {
			continue
		}
		r, change := b.resource(listed.instance), listed.Change
		r.Recorded, r.Drifted = object(change.Before, nil), true
		b.mark(r, change.Before, change.BeforeSensitive)
		b.mark(r, change.After, change.AfterSensitive)
	}
}

func (b builder) mark(r *Resource, values map[string]any, mask any) {
	if marks(mask, nil) {
		r.sensitiveMasks = append(r.sensitiveMasks, mask)
		collectSecrets(values, mask, b.secrets)
	}
}

func (b builder) resource(i instance) *Resource {
	if known := b.resources[i.fullAddress()]; known != nil {
		return known
	}
	r := &Resource{
		Address: i.fullAddress(), Kind: strings.TrimPrefix(i.Type, typePrefix), Label: i.Name, Key: tree(i.Index, nil),
		Modules: moduleCalls(i.Address), Action: Keep, Unplanned: true,
	}
	b.resources[i.fullAddress()] = r
	module := &b.Configuration.Root
	for depth, step := range r.Modules {
		call := module.Calls[step.Label]
		if call == nil {
			return r
		}
		r.Modules[depth].Source, module = call.Source, &call.Module
	}
	if block, ok := module.resource(i.Type + "." + i.Name); ok {
		r.Provider, r.Expressions = block.Provider, attrs.Object{}
		for attribute, expression := range block.Expressions {
			parts, _ := expression.(map[string]any)
			r.Expressions[attribute] = tree(parts["constant_value"], nil)
		}
	}
	return r
}

func (m *configModule) resource(address string) (configResource, bool) {
	if m.byAddress == nil {
		m.byAddress = make(map[string]configResource, len(m.Resources))
		for _, block := range m.Resources {
			m.byAddress[block.Address] = block
		}
	}
	block, ok := m.byAddress[address]
	return block, ok
}

// moduleCalls reads the start of an address such as module.lake["eu"].module.shop.metastore_table.orders.
func moduleCalls(address string) []ModuleCall {
	if !strings.HasPrefix(address, "module.") {
		return nil
	}
	steps, _ := hclsyntax.ParseTraversalAbs([]byte(address), "", hcl.InitialPos)
	var calls []ModuleCall
	for len(steps) > 3 && stepName(steps[0]) == "module" {
		call := ModuleCall{Label: stepName(steps[1])}
		steps = steps[2:]
		if index, ok := steps[0].(hcl.TraverseIndex); ok {
			if index.Key.Type() == cty.String {
				call.Key = index.Key.AsString()
			} else {
				call.Key, _ = index.Key.AsBigFloat().Int64()
			}
			steps = steps[1:]
		}
		calls = append(calls, call)
	}
	return calls
}

func stepName(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseRoot:
		return step.Name
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String {
			return step.Key.AsString()
		}
	}
	return ""
}
