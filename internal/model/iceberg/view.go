package iceberg

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
)

// Properties of a view with a meaning of their own.
const (
	propertyViewHistory = "version.history.num-entries"
	propertyDropDialect = "replace.drop-dialect.allowed"
	// propertyQueryColumns has the names that Spark's query gave the columns.
	propertyQueryColumns = "spark.query-column-names"
)

// sparkViewProperties are what Spark notes about itself on a view.
var sparkViewProperties = []string{propertyQueryColumns, "create_engine_version", "engine_version", "provider"}

// IsSparkViewProperty reports one of those.
func IsSparkViewProperty(key string) bool { return slices.Contains(sparkViewProperties, key) }

// View is an Iceberg view as its metadata describes it: one list of columns, and the query in each engine's dialect.
type View struct {
	Database string
	Name     string
	// CreateTime is as in Table.
	CreateTime int64

	Comment  string
	Location string
	Columns  []Column
	// SQL is keyed by dialect, in lower case.
	SQL map[string]string
	// DefaultCatalog and DefaultDatabase complete the names in the query. Without the first, it is the view's own catalog.
	DefaultCatalog, DefaultDatabase string
	// Properties lacks the comment.
	Properties map[string]string

	// Entry and Metadata are what the view was read from. They are never changed.
	Entry    *meta.Table
	Metadata *ViewMetadata
}

// FullName is the view's name with its database.
func (v *View) FullName() meta.Name { return meta.NewName(v.Database, v.Name) }

// Clone returns a copy that shares nothing mutable.
func (v *View) Clone() *View {
	clone := *v
	clone.Columns, clone.SQL, clone.Properties = fieldtree.Clone(v.Columns), maps.Clone(v.SQL), maps.Clone(v.Properties)
	return &clone
}

// Spec declares everything about the view that can be declared.
func (v *View) Spec() ViewSpec {
	clone := v.Clone()
	for i := range clone.Columns {
		// A view's column cannot be declared with a default.
		clone.Columns[i].Details.write = nil
	}
	return ViewSpec{
		Database: v.Database, Name: v.Name, Comment: &clone.Comment, Location: &clone.Location, Columns: ColumnSyntax.Specs(clone.Columns),
		SQL: clone.SQL, DefaultCatalog: &clone.DefaultCatalog, DefaultDatabase: &clone.DefaultDatabase,
		Properties: tags.Without(v.Properties), Tags: tags.Of(v.Properties),
	}
}

// Adopt is Spec without the properties that cannot be declared, those that engines add and those that the patterns ignore.
func (v *View) Adopt(ignore meta.IgnorePatterns) ViewSpec {
	spec := v.Spec()
	spec.Properties = ignore.Adoptable(v.Properties)
	maps.DeleteFunc(spec.Properties, func(key, _ string) bool {
		return checkPropertyKey(key) != nil || IsSparkViewProperty(key)
	})
	return spec
}

// ViewSpec is what is declared about a view. A dialect that SQL lacks is left alone.
type ViewSpec struct {
	Database, Name                  string
	Comment, Location               *string
	Columns                         []ColumnSpec
	SQL                             map[string]string
	DefaultCatalog, DefaultDatabase *string
	Properties                      map[string]string
	Tags                            tags.Set
}

// FullName is the view's name with its database.
func (s ViewSpec) FullName() meta.Name { return meta.NewName(s.Database, s.Name) }

// New returns the view to create. Its location is empty unless one is declared.
func (s ViewSpec) New() *View {
	return s.Fields().WriteTo(&View{DefaultDatabase: s.FullName().Database})
}

// Fields lists the declarations.
func (s ViewSpec) Fields() meta.Fields[View] {
	name := s.FullName()
	catalog := meta.TextField("default_catalog", s.DefaultCatalog, func(v *View) *string { return &v.DefaultCatalog })
	for i := range catalog {
		catalog[i].Clear = func(v *View) { v.DefaultCatalog = "" }
	}
	home := meta.TextField("default_database", s.home(), func(v *View) *string { return &v.DefaultDatabase })
	if s.DefaultDatabase == nil && home != nil {
		// A REST catalog may have the view's own database in another letter case. Some writers store none, which
		// points at no other database.
		home[0].Match = func(v *View) bool {
			return v.DefaultDatabase == "" || strings.EqualFold(v.DefaultDatabase, name.Database)
		}
	}
	return slices.Concat(
		meta.TextField("database", &name.Database, func(v *View) *string { return &v.Database }),
		meta.TextField("name", &name.Object, func(v *View) *string { return &v.Name }),
		meta.CommentField(s.Comment, func(v *View) *string { return &v.Comment }),
		meta.LocationField("location", s.Location, func(v *View) *string { return &v.Location }),
		fieldtree.Declare(ColumnSyntax, s.Columns, nil, func(v *View) *[]Column { return &v.Columns }, func(*View, []Column) {}),
		queryFields(s.SQL),
		catalog,
		home,
		meta.EntryFields("properties", s.Properties, func(v *View) *map[string]string { return &v.Properties }),
		meta.ViewTagFields(s.Tags, func(v *View) *map[string]string { return &v.Properties }),
	)
}

func queryFields(queries map[string]string) meta.Fields[View] {
	var fields meta.Fields[View]
	for _, key := range slices.Sorted(maps.Keys(queries)) {
		dialect, query := strings.ToLower(key), meta.TrimSQL(queries[key])
		fields = append(fields, meta.Field[View]{
			ID:    meta.EntryID("sql", dialect),
			Value: query,
			Read:  func(v *View) string { return meta.TrimSQL(v.SQL[dialect]) },
			Match: func(v *View) bool { return meta.CanonicalSQL(v.SQL[dialect]) == meta.CanonicalSQL(query) },
			Write: func(v *View) { attrs.SetEntry(&v.SQL, dialect, query) },
			Clear: func(v *View) { delete(v.SQL, dialect) },
		})
	}
	return fields
}

// Problems checks the declarations against each other. It leaves out the names of the view and its database.
func (s ViewSpec) Problems() finding.List {
	var found finding.List
	if s.Location != nil {
		found.Add(checkLocation(*s.Location), "location")
	}
	checkProperties(&found, s.Properties)
	inColumns := ColumnSyntax.Problems(s.Columns)
	if found = append(found, inColumns...); inColumns == nil {
		found = append(found, tagProblems(s.Tags, s.Columns)...)
	}
	if s.SQL != nil && len(s.SQL) == 0 {
		found.Add(errors.New("a view needs its query in at least one dialect"), "sql")
	}
	seen := map[string]bool{}
	for _, dialect := range slices.Sorted(maps.Keys(s.SQL)) {
		switch {
		case dialect == "" || dialect != strings.TrimSpace(dialect):
			found.Add(fmt.Errorf(`%q is not a dialect: name an engine, such as "spark" or "trino"`, dialect), "sql", dialect)
		case seen[strings.ToLower(dialect)]:
			found.Add(fmt.Errorf("the dialect %q is there twice: letter case does not count", dialect), "sql", dialect)
		case meta.TrimSQL(s.SQL[dialect]) == "":
			found.Add(fmt.Errorf("the query for %s is empty", dialect), "sql", dialect)
		}
		seen[strings.ToLower(dialect)] = true
	}
	return found
}
