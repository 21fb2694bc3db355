// Package iceberg reads, declares and evolves Apache Iceberg tables. It makes no call: the catalog client moves the
// files and the metastore's pointer.
//
// Schemas, types, transforms, partition fields and name mappings are iceberg-go's. Its table package is left out, since
// it links a query engine that more than doubles the binary and slows every start; the document around those parts is
// patched here, so that snapshots and unknown fields go back exactly as they came.
package iceberg

import (
	"maps"
	"slices"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
)

// Table is an Iceberg table as its metadata describes it. Only its name, owner and creation time are the metastore's.
type Table struct {
	Database string
	Name     string
	Owner    string
	// CreateTime is in Unix seconds, or negative where the catalog keeps none; see ServedEntry.
	CreateTime int64

	Comment       string
	Location      string
	FormatVersion int
	Columns       []Column
	// PartitionBy and SortBy hold terms such as "day(placed_at)" and "id desc".
	PartitionBy []string
	SortBy      []string
	// IdentifierFields are the paths of the fields that identify a row.
	IdentifierFields []string
	// Properties lacks the comment and the name mapping, which follows the schema.
	Properties map[string]string

	// Entry and Metadata are what the table was read from. They are never changed.
	Entry    *meta.Table
	Metadata *Metadata
}

// FullName is the table's name with its database.
func (t *Table) FullName() meta.Name { return meta.NewName(t.Database, t.Name) }

// Clone returns a copy that shares nothing mutable.
func (t *Table) Clone() *Table {
	clone := *t
	clone.Columns, clone.Properties = fieldtree.Clone(t.Columns), maps.Clone(t.Properties)
	clone.PartitionBy, clone.SortBy = slices.Clone(t.PartitionBy), slices.Clone(t.SortBy)
	clone.IdentifierFields = slices.Clone(t.IdentifierFields)
	return &clone
}

// Spec declares everything about the table that can be declared.
func (t *Table) Spec() Spec {
	clone := t.Clone()
	return Spec{
		Database: t.Database, Name: t.Name, Comment: &clone.Comment, Location: &clone.Location, FormatVersion: t.FormatVersion,
		Columns: ColumnSyntax.Specs(t.Columns), PartitionBy: append([]string{}, t.PartitionBy...), SortBy: append([]string{}, t.SortBy...),
		IdentifierFields: append([]string{}, t.IdentifierFields...), Owner: attrs.NonEmpty(t.Owner),
		Properties: tags.Without(t.Properties), Tags: tags.Of(t.Properties),
	}
}

// Adopt is Spec without the properties that cannot be declared, those that engines add and those that the patterns ignore.
func (t *Table) Adopt(ignore meta.IgnorePatterns) Spec {
	spec := t.Spec()
	spec.Properties = ignore.Adoptable(t.Properties)
	maps.DeleteFunc(spec.Properties, func(key, value string) bool {
		return !CanHold(key, value) || key == PropertyOwner && value == t.Owner
	})
	return spec
}
