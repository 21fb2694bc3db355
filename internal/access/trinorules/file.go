package trinorules

// file has both sections, since Trino lets everyone do everything that an absent section is about.
type file struct {
	Schemas []schemaRule `json:"schemas"`
	Tables  []tableRule  `json:"tables"`
}

// match has regular expressions. An empty one matches anything.
type match struct {
	User    string `json:"user,omitempty"`
	Group   string `json:"group,omitempty"`
	Catalog string `json:"catalog,omitempty"`
	Schema  string `json:"schema,omitempty"`
}

type schemaRule struct {
	match
	Owner bool `json:"owner"`
}

type tableRule struct {
	match
	Table      string       `json:"table,omitempty"`
	Privileges []string     `json:"privileges"`
	Filter     string       `json:"filter,omitempty"`
	Columns    []columnRule `json:"columns,omitempty"`
}

type columnRule struct {
	Name  string `json:"name"`
	Allow *bool  `json:"allow,omitempty"`
	Mask  string `json:"mask,omitempty"`
	// mustExist makes queries of the table fail once it lacks the column.
	mustExist bool
}
