package ranger

import (
	"maps"
	"slices"
	"strings"
)

// The types of service whose policies are on columns.
const (
	HiveType  = "hive"
	TrinoType = "trino"
)

// HasColumns reports one of those types.
func HasColumns(serviceType string) bool { return serviceType == HiveType || serviceType == TrinoType }

// The levels of a Trino service that a Hive service lacks.
const (
	Catalog = "catalog"
	Schema  = "schema"
)

// The principals that Ranger gives a meaning of its own.
const (
	// Public is the group of everyone.
	Public = "public"
	// CurrentUser stands for whoever asks, as a user of a rule and inside the name of a resource.
	CurrentUser = "{USER}"
	// Owner stands for the owner of the table.
	Owner = "{OWNER}"
)

// Target is one column, with its name at each level of a service's type.
type Target map[string]string

// ColumnTarget ignores the catalog for a Hive service.
func ColumnTarget(serviceType, catalog, database, table, column string) Target {
	if serviceType == TrinoType {
		return Target{Catalog: catalog, Schema: database, Table: table, Column: column}
	}
	return Target{Database: database, Table: table, Column: column}
}

// Resource is the resource of a policy on just this column.
func (t Target) Resource() Resource {
	resource := Resource{}
	for level, name := range t {
		resource[level] = Match{Values: []string{name}}
	}
	return resource
}

// Covers reports whether a request of the user for the column falls under the policy. A row filter is on the column's
// table. Any other policy that stops above the column's level covers none, and neither does one that is disabled.
func (p Policy) Covers(target Target, user string) bool {
	if p.Type == RowFilterPolicy {
		target = maps.Clone(target)
		delete(target, Column)
	}
	_, isHive := target[Database]
	// Hive's definition turns wildcards off for masks and row filters.
	wildcards := p.Type == AccessPolicy || !isHive
	covers := func(resource Resource) bool {
		for level, name := range target {
			if match, isSet := resource[level]; !isSet || !match.covers(name, user, wildcards) {
				return false
			}
		}
		return len(resource) == len(target)
	}
	return p.Enabled && (covers(p.Resource) || slices.ContainsFunc(p.AdditionalResources, covers))
}

// CoversAnyone is Covers for a request of any user.
func (p Policy) CoversAnyone(target Target) bool {
	return p.Covers(target, "") || len(p.UsersInNames(target)) > 0
}

// Catalogs lists the names and patterns of Trino's catalogs in the policy's resources.
func (p Policy) Catalogs() (catalogs []string) {
	for _, resource := range p.Resources() {
		catalogs = append(catalogs, resource[Catalog].Values...)
	}
	return catalogs
}

func (m Match) covers(name, user string, wildcards bool) bool {
	return m.Excludes != slices.ContainsFunc(m.Values, func(value string) bool {
		if strings.Contains(value, CurrentUser) {
			if user == "" {
				return false
			}
			value = strings.ReplaceAll(value, CurrentUser, user)
		}
		if !wildcards || !strings.ContainsAny(value, "*?") {
			return strings.EqualFold(value, name)
		}
		return matchWildcards([]rune(strings.ToLower(value)), []rune(strings.ToLower(name)))
	})
}

// matchWildcards takes * for any text and ? for one character.
func matchWildcards(pattern, text []rune) bool {
	p, t, star, resume := 0, 0, -1, 0
	for t < len(text) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume = p, t
			p++
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == text[t]):
			p, t = p+1, t+1
		case star < 0:
			return false
		default:
			resume++
			p, t = star+1, resume
		}
	}
	return !slices.ContainsFunc(pattern[p:], func(r rune) bool { return r != '*' })
}

// UsersInNames lists the users for whom a {USER} in the policy's resources stands for a part of the target's names.
func (p Policy) UsersInNames(target Target) []string {
	var users []string
	for _, resource := range p.Resources() {
		for level, match := range resource {
			if !slices.ContainsFunc(match.Values, func(value string) bool { return strings.Contains(value, CurrentUser) }) {
				continue
			}
			name := []rune(target[level])
			for start := range name {
				for end := start + 1; end <= len(name); end++ {
					if user := string(name[start:end]); p.Covers(target, user) != p.Covers(target, "") {
						users = append(users, user)
					}
				}
			}
		}
	}
	return users
}
