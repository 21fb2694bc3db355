package iceberg

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// Parameters of the metastore's entry.
const (
	keyTableType      = "table_type"
	keyStorageHandler = "storage_handler"
	keyUUID           = "uuid"
)

// longestCopy is the longest description that Iceberg copies to a parameter, which is what Derby holds.
const longestCopy = 32672

// ErrNotIceberg reports an entry of the metastore that is some other kind of table, or a view.
var ErrNotIceberg = errors.New("not an Iceberg table")

// Pointer returns the metadata file that the metastore's entry names.
func Pointer(entry *meta.Table) (string, error) {
	file := entry.Properties[meta.PropertyMetadataLocation]
	switch {
	case entry.IsView():
		return "", finding.Errorf(engine.DeclareAs(entry), "%s is a view, %w", entry.FullName(), ErrNotIceberg)
	case engine.KindOf(entry) != engine.Iceberg:
		return "", finding.Errorf(engine.DeclareAs(entry), "%s is %w", entry.FullName(), ErrNotIceberg)
	case file == "":
		return "", finding.Errorf(finding.DeclareAs.On("table"),
			"%s names no metadata file, so another catalog keeps it, and it is %w of this one", entry.FullName(), ErrNotIceberg)
	default:
		return file, nil
	}
}

// Read joins a catalog's entry with the content of the metadata file that it points at.
func Read(entry *meta.Table, file string, content []byte) (*Table, error) {
	m := &Metadata{File: file}
	if err := decodeFile(file, content, m.decode); err != nil {
		return nil, unreadable("table", file, err)
	}
	return TableOf(entry, m)
}

func unreadable(kind, file string, err error) error {
	return fmt.Errorf("%s is not Iceberg %s metadata that this provider can read: %w", file, kind, err)
}

// TableOf joins a catalog's entry with the metadata that it points at.
func TableOf(entry *meta.Table, m *Metadata) (*Table, error) {
	fields := fieldtree.IndexOf(m.columns)
	sortBy, err := m.sortOrder().terms(fields)
	if err != nil {
		return nil, fmt.Errorf("the sort order in %s: %w", m.File, err)
	}
	table := &Table{
		Database: entry.Database, Name: entry.Name, Owner: entry.Owner, CreateTime: entry.CreateTime,
		Comment: m.Properties[meta.PropertyComment], Location: m.Location, FormatVersion: m.FormatVersion, Columns: fieldtree.Clone(m.columns),
		PartitionBy: m.spec().terms(fields), SortBy: sortBy, Properties: attrs.Merged(m.Properties), Entry: entry, Metadata: m,
		IdentifierFields: pathsOf(fields, m.schema.IdentifierFieldIDs),
	}
	delete(table.Properties, meta.PropertyComment)
	delete(table.Properties, PropertyNameMapping)
	fieldtree.ReadTags(table.Properties, table.Columns, fieldtree.NumericID)
	if m.served {
		delete(table.Properties, PropertyOwner)
	}
	return table, nil
}

// Entry is the metastore's entry after the change. Like Iceberg's own Hive catalog it copies there what has changed, for
// tools that read only the metastore.
func (c Change) Entry() (*meta.Table, error) {
	table, previous, next := c.After, blankMetadata(0), c.After.Metadata
	entry := &meta.Table{
		Type: meta.ExternalTable, Storage: opaqueStorage,
		Properties: map[string]string{meta.PropertyExternal: "TRUE", keyTableType: "ICEBERG", "snapshot-count": strconv.Itoa(next.SnapshotCount)},
	}
	if c.Before != nil {
		entry, previous = c.Before.Entry.Clone(), c.Before.Metadata
	}
	entry.Database, entry.Name, entry.Owner = table.Database, table.Name, table.Owner
	if next == previous {
		return entry, nil
	}
	CopyProperties(entry, previous.Properties, next.Properties)
	if next.Location != previous.Location {
		entry.Location = next.Location
	}
	if next.CurrentSchemaID != previous.CurrentSchemaID {
		entry.Columns, entry.Extras.IcebergFields = hiveColumns(next.columns), entryFields(previous.columns, next.columns)
	}
	point(entry, previous.File, next.File, next.UUID)
	return entry, describe(entry, next)
}

func point(entry *meta.Table, previous, next, uuid string) {
	if previous != "" {
		entry.Properties["previous_metadata_location"] = previous
	}
	entry.Properties[meta.PropertyMetadataLocation], entry.Properties[keyUUID] = next, uuid
}

// IsEntryOf reports whether the entry points at some version of the table.
func (t *Table) IsEntryOf(entry *meta.Table) bool {
	return t.Metadata.UUID != "" && entry.Properties[keyUUID] == t.Metadata.UUID
}

// CopyProperties makes in the entry the changes that lead from one set of the table's properties to another.
func CopyProperties(entry *meta.Table, before, after map[string]string) {
	for _, key := range engine.ChangedKeys(before, after) {
		value, stays := after[key]
		switch {
		case key == meta.PropertyComment:
			entry.Comment = value
		case key == PropertyNameMapping:
			copyDescription(entry, key, value)
		case stays:
			entry.Properties[entryKey(key)] = value
		default:
			delete(entry.Properties, entryKey(key))
		}
	}
	if enabled := after[PropertyHiveEngine]; enabled != before[PropertyHiveEngine] {
		setHiveEngine(entry, strings.EqualFold(enabled, "true"))
	}
}

// entryKey is the name that a property has in the metastore.
func entryKey(key string) string {
	if key == propertyCollection {
		return meta.PropertyPurge
	}
	return key
}

var (
	// Hive fails on these classes rather than read the table's folder as plain files.
	opaqueStorage = meta.Storage{
		Serde:       "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
		InputFormat: "org.apache.hadoop.mapred.FileInputFormat", OutputFormat: "org.apache.hadoop.mapred.FileOutputFormat",
	}
	hiveStorage = meta.Storage{
		Serde:       "org.apache.iceberg.mr.hive.HiveIcebergSerDe",
		InputFormat: "org.apache.iceberg.mr.hive.HiveIcebergInputFormat", OutputFormat: "org.apache.iceberg.mr.hive.HiveIcebergOutputFormat",
	}
)

// StorageHandler is the class through which Hive queries an Iceberg table.
const StorageHandler = "org.apache.iceberg.mr.hive.HiveIcebergStorageHandler"

func setHiveEngine(entry *meta.Table, enabled bool) {
	if enabled {
		entry.Storage, entry.Properties[keyStorageHandler] = hiveStorage, StorageHandler
		return
	}
	entry.Storage = opaqueStorage
	delete(entry.Properties, keyStorageHandler)
}

func describe(entry *meta.Table, m *Metadata) error {
	for _, part := range []struct {
		key    string
		value  any
		fields int
	}{
		{"current-schema", m.schema, len(m.columns)},
		{"default-partition-spec", m.spec(), len(m.spec().live())},
		{"default-sort-order", m.sortOrder(), len(m.sortOrder().Fields)},
	} {
		text, err := json.Marshal(part.value)
		if err != nil {
			return err
		}
		if part.fields == 0 {
			text = nil
		}
		copyDescription(entry, part.key, string(text))
	}
	return nil
}

func copyDescription(entry *meta.Table, key, text string) {
	entry.Properties[key] = text
	if text == "" || len(text) > longestCopy {
		delete(entry.Properties, key)
	}
}

func hiveColumns(columns []Column) []meta.Column {
	return attrs.Convert(columns, func(c Column) meta.Column {
		return meta.Column{Name: strings.ToLower(c.Name), Type: typeWith(hiveStandIns, c), Comment: c.CommentText()}
	})
}

// hiveStandIns has a type that every metastore accepts for each that some lack, by its first word.
var hiveStandIns = map[string]string{
	zonedTimestamp: "timestamp", "timestamp_ns": "timestamp", "timestamptz_ns": "timestamp",
	"time": "string", "uuid": "string", "unknown": "string",
	"fixed": "binary", "variant": "binary", "geometry": "binary", "geography": "binary",
}
