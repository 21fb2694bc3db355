package provider

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/access/ranger"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

func rangerPolicyOf(o tfvalue.Object) ranger.Policy {
	onByDefault := func(name string) bool { return o.Bool(name) == nil || o.Flag(name) }
	rules := func(block string) []ranger.Rule { return convertAll(o.Objects(block), rangerRuleOf) }
	p := ranger.Policy{
		ID: o.Int("policy_id"), GUID: o.Text("guid"),
		Service: o.Text("service"), Zone: o.Text("zone"), Name: strings.TrimSpace(o.Text("name")),
		Description: o.Text("description"), Labels: o.Strings("labels"),
		Enabled: onByDefault("enabled"), Audit: onByDefault("audit"), DenyAllElse: o.Flag("deny_all_else"),
		Allow: rules("allow"), AllowExceptions: rules("allow_exception"), Deny: rules("deny"), DenyExceptions: rules("deny_exception"),
		Masks: rules("mask"), RowFilters: rules("row_filter"),
	}
	if o.Flag("override") {
		p.Priority = ranger.OverridePriority
	}
	if resources := convertAll(o.Objects("resource"), rangerResourceOf); len(resources) > 0 {
		p.Resource, p.AdditionalResources = resources[0], resources[1:]
	}
	p.Type = p.TypeOfRules()
	return p
}

func rangerResourceOf(block tfvalue.Object) ranger.Resource {
	resource, excludes := ranger.Resource{}, access.FoldedSet(block.Strings("excludes"))
	for _, level := range ranger.Levels {
		if values := block.Strings(level.Plural); len(values) > 0 {
			resource[level.Name] = ranger.Match{Values: values, Excludes: slices.Contains(excludes, level.Plural), Recursive: block.Flag("recursive")}
		}
	}
	return resource
}

func rangerRuleOf(block tfvalue.Object) ranger.Rule {
	rule := ranger.Rule{
		Users: block.Strings("users"), Groups: block.Strings("groups"), Roles: block.Strings("roles"),
		Accesses: ranger.Accesses("select"), DelegateAdmin: block.Flag("delegate_admin"),
		Mask:      ranger.Mask{Type: strings.ToUpper(block.Text("type")), Expression: block.Text("expression"), Condition: block.Text("condition")},
		RowFilter: ranger.RowFilter{Expression: block.Text("filter")},
	}
	// Masks and row filters are always on select.
	if _, isAccessRule := block["permissions"]; isAccessRule {
		rule.Accesses = ranger.Accesses(block.Strings("permissions")...)
	}
	conditions := tfvalue.ObjectOf(block["conditions"])
	for _, kind := range slices.Sorted(maps.Keys(conditions)) {
		rule.Conditions = append(rule.Conditions, ranger.Condition{Type: kind, Values: conditions.Strings(kind)})
	}
	return rule
}

func rangerPolicyValues(p ranger.Policy) tfvalue.Values {
	rules := func(rules []ranger.Rule) []tfvalue.Values { return convertAll(rules, rangerRuleValues) }
	return tfvalue.Values{
		"policy_id": p.ID, "guid": p.GUID, "service": p.Service, "zone": p.Zone, "name": p.Name,
		"description": p.Description, "labels": listed(access.Set(p.Labels)),
		"enabled": p.Enabled, "audit": p.Audit, "override": p.Priority == ranger.OverridePriority, "deny_all_else": p.DenyAllElse,
		"resource": convertAll(p.Resources(), rangerResourceValues),
		"allow":    rules(p.Allow), "allow_exception": rules(p.AllowExceptions), "deny": rules(p.Deny), "deny_exception": rules(p.DenyExceptions),
		"mask": rules(p.Masks), "row_filter": rules(p.RowFilters),
	}
}

func rangerResourceValues(resource ranger.Resource) tfvalue.Values {
	values := tfvalue.Values{"recursive": resource[ranger.URL].Recursive, "excludes": listed(resource.Excluded())}
	for _, level := range ranger.Levels {
		values[level.Plural] = listed(access.Set(resource[level.Name].Values))
	}
	return values
}

func rangerRuleValues(rule ranger.Rule) tfvalue.Values {
	return tfvalue.Values{
		"users": listed(access.Set(rule.Users)), "groups": listed(access.Set(rule.Groups)), "roles": listed(access.Set(rule.Roles)),
		"permissions": listed(rule.Permissions()), "delegate_admin": rule.DelegateAdmin, "conditions": rule.ConditionsByType(),
		"type": rule.Mask.Type, "expression": rule.Mask.Expression, "condition": rule.Mask.Condition, "filter": rule.RowFilter.Expression,
	}
}
