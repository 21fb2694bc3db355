// Package delta reads, declares and evolves Delta Lake tables, as PROTOCOL.md in delta-io/delta defines them. It makes no
// call: catalog/deltalog reads and writes the log. Whatever a commit does not change goes back as it came, unknown keys too.
package delta

import (
	"fmt"
	"maps"
	"slices"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
)

// Table is a Delta table as its log describes it. Only its name, owner, creation time and folder are the metastore's.
type Table struct {
	Database string
	Name     string
	Owner    string
	// CreateTime is in Unix seconds.
	CreateTime int64
	Location   string

	Comment string
	// Columns has the partition columns too, each in its own place.
	Columns []Column
	// PartitionBy has names of columns, and ClusterBy paths such as "address.zip".
	PartitionBy []string
	ClusterBy   []string
	// Properties are those that Spark shows: the log's, with the CHECK constraints among them, and the protocol as
	// delta.minReaderVersion, delta.minWriterVersion and delta.feature.<name>.
	Properties map[string]string

	// Entry and Snapshot are what the table was read from. They are never changed.
	Entry    *meta.Table
	Snapshot *Snapshot
}

// TableOf joins a catalog's entry with the log that is in the folder at location.
func TableOf(entry *meta.Table, location string, snapshot *Snapshot) (*Table, error) {
	t, err := snapshot.table()
	if err != nil {
		return nil, fmt.Errorf("version %d of the Delta log in %s cannot be read: %w", snapshot.Version, location, err)
	}
	t.Database, t.Name, t.Owner, t.CreateTime = entry.Database, entry.Name, entry.Owner, entry.CreateTime
	t.Location, t.Entry = location, entry
	return t, nil
}

// FullName is the table's name with its database.
func (t *Table) FullName() meta.Name { return meta.NewName(t.Database, t.Name) }

// Clone returns a copy that shares nothing mutable.
func (t *Table) Clone() *Table {
	clone := *t
	clone.Columns, clone.Properties = fieldtree.Clone(t.Columns), maps.Clone(t.Properties)
	clone.PartitionBy, clone.ClusterBy = slices.Clone(t.PartitionBy), slices.Clone(t.ClusterBy)
	return &clone
}

// Spec declares everything about the table that can be declared.
func (t *Table) Spec() Spec {
	return Spec{
		Database: t.Database, Name: t.Name, Comment: new(t.Comment), Location: new(t.Location), Owner: attrs.NonEmpty(t.Owner),
		Columns: ColumnSyntax.Specs(t.Columns), PartitionBy: attrs.Listed(t.PartitionBy), ClusterBy: attrs.Listed(t.ClusterBy),
		Properties: tags.Without(t.Properties), Tags: tags.Of(t.Properties),
	}
}

// Adopt is Spec without the properties that cannot be declared, those that follow from the others, and those that the
// patterns ignore.
func (t *Table) Adopt(ignore meta.IgnorePatterns) Spec {
	spec := t.Spec()
	spec.Properties = ignore.Adoptable(t.Properties)
	maps.DeleteFunc(spec.Properties, func(key, value string) bool { return isDerivedProperty(key) || checkProperty(key, value) != nil })
	return spec
}

// QueryColumns are the table's columns as a query sees them, with Spark's types. A type that Spark lacks is empty.
func (t *Table) QueryColumns() []meta.Column {
	return attrs.Convert(t.Columns, func(c Column) meta.Column {
		column := meta.Column{Name: c.Name, Comment: c.CommentText()}
		if sparkType := sparkTypeOf(c); !sparkType.Has(isVerbatim) {
			column.Type = sparkType.Text()
		}
		return column
	})
}

// Losses lists what a table that was created from the table's declaration would lack. A change in place keeps all of it.
func (t *Table) Losses() (losses []engine.Loss) {
	const reason = "Only an engine can create that in a Delta table"
	for _, field := range fieldtree.Flatten(t.Columns) {
		for _, kept := range [][2]string{{keyGenerated, "GENERATED ALWAYS AS"}, {keyIdentity, "IDENTITY"}, {keyInvariant, "invariant"}} {
			if field.Details.metadata.has(kept[0]) {
				losses = append(losses, engine.Loss{What: kept[1], Column: field.Path.String(), Reason: reason})
			}
		}
	}
	return losses
}

// Protocol has the versions that readers and writers need, and the table's features in order, with those that the versions imply.
func (t *Table) Protocol() (reader, writer int, features []string) {
	p := protocolOf(t.Properties)
	return p.Reader, p.Writer, slices.Sorted(slices.Values(p.supported()))
}
