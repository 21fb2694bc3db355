package meta

// Principal is whom a privilege or a role is granted to. The metastore keeps the case of its name.
type Principal struct {
	// Type is one of PrincipalTypes.
	Type string
	Name string
}

func (p Principal) String() string { return p.Type + " " + p.Name }

// Grant is one stored row of a privilege on a database, a table, or a column of a table.
type Grant struct {
	Principal Principal
	Object    Name
	Column    string
	// Privilege is free text to the metastore. Hive writes it in upper case and Trino in lower case.
	Privilege   string
	GrantOption bool
	Grantor     Principal
	// Authorizer names the system that wrote the row. It is empty before Hive 3.
	Authorizer string
}

// RoleMember is the grant of a role to a principal.
type RoleMember struct {
	Role        string
	Principal   Principal
	AdminOption bool
	Grantor     Principal
}
