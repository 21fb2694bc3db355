package hmsgrant

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/meta"
)

// PrincipalID returns "type/name".
func PrincipalID(p meta.Principal) string { return p.Type + "/" + PrincipalText(p) }

// ParsePrincipalID reads "type/name", where the name may hold more slashes, as a Kerberos principal does.
func ParsePrincipalID(id string) (meta.Principal, error) {
	kind, name, _ := strings.Cut(id, "/")
	return NewPrincipal(kind, name), errors.Join(CheckType(kind), CheckName(name))
}

// MemberID returns "role/type/name".
func MemberID(m meta.RoleMember) string { return RoleText(m.Role) + "/" + PrincipalID(m.Principal) }

// ParseMemberID reads "role/type/name". Both names may hold slashes: the role's ends at the first type.
func ParseMemberID(id string) (meta.RoleMember, error) {
	parts := strings.Split(id, "/")
	at := 1 + slices.IndexFunc(parts[1:], func(part string) bool { return CheckType(part) == nil })
	principal, err := ParsePrincipalID(strings.Join(parts[at:], "/"))
	if at == 0 || err != nil {
		return meta.RoleMember{}, fmt.Errorf("%q is not of the form role/principal_type/principal, such as analyst/user/ann", id)
	}
	return meta.RoleMember{Role: RoleName(strings.Join(parts[:at], "/")), Principal: principal}, nil
}
