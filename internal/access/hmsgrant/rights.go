// Package hmsgrant manages SQL-standard authorization: the roles and privileges that the metastore stores, and that
// Hive and Trino enforce.
package hmsgrant

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/model/meta"
)

const (
	// all is never written, because Hive fails on a stored row of that name.
	all = "ALL"
	// sqlAuthorizer marks the rows that Hive's GRANT writes.
	sqlAuthorizer = "SQL"
	roleType      = "role"
)

// standard lists what ALL stands for.
var standard = []string{"DELETE", "INSERT", "SELECT", "UPDATE"}

// Right is one privilege of one principal on an object, or on a column of it.
type Right struct {
	Principal meta.Principal
	Column    string
	// Privilege is in upper case.
	Privilege string
}

// Rights maps each right that is held to whether it comes with the grant option.
type Rights map[Right]bool

// RoleName returns the stored form of a role's name. Hive and Trino fold it to lower case, so only a name in backticks
// keeps its capitals.
func RoleName(text string) string {
	text = strings.TrimSpace(text)
	if len(text) > 2 && text[0] == '`' && text[len(text)-1] == '`' {
		return text[1 : len(text)-1]
	}
	return strings.ToLower(text)
}

// RoleText is the inverse of RoleName.
func RoleText(name string) string {
	if name != strings.ToLower(name) {
		return "`" + name + "`"
	}
	return name
}

// NewPrincipal returns the stored form of a principal. Users and groups keep their case.
func NewPrincipal(kind, name string) meta.Principal {
	if kind = access.Fold(kind); kind == roleType {
		return meta.Principal{Type: kind, Name: RoleName(name)}
	}
	return meta.Principal{Type: kind, Name: strings.TrimSpace(name)}
}

// PrincipalText is the inverse of NewPrincipal, for the name.
func PrincipalText(p meta.Principal) string {
	if p.Type == roleType {
		return RoleText(p.Name)
	}
	return p.Name
}

// Privileges returns names in upper case and in order, with ALL expanded.
func Privileges(names ...string) []string {
	var expanded []string
	for _, name := range names {
		if name = strings.ToUpper(strings.TrimSpace(name)); name == all || name == "ALL PRIVILEGES" {
			expanded = append(expanded, standard...)
		} else {
			expanded = append(expanded, name)
		}
	}
	return access.Set(expanded)
}

// Statement is what one GRANT gives: privileges on the whole object, or on each of some columns.
type Statement struct {
	Principal   meta.Principal
	Columns     []string
	Privileges  []string
	GrantOption bool
}

// RightsOf returns what the statements give together.
func RightsOf(statements ...Statement) Rights {
	rights := Rights{}
	for _, s := range statements {
		for _, column := range placesAt(s.Columns) {
			for _, privilege := range Privileges(s.Privileges...) {
				right := Right{s.Principal, column, privilege}
				rights[right] = rights[right] || s.GrantOption
			}
		}
	}
	return rights
}

// placesAt returns the columns in their stored form, or the empty name that stands for the whole object.
func placesAt(columns []string) []string {
	if len(columns) == 0 {
		return []string{""}
	}
	return access.FoldedSet(columns)
}

// isSQL tells the rows of Hive and Trino from the copies that Hive's policy synchronizers keep for information_schema.
func isSQL(row meta.Grant) bool {
	return row.Authorizer == "" || row.Authorizer == sqlAuthorizer
}

// Held returns what the rows of one object give, whatever their spelling and whoever granted them.
func Held(rows []meta.Grant) Rights {
	var statements []Statement
	for _, row := range rows {
		if isSQL(row) {
			statements = append(statements, Statement{row.Principal, []string{row.Column}, []string{row.Privilege}, row.GrantOption})
		}
	}
	return RightsOf(statements...)
}

// Sorted returns the rights by principal, column and privilege.
func (r Rights) Sorted() []Right {
	return slices.SortedFunc(maps.Keys(r), func(a, b Right) int {
		return cmp.Or(cmp.Compare(a.Principal.Type, b.Principal.Type), cmp.Compare(a.Principal.Name, b.Principal.Name),
			cmp.Compare(a.Column, b.Column), cmp.Compare(a.Privilege, b.Privilege))
	})
}

// Beyond returns the rights that other lacks, or has only without the grant option.
func (r Rights) Beyond(other Rights) Rights {
	beyond := maps.Clone(r)
	maps.DeleteFunc(beyond, func(right Right, option bool) bool {
		otherOption, held := other[right]
		return held && (otherOption || !option)
	})
	return beyond
}

// Statements returns few statements that give exactly these rights.
func (r Rights) Statements() []Statement {
	type place struct {
		principal meta.Principal
		column    string
		option    bool
	}
	var places []place
	privileges := map[place][]string{}
	for _, right := range r.Sorted() {
		at := place{right.Principal, right.Column, r[right]}
		if privileges[at] == nil {
			places = append(places, at)
		}
		privileges[at] = append(privileges[at], right.Privilege)
	}
	var statements []Statement
	sharing := map[place]int{}
	for _, at := range places {
		// Columns with the same privileges share a statement.
		alike := place{at.principal, strings.Join(privileges[at], ","), at.option}
		if i, seen := sharing[alike]; seen && at.column != "" {
			statements[i].Columns = append(statements[i].Columns, at.column)
			continue
		}
		statement := Statement{Principal: at.principal, Privileges: privileges[at], GrantOption: at.option}
		if at.column != "" {
			statement.Columns, sharing[alike] = []string{at.column}, len(statements)
		}
		statements = append(statements, statement)
	}
	return statements
}

// Within returns the largest part of the statement that is held, and false if none is. Where some columns have all of
// its privileges it keeps those columns, and otherwise the privileges that all columns have.
func (s Statement) Within(held Rights) (Statement, bool) {
	lacks := func(columns, privileges []string) bool {
		return len(RightsOf(Statement{Principal: s.Principal, Columns: columns, Privileges: privileges}).Beyond(held)) > 0
	}
	part := s
	part.Privileges = Privileges(s.Privileges...)
	if complete := slices.DeleteFunc(access.FoldedSet(s.Columns), func(column string) bool { return lacks([]string{column}, s.Privileges) }); len(complete) > 0 {
		part.Columns = complete
	} else {
		part.Privileges = slices.DeleteFunc(part.Privileges, func(privilege string) bool { return lacks(s.Columns, []string{privilege}) })
	}
	part.GrantOption = s.GrantOption && len(RightsOf(part).Beyond(held)) == 0
	return part, len(part.Privileges) > 0
}

func (s Statement) String() string {
	text := s.Principal.String() + ": " + strings.Join(s.Privileges, ", ")
	if len(s.Columns) > 0 {
		text += " on " + strings.Join(s.Columns, ", ")
	}
	if s.GrantOption {
		text += " with grant option"
	}
	return text
}

// Lines returns the rights as one line for each statement.
func (r Rights) Lines() []string {
	var lines []string
	for _, statement := range r.Statements() {
		lines = append(lines, statement.String())
	}
	return lines
}
