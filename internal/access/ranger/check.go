package ranger

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/finding"
)

// Permissions are the access types of the Hive service definition.
var Permissions = []string{
	"select", "update", "create", "drop", "alter", "index", "lock", "read", "write", "refresh",
	"repladmin", "serviceadmin", "tempudfadmin", "all",
}

// MaskTypes are the masks of the Hive service definition.
var MaskTypes = []string{
	"MASK", "MASK_SHOW_LAST_4", "MASK_SHOW_FIRST_4", "MASK_HASH", "MASK_NULL", "MASK_NONE", "MASK_DATE_SHOW_YEAR", customMask,
}

const customMask = "CUSTOM"

var serviceName = regexp.MustCompile(`^[a-zA-Z0-9_-][a-zA-Z0-9_\s-]*$`)

// hierarchies lists, for each type of policy, the sets of levels that Ranger accepts, each in sorted order.
var hierarchies = map[PolicyType]struct {
	levels [][]string
	advice string
}{
	AccessPolicy: {
		[][]string{{Database}, {Database, Table}, {Column, Database, Table}, {Database, Function}, {URL}, {HiveService}, {Global}},
		"Set databases, alone or with tables, with tables and columns, or with functions; or set one of urls, hive_services and globals.",
	},
	MaskPolicy:      {[][]string{{Column, Database, Table}}, "A mask needs databases, tables and columns, and nothing else."},
	RowFilterPolicy: {[][]string{{Database, Table}}, "A row filter needs databases and tables, and nothing else."},
}

// TypeOfRules returns the type of policy that the rules call for.
func (p Policy) TypeOfRules() PolicyType {
	switch {
	case len(p.Masks) > 0:
		return MaskPolicy
	case len(p.RowFilters) > 0:
		return RowFilterPolicy
	}
	return AccessPolicy
}

// CheckManageable refuses a stored policy that is on something that the Hive service definition lacks.
func (p Policy) CheckManageable() error {
	for _, resource := range p.Resources() {
		for _, level := range slices.Sorted(maps.Keys(resource)) {
			if !slices.ContainsFunc(Levels, func(known Level) bool { return known.Name == level }) {
				return fmt.Errorf("the policy is on a %s, which a Hive service does not have; only policies of Hive services are managed", level)
			}
		}
	}
	return nil
}

// CheckService refuses what cannot be the name of a service.
func CheckService(name string) error {
	if !serviceName.MatchString(name) {
		return fmt.Errorf("%q is not the name of a Ranger service", name)
	}
	return nil
}

// Check finds what Ranger would refuse, and what it would store and then not enforce.
func (p Policy) Check() finding.List {
	var problems finding.List
	if err := CheckService(p.Service); err != nil {
		problems.Refuse(finding.Path{"service"}, "%s.", err)
	}
	if strings.TrimSpace(p.Name) == "" {
		problems.Refuse(finding.Path{"name"}, "A policy needs a name.")
	}
	for i, resource := range p.Resources() {
		p.checkResource(&problems, i, resource)
	}
	p.checkRuleKinds(&problems)
	for _, block := range []struct {
		name  string
		rules []Rule
	}{
		{"allow", p.Allow}, {"allow_exception", p.AllowExceptions}, {"deny", p.Deny},
		{"deny_exception", p.DenyExceptions}, {"mask", p.Masks}, {"row_filter", p.RowFilters},
	} {
		for i, rule := range block.rules {
			rule.check(&problems, block.name, i)
		}
	}
	for i, rule := range p.Masks {
		rule.Mask.check(&problems, i)
	}
	return problems
}

func (p Policy) checkResource(problems *finding.List, index int, resource Resource) {
	levels := slices.Sorted(maps.Keys(resource))
	allowed := hierarchies[p.Type]
	if !slices.ContainsFunc(allowed.levels, func(hierarchy []string) bool { return slices.Equal(hierarchy, levels) }) {
		problems.Refuse(finding.Path{"resource", index}, "%s", allowed.advice)
		return
	}
	for _, level := range levels {
		match := resource[level]
		if match.Excludes && !slices.Contains(nameLevels, level) {
			problems.Refuse(finding.Path{"resource", index}, "Only databases, tables, columns and functions can be excluded.")
		}
		if match.Recursive && level != URL {
			problems.Refuse(finding.Path{"resource", index}, "Only urls can be recursive.")
		}
		for _, value := range match.Values {
			switch {
			case strings.TrimSpace(value) != value || value == "":
				problems.Refuse(finding.Path{"resource", index}, "The %s %q is empty or has space around it, and would match nothing.", level, value)
			case p.Type != AccessPolicy && strings.ContainsAny(value, "*?"):
				problems.Warn(finding.Path{"resource", index}, "The Hive service definition has wildcards switched off for masks and row filters, "+
					"so unless yours was changed, the %s %q protects nothing. In Ranger 2.7 it can also stop other policies with "+
					"the same pattern from matching. List the names.", level, value)
			}
		}
	}
	_, hasDatabase := resource[Database]
	_, hasColumn := resource[Column]
	_, hasFunction := resource[Function]
	if p.Type == AccessPolicy && hasDatabase && !hasColumn && !hasFunction && slices.ContainsFunc(slices.Concat(p.Allow, p.Deny), Rule.namesSelect) {
		problems.Warn(finding.Path{"resource", index}, `Hive checks select on each column, and this resource stops above the columns, so it `+
			`neither allows nor denies a query that reads one. Set tables and columns, to ["*"] for all.`)
	}
}

func (r Rule) namesSelect() bool {
	return slices.Contains(r.Permissions(), "select")
}

func (p Policy) checkRuleKinds(problems *finding.List) {
	hasAccessRules := len(p.Allow)+len(p.AllowExceptions)+len(p.Deny)+len(p.DenyExceptions) > 0 || p.DenyAllElse
	const oneKind = "A Ranger policy holds access rules, masks or row filters, never two kinds. Write one policy for each kind."
	switch {
	case len(p.Masks) > 0 && (hasAccessRules || len(p.RowFilters) > 0):
		problems.Refuse(finding.Path{"mask", 0}, oneKind)
	case len(p.RowFilters) > 0 && hasAccessRules:
		problems.Refuse(finding.Path{"row_filter", 0}, oneKind)
	}
	if p.DenyAllElse && len(p.Deny)+len(p.DenyExceptions) > 0 {
		problems.Refuse(finding.Path{"deny_all_else"}, "Ranger does not allow deny or deny_exception rules together with deny_all_else.")
	}
	if !p.Audit && len(p.Allow)+len(p.Deny)+len(p.Masks)+len(p.RowFilters) == 0 {
		problems.Refuse(finding.Path{"audit"}, "A policy with no rules and no audit does nothing, and Ranger refuses it.")
	}
	if len(p.AllowExceptions) > 0 && len(p.Allow) == 0 {
		problems.Warn(finding.Path{"allow_exception", 0}, "An exception applies only to the allow rules of its own policy, and this has none. To forbid access, use deny.")
	}
	if len(p.DenyExceptions) > 0 && len(p.Deny) == 0 {
		problems.Warn(finding.Path{"deny_exception", 0}, "An exception applies only to the deny rules of its own policy, and this has none. To give access, use allow.")
	}
}

func (r Rule) check(problems *finding.List, block string, index int) {
	principals := slices.Concat(r.Users, r.Groups, r.Roles)
	if len(principals) == 0 {
		problems.Refuse(finding.Path{block, index}, `A rule needs users, groups or roles. The group "public" is everyone.`)
	}
	if slices.ContainsFunc(principals, func(name string) bool { return strings.TrimSpace(name) == "" }) {
		problems.Refuse(finding.Path{block, index}, "A user, group or role has an empty name.")
	}
	if len(r.Accesses) == 0 && !r.DelegateAdmin {
		problems.Refuse(finding.Path{block, index}, "A rule needs permissions.")
	}
	for _, permission := range r.Permissions() {
		switch {
		case permission == "insert" || permission == "delete":
			problems.Refuse(finding.Path{block, index, "permissions"}, `Ranger has no %q permission for Hive: "update" covers INSERT, UPDATE and DELETE.`, permission)
		case !slices.Contains(Permissions, permission):
			problems.Refuse(finding.Path{block, index, "permissions"}, "%q is not a permission of a Hive service. Use one of: %s.", permission, strings.Join(Permissions, ", "))
		}
	}
}

func (m Mask) check(problems *finding.List, index int) {
	switch kind := strings.ToUpper(m.Type); {
	case !slices.Contains(MaskTypes, kind):
		problems.Refuse(finding.Path{"mask", index, "type"}, "%q is not a type of mask. Use one of: %s.", m.Type, strings.Join(MaskTypes, ", "))
	case kind == customMask && strings.TrimSpace(m.Expression) == "":
		problems.Refuse(finding.Path{"mask", index}, `A CUSTOM mask needs an expression, such as "substr({col}, 1, 2)".`)
	case kind != customMask && m.Expression != "":
		problems.Warn(finding.Path{"mask", index}, "Ranger ignores the expression of a mask whose type is not CUSTOM.")
	}
}

// Check finds what Ranger would refuse.
func (r Role) Check() finding.List {
	var problems finding.List
	if r.Name == "" || strings.TrimSpace(r.Name) != r.Name {
		problems.Refuse(finding.Path{"name"}, "The name %q is empty or has space around it.", r.Name)
	}
	for _, user := range r.Users {
		if user.Name == "{USER}" || user.Name == "{OWNER}" {
			problems.Refuse(finding.Path{"users"}, "%s stands for a user only in a policy, and cannot be a member of a role.", user.Name)
		}
	}
	if r.Name != "" && slices.ContainsFunc(r.Roles, func(member Member) bool { return member.Name == r.Name }) {
		problems.Refuse(finding.Path{"roles"}, "A role cannot be a member of itself.")
	}
	return problems
}
