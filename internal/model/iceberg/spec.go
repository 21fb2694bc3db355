package iceberg

import (
	"slices"
	"strconv"

	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
)

// DefaultFormatVersion is that of a new table.
const DefaultFormatVersion = 2

// Spec is what is declared about a table. A nil slice is not declared; an empty one declares that there is none.
type Spec struct {
	Database string
	Name     string
	Comment  *string
	Owner    *string
	Location *string
	// FormatVersion is 0 if it is not declared.
	FormatVersion int
	Columns       []ColumnSpec
	PartitionBy   []string
	SortBy        []string
	// IdentifierFields are the paths of the fields that identify a row.
	IdentifierFields []string
	Properties       map[string]string
	Tags             tags.Set
	Renames          Renames
	// RegisterFrom is a metadata file. If it is set, a create points at that table, with its history, and does not make an empty one.
	RegisterFrom string
}

// FullName is the table's name with its database.
func (s Spec) FullName() meta.Name { return meta.NewName(s.Database, s.Name) }

// New returns the table to create for the user. Its location is empty unless one is declared.
func (s Spec) New(user string) *Table {
	// Iceberg's Java library gives every new table this codec. Without the property, writers take gzip.
	properties := map[string]string{PropertyParquetCodec: "zstd"}
	return s.Fields().WriteTo(&Table{Owner: user, FormatVersion: DefaultFormatVersion, Properties: properties})
}

// Fields lists the declarations.
func (s Spec) Fields() meta.Fields[Table] {
	name := s.FullName()
	return slices.Concat(
		meta.TextField("database", &name.Database, func(t *Table) *string { return &t.Database }),
		meta.TextField("name", &name.Object, func(t *Table) *string { return &t.Name }),
		meta.CommentField(s.Comment, func(t *Table) *string { return &t.Comment }),
		s.ownerField(),
		meta.LocationField("location", s.Location, func(t *Table) *string { return &t.Location }),
		formatVersionField(s.FormatVersion),
		s.columnFields(),
		meta.ListField("identifier_fields", s.IdentifierFields, canonicalPaths, func(t *Table) *[]string { return &t.IdentifierFields }),
		meta.ListField("partition_by", s.PartitionBy, partitionSyntax.canonical, func(t *Table) *[]string { return &t.PartitionBy }),
		meta.ListField("sort_by", s.SortBy, sortSyntax.canonical, func(t *Table) *[]string { return &t.SortBy }),
		meta.EntryFields("properties", s.Properties, func(t *Table) *map[string]string { return &t.Properties }),
		meta.TagFields(s.Tags, func(t *Table) *map[string]string { return &t.Properties }),
	)
}

// ownerField also changes the property in which Spark keeps the owner, unless that is declared itself.
func (s Spec) ownerField() meta.Fields[Table] {
	fields := meta.TextField("owner", s.Owner, func(t *Table) *string { return &t.Owner })
	if _, isDeclared := s.Properties[PropertyOwner]; s.Owner != nil && !isDeclared {
		fields[0].Write = func(t *Table) {
			t.Owner = *s.Owner
			if _, has := t.Properties[PropertyOwner]; has {
				t.Properties[PropertyOwner] = *s.Owner
			}
		}
	}
	return fields
}

// columnFields lets the tags and the properties that name a column follow it.
func (s Spec) columnFields() meta.Fields[Table] {
	return fieldtree.Declare(ColumnSyntax, s.Columns, s.Renames, func(t *Table) *[]Column { return &t.Columns }, func(t *Table, before []Column) {
		followColumns(t.Properties, s.Properties, before, t.Columns)
		fieldtree.FollowTags(t.Properties, before, t.Columns)
	})
}

func formatVersionField(version int) meta.Fields[Table] {
	if version == 0 {
		return nil
	}
	return meta.Fields[Table]{{
		ID:    "format_version",
		Value: strconv.Itoa(version),
		Read:  func(t *Table) string { return strconv.Itoa(t.FormatVersion) },
		Write: func(t *Table) { t.FormatVersion = version },
	}}
}
