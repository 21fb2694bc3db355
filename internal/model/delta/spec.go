package delta

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
)

// Spec is what is declared about a table. A nil slice is not declared; an empty one declares that there is none.
type Spec struct {
	Database    string
	Name        string
	Comment     *string
	Owner       *string
	Location    *string
	Columns     []ColumnSpec
	PartitionBy []string
	ClusterBy   []string
	Properties  map[string]string
	Tags        tags.Set
	Renames     Renames
}

// FullName is the table's name with its database.
func (s Spec) FullName() meta.Name { return meta.NewName(s.Database, s.Name) }

// New returns the table to create for the user. Its location is empty unless one is declared.
func (s Spec) New(user string) *Table {
	return s.Fields().WriteTo(&Table{Owner: user, Properties: map[string]string{}})
}

// Fields lists the declarations.
func (s Spec) Fields() meta.Fields[Table] {
	name := s.FullName()
	return slices.Concat(
		meta.TextField("database", &name.Database, func(t *Table) *string { return &t.Database }),
		meta.TextField("name", &name.Object, func(t *Table) *string { return &t.Name }),
		meta.CommentField(s.Comment, func(t *Table) *string { return &t.Comment }),
		meta.TextField("owner", s.Owner, func(t *Table) *string { return &t.Owner }),
		meta.LocationField("location", s.Location, func(t *Table) *string { return &t.Location }),
		s.columnFields(),
		meta.ListField("partition_by", s.PartitionBy, canonicalNames, func(t *Table) *[]string { return &t.PartitionBy }),
		meta.ListField("cluster_by", s.ClusterBy, canonicalPaths, func(t *Table) *[]string { return &t.ClusterBy }),
		propertyFields(s.Properties),
		meta.TagFields(s.Tags, func(t *Table) *map[string]string { return &t.Properties }),
	)
}

// columnFields lets whatever names a column follow it.
func (s Spec) columnFields() meta.Fields[Table] {
	return fieldtree.Declare(ColumnSyntax, s.Columns, s.Renames, func(t *Table) *[]Column { return &t.Columns }, func(t *Table, before []Column) {
		s.followColumns(t, fieldtree.IndexOf(before), fieldtree.IndexOf(t.Columns))
		fieldtree.FollowTags(t.Properties, before, t.Columns)
	})
}

// followColumns renames the partition and clustering columns. It also keeps the list of columns with statistics true,
// unless that is declared: with a name that the table lacks in it, Spark's writes fail.
func (s Spec) followColumns(t *Table, before, after fieldIndex) {
	follow := func(path fieldtree.Path) (now fieldtree.Path, stays bool) {
		old := before.ByPath[path.Key()]
		if old == nil || old.ID == 0 {
			return path, true
		}
		if field := after.ByID[old.ID]; field != nil {
			return field.Path, true
		}
		return path, false
	}
	for i, name := range t.PartitionBy {
		now, _ := follow(fieldtree.Path{name})
		t.PartitionBy[i] = now[0]
	}
	for i, text := range t.ClusterBy {
		now, _ := follow(fieldtree.PathOf(text))
		t.ClusterBy[i] = now.String()
	}
	listed, err := parsePathList(t.Properties[propertyStatsColumns])
	if _, isDeclared := s.Properties[propertyStatsColumns]; isDeclared || err != nil {
		return
	}
	var followed []string
	changes := false
	for _, path := range listed {
		now, stays := follow(path)
		if changes = changes || !stays || now.Key() != path.Key(); stays {
			followed = append(followed, now.String())
		}
	}
	if changes {
		t.Properties[propertyStatsColumns] = strings.Join(followed, ",")
	}
}

func canonicalNames(names []string) string {
	return strings.Join(attrs.Convert(names, func(name string) string { return fieldtree.Path{name}.Key() }), ", ")
}

func canonicalPaths(texts []string) string {
	return strings.Join(attrs.Convert(texts, func(text string) string { return fieldtree.PathOf(text).Key() }), ", ")
}

// Tracked has the table's value for everything that the spec declares. A property that holds keeps its declared value.
func (s Spec) Tracked(table *Table) Spec {
	actual := table.Spec()
	actual.Columns, actual.Renames, actual.Properties = ColumnSyntax.Tracked(s.Columns, actual.Columns), s.Renames, map[string]string{}
	actual.Tags = tags.Tracked(s.Tags, actual.Tags, len(s.columnFields().Differing(table)) > 0)
	keys := slices.Sorted(maps.Keys(s.Properties))
	for i, field := range propertyFields(s.Properties) {
		if value, has := table.Properties[keys[i]]; field.Holds(table) {
			actual.Properties[keys[i]] = s.Properties[keys[i]]
		} else if has {
			actual.Properties[keys[i]] = value
		}
	}
	if s.Comment == nil {
		actual.Comment = nil
	}
	if s.Owner == nil {
		actual.Owner = nil
	}
	if s.Location == nil {
		actual.Location = nil
	}
	if s.Columns == nil {
		actual.Columns = nil
	}
	if s.PartitionBy == nil {
		actual.PartitionBy = nil
	}
	if s.ClusterBy == nil {
		actual.ClusterBy = nil
	}
	return actual
}
