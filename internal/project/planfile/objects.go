package planfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/ddl"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile/format"
)

// Name is the name that a resource's values give a database, or an object inside one. An unknown part is empty.
func Name(values attrs.Object) meta.Name {
	if values.Has("database") {
		return meta.NewName(Text(values, "database"), Text(values, "name"))
	}
	return meta.NewName(Text(values, "name"), "")
}

var namedKinds = []string{"database", "view", "iceberg_view", "function"}

// IsNamed reports whether the resource is a database, or one object inside a database.
func (r *Resource) IsNamed() bool {
	_, isTable := format.OfNoun(r.Kind)
	return isTable || slices.Contains(namedKinds, r.Kind)
}

// ObjectName is what a report calls the resource: its object's name if it has one that can be shown, or its address.
func (r *Resource) ObjectName() string {
	values := r.Latest()
	if !r.IsNamed() || r.Sensitive("name") || r.Sensitive("database") || values["name"] == attrs.Unknown ||
		values["database"] == attrs.Unknown {
		return r.Address
	}
	return Name(values).String()
}

// EntryName is ObjectName for a table or a view of a set.
func (r *Resource) EntryName(key string) string {
	database := Text(r.Latest(), "database")
	if slices.ContainsFunc(r.sensitiveMasks, hidesKeys) {
		return r.Address
	}
	if database == "" || r.Sensitive("database") {
		return fmt.Sprintf("%s[%q]", r.Address, key)
	}
	return meta.NewName(database, key).String()
}

// Statements returns the options that read the statements of a set with these values.
func Statements(values attrs.Object) ddl.Options {
	options := ddl.Options{Variables: map[string]string{}, UnsetIsUnknown: values["variables"] == attrs.Unknown}
	variables, _ := values["variables"].(attrs.Object)
	for name, value := range variables {
		if text, isKnown := value.(string); isKnown {
			options.Variables[name] = text
		} else {
			options.UnsetIsUnknown = true
		}
	}
	return options
}

// ParseView reads the statement of a view in a set with these values.
func ParseView(values attrs.Object, text string, name meta.Name) (*ddl.ViewStatement, error) {
	return Statements(values).ParseRecordedView(text, name, strings.ToLower(cmp.Or(Text(values, "view_dialect"), meta.DialectSpark)))
}

// TableNames lists the tables and views that the resource has, before or after the apply.
func (r *Resource) TableNames() []meta.Name {
	var names []meta.Name
	for _, values := range []attrs.Object{r.Before, r.After} {
		if r.IsNamed() && r.Kind != "database" && r.Kind != "function" {
			names = append(names, Name(values))
		}
		for key := range attrs.Merged(Entries(values, "tables"), Entries(values, "views")) {
			names = append(names, meta.NewName(Text(values, "database"), key))
		}
	}
	return names
}

// Recover, when deferred, turns the panic over an attribute that a plan lacks, or has with another type, into an error.
// Only the provider's own plans are sure to fit its schemas.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the plan does not have the attributes of this version of the provider (%v). "+
			"Make the plan and run this command with the same version", cause)
	}
}
