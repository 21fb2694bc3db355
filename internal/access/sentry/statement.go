package sentry

import (
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/finding"
)

// Statement is what one GRANT gives: actions on an object, or on each of some columns of a table.
type Statement struct {
	// Object has no column.
	Object
	Columns     []string
	Actions     []string
	GrantOption bool
}

// PrivilegesOf returns what the statements give, in normal form.
func PrivilegesOf(statements ...Statement) []Privilege {
	var privileges []Privilege
	for _, s := range statements {
		columns := s.Columns
		if len(columns) == 0 {
			columns = []string{""}
		}
		for _, s.Column = range columns {
			for _, action := range s.Actions {
				privileges = append(privileges, Privilege{s.Object, action, s.GrantOption}.Normal())
			}
		}
	}
	return privileges
}

// Statements gathers the actions on each object, and the columns of a table that have the same action.
func Statements(privileges []Privilege) []Statement {
	var statements []Statement
	position := map[Privilege]int{}
	for _, p := range Canonical(privileges) {
		key := p
		if key.Column = ""; p.Column == "" {
			key.Action = ""
		}
		if _, seen := position[key]; !seen {
			position[key] = len(statements)
			statements = append(statements, Statement{Object: key.Object, GrantOption: p.GrantOption})
		}
		s := &statements[position[key]]
		if !slices.Contains(s.Actions, p.Action) {
			s.Actions = append(s.Actions, p.Action)
		}
		if p.Column != "" {
			s.Columns = append(s.Columns, p.Column)
		}
	}
	return statements
}

// Check reports the first problem among the statement's privileges.
func (s Statement) Check(problems *finding.List, at finding.Path) {
	if slices.ContainsFunc(s.Columns, func(column string) bool { return strings.TrimSpace(column) == "" }) {
		problems.Refuse(at, "A column has no name.")
		return
	}
	before := len(*problems)
	for _, p := range PrivilegesOf(s) {
		if p.Check(problems, at); len(*problems) > before {
			return
		}
	}
}
