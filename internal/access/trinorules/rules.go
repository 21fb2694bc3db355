// Package trinorules renders masks, access rules and row filters as the JSON of Trino's file-based access control.
//
// Trino heeds only the first rule that matches a user and a table, and a rule can ask for just one group. So the rules
// are merged for each class of tables that the same declarations match, and only privileges depend on which rule matches.
// Masks and filters test the user in their SQL. That also binds them to whoever runs the query, inside a view that runs
// as its owner too. But Trino lets nobody write to a table under a mask, whatever its SQL, so exceptions who may write get
// rules without any.
package trinorules

import (
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/syntax/lex"
)

// Privileges are Trino's, in the order in which rules list them.
var Privileges = []string{selectPrivilege, "INSERT", "UPDATE", "DELETE", grantSelect, ownership}

const (
	selectPrivilege = "SELECT"
	// grantSelect lets a view's owner pass a table on to the view's readers. It includes selectPrivilege.
	grantSelect = "GRANT_SELECT"
	ownership   = "OWNERSHIP"
)

// Scope is some tables and some principals. Patterns are in lower case, and the group mask.Everyone is every user.
type Scope struct {
	Databases, Tables []string
	Who               mask.Principals
}

// Access gives privileges. A user has those of all rules that name them.
type Access struct {
	Scope
	// Privileges are in upper case.
	Privileges []string
	// HiddenColumns, in lower case, are those that this rule does not let anyone read.
	HiddenColumns []string
}

// RowFilter keeps rows from its principals. All filters that name a user hold.
type RowFilter struct {
	Scope
	Except mask.Principals
	SQL    string
}

// Rules are what is declared, and what the metastore has.
type Rules struct {
	// Catalogs are Trino's names for the metastore, or mask.AnyCatalog.
	Catalogs []string
	Policies []mask.Policy
	Access   []Access
	Filters  []RowFilter
	// FirstRuleWins accepts two groups whose rights cannot be merged.
	FirstRuleWins bool
	// Ahead has columns that are masked whether or not they exist.
	Ahead []mask.Tagged

	Tagged []mask.Tagged
	// RunsAs has the user as whom each plain view reads its tables, or none for whoever runs the query. It lacks a materialized
	// view, which has rows of its own.
	RunsAs map[meta.Name]string
	// Known has the tables and views of the policies' databases. Unless IsOpen, only owners read any other table there: it
	// may be a tagged one, under a name that these rules have no mask for.
	Known  []meta.Name
	IsOpen bool
}

// Problems finds the mistakes in the declarations. Each has the path of its attribute.
func (r Rules) Problems() (problems finding.List) {
	if len(r.Access) == 0 {
		problems.Refuse(finding.Path{"access"}, "Trino allows only what a rule gives, so nobody could read anything. Add a rule.")
	}
	for i, p := range r.Policies {
		at := finding.Path{"mask_policies", i}
		for _, f := range p.Problems() {
			problems = append(problems, f.At(at.To(f.Path...)...))
		}
		if p.Mask.Kind == mask.Custom && p.Problems() == nil {
			problems.Add(mask.CheckExpression(p.Mask.Expression, lex.StandardRules), at.To("expression")...)
		}
		if len(p.Except.Roles) > 0 {
			problems.Refuse(at, "Trino's files know no roles of Ranger. Name the users and groups of %s instead.", strings.Join(p.Except.Roles, ", "))
		}
		if slices.ContainsFunc(r.Policies[:i], p.Contradicts) {
			problems.Refuse(at, "An earlier policy covers the tag %s in some of the same databases, with another mask or other exceptions.", p.Tag)
		}
	}
	for i, a := range r.Access {
		at := finding.Path{"access", i}
		a.check(&problems, at)
		if len(a.Privileges) == 0 {
			problems.Refuse(at, "Name at least one privilege.")
		}
		for _, privilege := range a.Privileges {
			if !slices.Contains(Privileges, privilege) {
				problems.Refuse(at, "%q is not a privilege of Trino's rules. Use ALL, or some of %s.", privilege, strings.Join(Privileges, ", "))
			}
		}
		if len(a.HiddenColumns) > 0 && !a.rights().reads() {
			problems.Refuse(at, "hidden_columns limits SELECT, which this rule does not give.")
		}
		if slices.ContainsFunc(a.HiddenColumns, func(name string) bool { return name == "" || strings.Contains(name, "*") }) {
			problems.Refuse(at, "hidden_columns takes whole names, since Trino has no patterns for columns.")
		}
	}
	for i, f := range r.Filters {
		f.check(&problems, finding.Path{"row_filters", i})
		problems.Add(mask.CheckExpression(f.SQL, lex.StandardRules), "row_filters", i, "filter")
	}
	return problems
}

func (s Scope) check(problems *finding.List, at finding.Path) {
	if s.Who.IsEmpty() || slices.Contains(slices.Concat(s.Who.Users, s.Who.Groups), "") {
		problems.Refuse(at, "Name users or groups, and none that is blank. The group %q is everyone.", mask.Everyone)
	}
	if len(s.Databases) == 0 || len(s.Tables) == 0 {
		problems.Refuse(at, `An empty list of databases or tables matches nothing. Write "*" for all.`)
	}
	for _, pattern := range slices.Concat(s.Databases, s.Tables) {
		problems.Add(mask.CheckPattern(pattern), at...)
	}
}
