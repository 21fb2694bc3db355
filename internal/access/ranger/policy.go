package ranger

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/access"
)

// PolicyType says what a policy's rules do. Ranger cannot change it on an existing policy.
type PolicyType int

// The policy types, with Ranger's numbers.
const (
	AccessPolicy PolicyType = iota
	MaskPolicy
	RowFilterPolicy
)

// The levels of a resource in the Hive service definition.
const (
	Database    = "database"
	Table       = "table"
	Column      = "column"
	Function    = "udf"
	URL         = "url"
	HiveService = "hiveservice"
	Global      = "global"
)

// Level is the name of one of Hive's levels in Ranger, and the attribute that declares it.
type Level struct{ Name, Plural string }

// Levels lists them from the outside in.
var Levels = []Level{
	{Database, "databases"}, {Table, "tables"}, {Column, "columns"}, {Function, "functions"},
	{URL, "urls"}, {HiveService, "hive_services"}, {Global, "globals"},
}

// OverridePriority is the priority of a policy that is evaluated before normal ones, whose priority is 0.
const OverridePriority = 1

// nameLevels are Hive's levels that ignore letter case.
var nameLevels = []string{Database, Table, Column, Function}

// Policy is the part of a Ranger policy that the provider manages, in the form that Ranger sends.
type Policy struct {
	ID      int64  `json:"id,omitempty"`
	GUID    string `json:"guid,omitempty"`
	Version int64  `json:"version,omitempty"`

	Service     string     `json:"service"`
	Zone        string     `json:"zoneName,omitempty"`
	Name        string     `json:"name"`
	Type        PolicyType `json:"policyType"`
	Description string     `json:"description"`
	Enabled     bool       `json:"isEnabled"`
	Audit       bool       `json:"isAuditEnabled"`
	Priority    int        `json:"policyPriority"`
	Labels      []string   `json:"policyLabels,omitempty"`
	DenyAllElse bool       `json:"isDenyAllElse"`

	Resource            Resource   `json:"resources"`
	AdditionalResources []Resource `json:"additionalResources,omitempty"`

	Allow           []Rule `json:"policyItems,omitempty"`
	AllowExceptions []Rule `json:"allowExceptions,omitempty"`
	Deny            []Rule `json:"denyPolicyItems,omitempty"`
	DenyExceptions  []Rule `json:"denyExceptions,omitempty"`
	Masks           []Rule `json:"dataMaskPolicyItems,omitempty"`
	RowFilters      []Rule `json:"rowFilterPolicyItems,omitempty"`

	// Schedules and Conditions limit the whole policy. They are not managed, and an update keeps them.
	Schedules  []json.RawMessage `json:"validitySchedules,omitempty"`
	Conditions []Condition       `json:"conditions,omitempty"`
}

// Resource maps each level to the names that it matches.
type Resource map[string]Match

// Match is the patterns of one level of a resource.
type Match struct {
	Values    []string `json:"values"`
	Excludes  bool     `json:"isExcludes"`
	Recursive bool     `json:"isRecursive"`
}

// Rule is what Ranger's API calls a policy item.
type Rule struct {
	Users         []string    `json:"users,omitempty"`
	Groups        []string    `json:"groups,omitempty"`
	Roles         []string    `json:"roles,omitempty"`
	Accesses      []Access    `json:"accesses,omitempty"`
	DelegateAdmin bool        `json:"delegateAdmin"`
	Conditions    []Condition `json:"conditions,omitempty"`
	Mask          Mask        `json:"dataMaskInfo,omitzero"`
	RowFilter     RowFilter   `json:"rowFilterInfo,omitzero"`
}

// Access is one permission of a rule. Ranger refuses one that is not Allowed, even in a deny rule.
type Access struct {
	Type    string `json:"type"`
	Allowed bool   `json:"isAllowed"`
}

// Condition limits a rule, for example to a range of addresses. The service definition names the types.
type Condition struct {
	Type   string   `json:"type"`
	Values []string `json:"values"`
}

// Mask says how a column is shown. Only the type CUSTOM has an expression.
type Mask struct {
	Type       string `json:"dataMaskType"`
	Expression string `json:"valueExpr,omitempty"`
	Condition  string `json:"conditionExpr,omitempty"`
}

// RowFilter holds a SQL condition. An empty one lets every row through.
type RowFilter struct {
	Expression string `json:"filterExpr"`
}

// Accesses turns permission names into the entries of a rule.
func Accesses(permissions ...string) []Access {
	return each(access.FoldedSet(permissions), func(permission string) Access { return Access{Type: permission, Allowed: true} })
}

// Permissions returns the names of the rule's accesses, in lower case and in order.
func (r Rule) Permissions() []string {
	return access.FoldedSet(each(r.Accesses, func(a Access) string { return a.Type }))
}

// Resources returns the policy's resource followed by its additional ones.
func (p Policy) Resources() []Resource {
	return append([]Resource{p.Resource}, p.AdditionalResources...)
}

func pluralOf(level string) string {
	if i := slices.IndexFunc(Levels, func(l Level) bool { return l.Name == level }); i >= 0 {
		return Levels[i].Plural
	}
	return level
}

// Excluded returns the levels that match everything but their values, with Hive's as their plurals if asked.
func (r Resource) Excluded(asPlurals bool) []string {
	var names []string
	for level, match := range r {
		if match.Excludes && asPlurals {
			names = append(names, pluralOf(level))
		} else if match.Excludes {
			names = append(names, level)
		}
	}
	return access.Set(names)
}

// IsRecursive reports whether a level includes everything below its values. No stock definition has two such levels
// in one hierarchy.
func (r Resource) IsRecursive() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r)), func(m Match) bool { return m.Recursive })
}

// ValuesByLevel returns the patterns of each level, in order.
func (r Resource) ValuesByLevel() map[string][]string {
	values := map[string][]string{}
	for level, match := range r {
		values[level] = append([]string{}, access.Set(match.Values)...)
	}
	return values
}

// ConditionsByType is never nil, and neither are its values.
func (r Rule) ConditionsByType() map[string][]string {
	byType := map[string][]string{}
	for _, condition := range r.Conditions {
		byType[condition.Type] = append(append([]string{}, byType[condition.Type]...), condition.Values...)
	}
	return byType
}

// Restricts reports whether removing the policy could widen someone's access.
func (p Policy) Restricts() bool {
	return p.DenyAllElse || len(p.Deny)+len(p.Masks)+len(p.RowFilters) > 0
}

// Address returns "service/name", or "service@zone/name".
func (p Policy) Address() string {
	if p.Zone != "" {
		return p.Service + "@" + p.Zone + "/" + p.Name
	}
	return p.Service + "/" + p.Name
}

// ParseAddress returns a policy with only the fields of its address. The name may hold slashes.
func ParseAddress(address string) (Policy, error) {
	place, name, _ := strings.Cut(address, "/")
	service, zone, _ := strings.Cut(place, "@")
	if service == "" || name == "" {
		return Policy{}, fmt.Errorf("%q is not of the form service/policy, or service@zone/policy", address)
	}
	return Policy{Service: service, Zone: zone, Name: name}, nil
}

// Diff names the fields in which two policies differ by more than spelling. The names are those of the provider's
// attributes and blocks.
func (p Policy) Diff(other Policy) []string {
	return diff(policyFields, p, other)
}

var policyFields = []field[Policy]{
	{"name", []string{"name"}, func(p Policy) any { return strings.TrimSpace(p.Name) }},
	{"description", []string{"description"}, func(p Policy) any { return p.Description }},
	{"enabled", []string{"isEnabled"}, func(p Policy) any { return p.Enabled }},
	{"audit", []string{"isAuditEnabled"}, func(p Policy) any { return p.Audit }},
	{"override", []string{"policyPriority"}, func(p Policy) any { return p.Priority }},
	{"labels", []string{"policyLabels"}, func(p Policy) any { return access.Set(p.Labels) }},
	{"deny_all_else", []string{"isDenyAllElse"}, func(p Policy) any { return p.DenyAllElse }},
	{"resource", []string{"resources", "additionalResources"}, func(p Policy) any { return each(p.Resources(), Resource.comparable) }},
	{"allow", []string{"policyItems"}, func(p Policy) any { return unordered(p.Allow) }},
	{"allow_exception", []string{"allowExceptions"}, func(p Policy) any { return unordered(p.AllowExceptions) }},
	{"deny", []string{"denyPolicyItems"}, func(p Policy) any { return unordered(p.Deny) }},
	{"deny_exception", []string{"denyExceptions"}, func(p Policy) any { return unordered(p.DenyExceptions) }},
	// The first mask or filter that matches a user wins, so their order counts.
	{"mask", []string{"dataMaskPolicyItems"}, func(p Policy) any { return each(p.Masks, Rule.viewKey) }},
	{"row_filter", []string{"rowFilterPolicyItems"}, func(p Policy) any { return each(p.RowFilters, Rule.viewKey) }},
}

func (r Resource) comparable() Resource {
	result := maps.Clone(r)
	// Other services have tables and columns too, and their letter case may count.
	_, likeHive := r[Database]
	for level, match := range r {
		match.Values, match.Recursive = access.Set(match.Values), r.IsRecursive()
		if likeHive && slices.Contains(nameLevels, level) {
			match.Values = access.FoldedSet(match.Values)
		}
		result[level] = match
	}
	return result
}

func (r Rule) key() string {
	r.Users, r.Groups, r.Roles = access.Set(r.Users), access.Set(r.Groups), access.Set(r.Roles)
	r.Accesses = Accesses(r.Permissions()...)
	r.Mask.Type = strings.ToUpper(r.Mask.Type)
	conditions := r.ConditionsByType()
	r.Conditions = each(slices.Sorted(maps.Keys(conditions)), func(kind string) Condition { return Condition{kind, access.Set(conditions[kind])} })
	return string(encode(r))
}

// viewKey is key for a mask or row filter, in which Ranger's form can store a delegation that means nothing. Its one
// permission is whichever the service's definition has for it.
func (r Rule) viewKey() string {
	r.DelegateAdmin = false
	if len(r.Accesses) > 0 {
		r.Accesses = Accesses("select")
	}
	return r.key()
}

func unordered(rules []Rule) []string {
	return access.Set(each(rules, Rule.key))
}

// each converts every element, and returns nil for none.
func each[From, To any](elements []From, convert func(From) To) []To {
	var converted []To
	for _, element := range elements {
		converted = append(converted, convert(element))
	}
	return converted
}
