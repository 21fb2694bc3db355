package hmsgrant

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"terraform-provider-metastore/internal/meta"
	"terraform-provider-metastore/internal/policy"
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

// CheckPrincipal refuses a principal that the metastore cannot store.
func CheckPrincipal(p meta.Principal) error {
	switch {
	case !slices.Contains(meta.PrincipalTypes, p.Type):
		return fmt.Errorf("%q is not a type of principal; use user, role or group", p.Type)
	case p.Name == "" || strings.ContainsFunc(p.Name, unicode.IsControl):
		return fmt.Errorf("the name %q is empty or holds a control character", p.Name)
	case len([]rune(p.Name)) > maxPrincipalName:
		return fmt.Errorf("the name is longer than the %d characters that the metastore holds", maxPrincipalName)
	}
	return nil
}

// CheckNewRole refuses a name that cannot be created.
func CheckNewRole(name string) error {
	switch {
	case IsBuiltIn(name):
		return fmt.Errorf("the role %s is built in, and can be neither created nor dropped; just name it where you need it", name)
	case slices.Contains([]string{"all", "default", "none"}, strings.ToLower(name)):
		return fmt.Errorf("Hive and Trino reserve the name %s, so nobody could switch to that role", name)
	}
	return CheckPrincipal(meta.Principal{Type: roleType, Name: name})
}

// CheckMember refuses a membership that cannot be granted.
func CheckMember(m meta.RoleMember) error {
	switch {
	case m.Role == publicRole:
		return errors.New("everyone is a member of the role public already")
	case m.Principal == meta.Principal{Type: roleType, Name: m.Role}:
		return errors.New("a role cannot be a member of itself")
	}
	return errors.Join(CheckPrincipal(meta.Principal{Type: roleType, Name: m.Role}), CheckPrincipal(m.Principal))
}

// WarnOfGroup warns of a principal that the engines ignore.
func WarnOfGroup(problems *policy.Problems, p meta.Principal) {
	if p.Type == "group" {
		problems.Warn("principal_type", -1, "Hive's SQL-standard authorization ignores groups, and Trino fails when it lists a row that names one. "+
			"Only Hive's legacy mode reads them. Use a role, or Ranger.")
	}
}

// Check finds what cannot be granted on a table, or else on a database, and what no engine would enforce.
func (s Statement) Check(onTable bool) policy.Problems {
	var problems policy.Problems
	if err := CheckPrincipal(s.Principal); err != nil {
		problems.Refuse("principal", -1, "%s.", err)
	}
	WarnOfGroup(&problems, s.Principal)
	for _, privilege := range Privileges(s.Privileges...) {
		switch {
		case slices.Contains(standard, privilege):
		case privilege == "OWNERSHIP":
			problems.Warn("privileges", -1, "Only Trino knows OWNERSHIP. Hive fails every check of a principal that has it. Set the table's owner instead.")
		case slices.Contains(legacy, privilege):
			problems.Warn("privileges", -1, "%s belongs to Hive's legacy mode. Under SQL-standard authorization, Hive and Trino fail on such a row; "+
				"there, only an object's owner may create, alter and drop.", privilege)
		default:
			problems.Refuse("privileges", -1, "%q is not a privilege. Use SELECT, INSERT, UPDATE, DELETE or ALL, one to a string.", privilege)
		}
	}
	for _, column := range s.Columns {
		if err := meta.CheckColumnName(column); err != nil {
			problems.Refuse("columns", -1, "%s.", err)
		}
	}
	switch {
	case len(s.Columns) > 0 && !onTable:
		problems.Refuse("columns", -1, "Columns need a table.")
	case len(s.Columns) > 0:
		problems.Warn("columns", -1, "Under SQL-standard authorization, neither Hive nor Trino reads grants on columns; only Hive's legacy mode does. "+
			"Grant on a view of those columns, or use Ranger.")
	case !onTable:
		problems.Warn("privileges", -1, "Under SQL-standard authorization, a grant on a database does not reach its tables. Grant on each table as well.")
	}
	return problems
}
