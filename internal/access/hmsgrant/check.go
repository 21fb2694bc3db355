package hmsgrant

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// The roles that every metastore has.
const (
	adminRole  = "admin"
	publicRole = "public"
)

// maxPrincipalName is the width of the name columns in the metastore's backing database.
const maxPrincipalName = 128

// legacy lists the privileges of Hive's older, default authorization mode.
var legacy = []string{"ALTER", "CREATE", "DROP", "INDEX", "LOCK", "SHOW_DATABASE"}

// IsBuiltIn reports whether the metastore makes the role itself.
func IsBuiltIn(role string) bool { return role == adminRole || role == publicRole }

// CheckName refuses the name of a user, group or role that the metastore cannot store.
func CheckName(name string) error {
	switch {
	case strings.TrimSpace(name) == "" || strings.ContainsFunc(strings.TrimSpace(name), unicode.IsControl):
		return fmt.Errorf("the name %q is empty or holds a control character", name)
	case len([]rune(name)) > maxPrincipalName:
		return fmt.Errorf("the name is longer than the %d characters that the metastore holds", maxPrincipalName)
	}
	return nil
}

// CheckStored refuses a stored principal that no text in a configuration stands for.
func CheckStored(p meta.Principal) error {
	if NewPrincipal(p.Type, PrincipalText(p)) != p {
		return fmt.Errorf("the name %q has space or backticks around it", p.Name)
	}
	return errors.Join(CheckType(p.Type), CheckName(PrincipalText(p)))
}

// CheckType refuses an unknown type of principal.
func CheckType(kind string) error {
	if !slices.Contains(meta.PrincipalTypes, access.Fold(kind)) {
		return fmt.Errorf("%q is not a type of principal; use user, role or group", kind)
	}
	return nil
}

// CheckNewRole refuses the text of a name that cannot be created.
func CheckNewRole(text string) error {
	switch name := RoleName(text); {
	case IsBuiltIn(name):
		return fmt.Errorf("the role %s is built in, and can be neither created nor dropped; just name it where you need it", name)
	case slices.Contains([]string{"all", "default", "none"}, strings.ToLower(name)):
		return fmt.Errorf("the name %s is reserved in Hive and Trino, so nobody could switch to that role", name)
	}
	return CheckName(text)
}

// CheckMember finds a membership that cannot be granted, or that no engine would read.
func CheckMember(m meta.RoleMember) finding.List {
	var problems finding.List
	switch {
	case m.Role == publicRole:
		problems.Refuse(finding.Path{"role"}, "Everyone is a member of the role public already.")
	case m.Principal == meta.Principal{Type: roleType, Name: m.Role}:
		problems.Refuse(finding.Path{"principal"}, "A role cannot be a member of itself.")
	}
	warnOfGroup(&problems, nil, m.Principal)
	return problems
}

func warnOfGroup(problems *finding.List, at finding.Path, p meta.Principal) {
	if p.Type == "group" {
		problems.Warn(at.To("principal_type"), "Hive's SQL-standard authorization ignores groups, and Trino fails when it lists a row that names one. "+
			"Only Hive's legacy mode reads them. Use a role, or Ranger.")
	}
}

// Check finds what cannot be granted on a table, or else on a database, and what no engine would enforce.
func (s Statement) Check(at finding.Path, onTable bool) finding.List {
	var problems finding.List
	warnOfGroup(&problems, at, s.Principal)
	for _, privilege := range Privileges(s.Privileges...) {
		switch {
		case slices.Contains(standard, privilege):
		case privilege == "OWNERSHIP":
			problems.Warn(at.To("privileges"), "Only Trino knows OWNERSHIP. Hive fails every check of a principal that has it. Set the table's owner instead.")
		case slices.Contains(legacy, privilege):
			problems.Warn(at.To("privileges"), "%s belongs to Hive's legacy mode. Under SQL-standard authorization, Hive and Trino fail on such a row; "+
				"there, only an object's owner may create, alter and drop.", privilege)
		default:
			problems.Refuse(at.To("privileges"), "%q is not a privilege. Use SELECT, INSERT, UPDATE, DELETE or ALL, one to a string.", privilege)
		}
	}
	for _, column := range s.Columns {
		if err := meta.CheckColumnName(column); err != nil {
			problems.Refuse(at.To("columns"), "%s.", err)
		}
	}
	switch {
	case len(s.Columns) > 0 && !onTable:
		problems.Refuse(at.To("columns"), "Columns need a table.")
	case len(s.Columns) > 0:
		problems.Warn(at.To("columns"), "Under SQL-standard authorization, neither Hive nor Trino reads grants on columns; only Hive's legacy mode does. "+
			"Grant on a view of those columns, or use Ranger.")
	case !onTable:
		problems.Warn(at.To("privileges"), "Under SQL-standard authorization, a grant on a database does not reach its tables. Grant on each table as well.")
	}
	return problems
}
