package meta

import (
	"slices"
	"strconv"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
)

// TableSpec is what is declared about a table. A nil slice is not declared; an empty one declares that there is none.
type TableSpec struct {
	Database string
	Name     string
	Comment  *string
	Owner    *string
	External *bool
	Location *string
	// Format is one of Formats. Serde, InputFormat and OutputFormat stand in for it, or must agree with it.
	Format          *string
	Serde           *string
	InputFormat     *string
	OutputFormat    *string
	Columns         []ColumnSpec
	PartitionKeys   []ColumnSpec
	Bucketing       *Bucketing
	Properties      map[string]string
	SerdeProperties map[string]string
	Constraints     []ConstraintSpec
}

// Spec declares everything about the table that can be declared.
func (t *Table) Spec() TableSpec {
	clone := t.Clone()
	return TableSpec{
		Database:        t.Database,
		Name:            t.Name,
		Comment:         &clone.Comment,
		Owner:           attrs.NonEmpty(t.Owner),
		External:        new(t.IsExternal()),
		Location:        attrs.NonEmpty(t.Location),
		Format:          attrs.NonEmpty(t.Storage.Format()),
		Serde:           attrs.NonEmpty(t.Storage.Serde),
		InputFormat:     attrs.NonEmpty(t.Storage.InputFormat),
		OutputFormat:    attrs.NonEmpty(t.Storage.OutputFormat),
		Columns:         ColumnSpecs(t.Columns),
		PartitionKeys:   ColumnSpecs(t.PartitionKeys),
		Bucketing:       &clone.Bucketing,
		Properties:      declarable(t.Properties),
		SerdeProperties: declarable(t.SerdeProperties),
		Constraints:     constraintSpecs(clone.Constraints),
	}
}

// Adopt is Spec without the properties that servers and engines add and those that the patterns ignore.
func (t *Table) Adopt(ignore IgnorePatterns) TableSpec {
	spec := t.Spec()
	spec.Properties, spec.SerdeProperties = ignore.Adoptable(t.Properties), ignore.Adoptable(t.SerdeProperties)
	if t.IsTranslated() {
		delete(spec.Properties, PropertyPurge)
	}
	if kind := t.Properties[PropertyTransactionKind]; DefinesTable(PropertyTransactionKind, kind) {
		spec.Properties[PropertyTransactionKind] = kind
	}
	return spec
}

// FullName is the table's name with its database.
func (s TableSpec) FullName() Name { return NewName(s.Database, s.Name) }

// New returns the table to create for the user. What is not declared gets its default: external, and Parquet unless
// a class is named, in which case the other classes are those of a text table, as in Hive.
func (s TableSpec) New(user string) *Table {
	table := &Table{Owner: user}
	table.setExternal(true)
	table.Storage, _ = StorageOf("parquet")
	if s.Serde != nil || s.InputFormat != nil || s.OutputFormat != nil {
		table.Storage, _ = StorageOf("text")
	}
	return s.Fields().WriteTo(table)
}

// Fields lists the declarations. The name and database are among them, since a table can be renamed.
func (s TableSpec) Fields() Fields[Table] {
	return slices.Concat(
		TextField("database", lowered(&s.Database), func(t *Table) *string { return &t.Database }),
		TextField("name", lowered(&s.Name), func(t *Table) *string { return &t.Name }),
		CommentField(s.Comment, func(t *Table) *string { return &t.Comment }),
		TextField("owner", s.Owner, func(t *Table) *string { return &t.Owner }),
		externalField(s.External),
		LocationField("location", s.Location, func(t *Table) *string { return &t.Location }),
		formatField(s.Format),
		TextField("serde", s.Serde, func(t *Table) *string { return &t.Storage.Serde }),
		TextField("input_format", s.InputFormat, func(t *Table) *string { return &t.Storage.InputFormat }),
		TextField("output_format", s.OutputFormat, func(t *Table) *string { return &t.Storage.OutputFormat }),
		ColumnFields("columns", s.Columns, func(t *Table) *[]Column { return &t.Columns }),
		partitionKeyFields(s.PartitionKeys),
		bucketFields(s.Bucketing),
		EntryFields("properties", s.Properties, func(t *Table) *map[string]string { return &t.Properties }),
		EntryFields("serde_properties", s.SerdeProperties, func(t *Table) *map[string]string { return &t.SerdeProperties }),
		constraintFields(s.Constraints),
	)
}

func externalField(external *bool) Fields[Table] {
	if external == nil {
		return nil
	}
	return Fields[Table]{{
		ID:    "external",
		Value: strconv.FormatBool(*external),
		Read:  func(t *Table) string { return strconv.FormatBool(t.IsExternal()) },
		Write: func(t *Table) { t.setExternal(*external) },
	}}
}

func formatField(format *string) Fields[Table] {
	if format == nil {
		return nil
	}
	return Fields[Table]{{
		ID:    "format",
		Value: strings.ToLower(*format),
		Read:  func(t *Table) string { return t.Storage.Format() },
		Write: func(t *Table) { t.Storage, _ = StorageOf(*format) },
	}}
}

func partitionKeyFields(keys []ColumnSpec) Fields[Table] {
	fields := ColumnFields("partition_keys", keys, func(t *Table) *[]Column { return &t.PartitionKeys })
	if len(fields) > 0 {
		fields[0].Clear = func(t *Table) { t.PartitionKeys = nil }
	}
	return fields
}

func bucketFields(declared *Bucketing) Fields[Table] {
	if declared == nil {
		return nil
	}
	return Fields[Table]{{
		ID:    "bucket_count",
		Value: countText(declared.Count),
		Read:  func(t *Table) string { return countText(t.Bucketing.Count) },
		Write: func(t *Table) { t.Bucketing.Count = declared.Count },
		Clear: func(t *Table) { t.Bucketing.Count = 0 },
	}, {
		ID:    "bucket_columns",
		Value: namesText(declared.Columns),
		Read:  func(t *Table) string { return namesText(t.Bucketing.Columns) },
		Write: func(t *Table) { t.Bucketing.Columns = lowerAll(declared.Columns) },
		Clear: func(t *Table) { t.Bucketing.Columns = nil },
	}, {
		ID:    "sort_columns",
		Value: sortText(declared.SortBy),
		Read:  func(t *Table) string { return sortText(t.Bucketing.SortBy) },
		Write: func(t *Table) { t.Bucketing.SortBy = slices.Clone(declared.SortBy) },
		Clear: func(t *Table) { t.Bucketing.SortBy = nil },
	}}
}

func countText(count int) string {
	if count == 0 {
		return ""
	}
	return strconv.Itoa(count)
}

func lowerAll(names []string) []string {
	lower := make([]string, len(names))
	for i, name := range names {
		lower[i] = strings.ToLower(name)
	}
	return lower
}
