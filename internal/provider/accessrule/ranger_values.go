package accessrule

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/access/ranger"
	"terraform-provider-metastore/internal/model/attrs"
)

func rangerPolicyOf(o attrs.Object) ranger.Policy {
	onByDefault := func(name string) bool { return o.Bool(name) == nil || o.Flag(name) }
	rules := func(block string) []ranger.Rule { return attrs.Convert(o.Objects(block), rangerRuleOf) }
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
	if resources := attrs.Convert(o.Objects("resource"), rangerResourceOf); len(resources) > 0 {
		p.Resource, p.AdditionalResources = resources[0], resources[1:]
	}
	p.Type = p.TypeOfRules()
	return p
}

func rangerResourceOf(block attrs.Object) ranger.Resource {
	resource, excludes := ranger.Resource{}, access.FoldedSet(block.Strings("excludes"))
	add := func(level, declaredAs string, values []string) {
		resource[level] = ranger.Match{Values: values, Excludes: slices.Contains(excludes, declaredAs), Recursive: block.Flag("recursive")}
	}
	for _, level := range ranger.Levels {
		if values := block.Strings(level.Plural); len(values) > 0 {
			add(level.Name, level.Plural, values)
		}
	}
	levels := block.Nested("levels")
	for level := range levels {
		add(access.Fold(level), access.Fold(level), levels.Strings(level))
	}
	return resource
}

func rangerRuleOf(block attrs.Object) ranger.Rule {
	rule := ranger.Rule{
		Users: block.Strings("users"), Groups: block.Strings("groups"), Roles: block.Strings("roles"),
		// Masks and row filters are always on select.
		Accesses: ranger.Accesses("select"),
	}
	switch {
	case block.Has("permissions"):
		rule.Accesses, rule.DelegateAdmin = ranger.Accesses(block.Strings("permissions")...), block.Flag("delegate_admin")
	case block.Has("filter"):
		rule.RowFilter.Expression = block.Text("filter")
	default:
		rule.Mask = ranger.Mask{Type: strings.ToUpper(block.Text("type")), Expression: block.Text("expression"), Condition: block.Text("condition")}
	}
	conditions := block.Nested("conditions")
	for _, kind := range slices.Sorted(maps.Keys(conditions)) {
		rule.Conditions = append(rule.Conditions, ranger.Condition{Type: kind, Values: conditions.Strings(kind)})
	}
	return rule
}

func rangerPolicyValues(p ranger.Policy) attrs.Values {
	rules := func(rules []ranger.Rule) []attrs.Values { return attrs.Convert(rules, rangerAccessValues) }
	return attrs.Values{
		"policy_id": p.ID, "guid": p.GUID, "service": p.Service, "zone": p.Zone, "name": p.Name,
		"description": p.Description, "labels": attrs.Listed(access.Set(p.Labels)),
		"enabled": p.Enabled, "audit": p.Audit, "override": p.Priority == ranger.OverridePriority, "deny_all_else": p.DenyAllElse,
		"resource": attrs.Convert(p.Resources(), func(r ranger.Resource) attrs.Values { return rangerResourceValues(r, p.FitsHive()) }),
		"allow":    rules(p.Allow), "allow_exception": rules(p.AllowExceptions), "deny": rules(p.Deny), "deny_exception": rules(p.DenyExceptions),
		"mask": attrs.Convert(p.Masks, rangerMaskValues), "row_filter": attrs.Convert(p.RowFilters, rangerFilterValues),
	}
}

// rangerResourceValues uses Hive's own attributes for a policy that fits them, and levels for any other.
func rangerResourceValues(resource ranger.Resource, asHive bool) attrs.Values {
	values := attrs.Values{"recursive": resource.IsRecursive(), "excludes": attrs.Listed(resource.Excluded(asHive)), "levels": nil}
	inHiveAttributes := resource.ValuesByLevel()
	if !asHive {
		values["levels"], inHiveAttributes = inHiveAttributes, nil
	}
	for _, level := range ranger.Levels {
		values[level.Plural] = attrs.Listed(inHiveAttributes[level.Name])
	}
	return values
}

func rangerRuleValues(rule ranger.Rule, more attrs.Values) attrs.Values {
	return attrs.Merged(more, attrs.Values{
		"users": attrs.Listed(access.Set(rule.Users)), "groups": attrs.Listed(access.Set(rule.Groups)), "roles": attrs.Listed(access.Set(rule.Roles)),
		"conditions": rule.ConditionsByType(),
	})
}

func rangerAccessValues(rule ranger.Rule) attrs.Values {
	return rangerRuleValues(rule, attrs.Values{"permissions": attrs.Listed(rule.Permissions()), "delegate_admin": rule.DelegateAdmin})
}

func rangerMaskValues(rule ranger.Rule) attrs.Values {
	return rangerRuleValues(rule, attrs.Values{"type": rule.Mask.Type, "expression": rule.Mask.Expression, "condition": rule.Mask.Condition})
}

func rangerFilterValues(rule ranger.Rule) attrs.Values {
	return rangerRuleValues(rule, attrs.Values{"filter": rule.RowFilter.Expression})
}
