package iceberg

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	ice "github.com/apache/iceberg-go"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

const (
	viewFormatVersion = 1
	// viewTableType marks the metastore's entry.
	viewTableType = "ICEBERG-VIEW"
)

// ViewMetadata is one state of a view's metadata.
type ViewMetadata struct {
	// File is where it is stored.
	File string
	viewDocument

	// members is the whole file. Those that viewDocument lacks are written back as they are.
	members members
	current viewVersion
	schema  *ice.Schema
	columns []Column
}

type viewDocument struct {
	FormatVersion    int               `json:"format-version"`
	UUID             string            `json:"view-uuid"`
	Location         string            `json:"location"`
	Properties       ice.Properties    `json:"properties"`
	Schemas          []json.RawMessage `json:"schemas"`
	CurrentVersionID int               `json:"current-version-id"`
	Versions         []viewVersion     `json:"versions"`
	Log              []viewLogEntry    `json:"version-log"`
}

type viewLogEntry struct {
	Timestamp int64 `json:"timestamp-ms"`
	VersionID int   `json:"version-id"`
}

type viewVersion struct {
	ID               int               `json:"version-id"`
	Timestamp        int64             `json:"timestamp-ms"`
	SchemaID         int               `json:"schema-id"`
	Summary          map[string]string `json:"summary"`
	Representations  []representation  `json:"representations"`
	DefaultCatalog   string            `json:"default-catalog,omitempty"`
	DefaultNamespace []string          `json:"default-namespace"`
}

// representation is a query in one dialect, or something of a type that a later specification adds.
type representation map[string]any

// query returns an empty dialect for a representation that is not SQL.
func (r representation) query() (dialect, sql string) {
	if r["type"] != "sql" {
		return "", ""
	}
	dialect, _ = r["dialect"].(string)
	sql, _ = r["sql"].(string)
	return strings.ToLower(dialect), sql
}

func (v viewVersion) queries() map[string]string {
	queries := map[string]string{}
	for _, r := range v.Representations {
		dialect, sql := r.query()
		if dialect != "" {
			queries[dialect] = sql
		}
	}
	return queries
}

// ReadView joins a catalog's entry with the content of the metadata file that it points at.
func ReadView(entry *meta.Table, file string, content []byte) (*View, error) {
	m := &ViewMetadata{File: file}
	if err := decodeFile(file, content, m.decode); err != nil {
		return nil, unreadable("view", file, err)
	}
	return ViewOf(entry, m), nil
}

func (m *ViewMetadata) decode(content []byte) (err error) {
	if err := json.Unmarshal(content, &m.members); err != nil {
		return err
	}
	if err := json.Unmarshal(content, &m.viewDocument); err != nil {
		return err
	}
	if m.FormatVersion != viewFormatVersion {
		return fmt.Errorf("its format version is %d, not %d", m.FormatVersion, viewFormatVersion)
	}
	current := slices.IndexFunc(m.Versions, func(v viewVersion) bool { return v.ID == m.CurrentVersionID })
	if current < 0 {
		return errors.New("it lacks its current version")
	}
	m.current = m.Versions[current]
	m.schema, m.columns, err = findSchema(m.Schemas, m.current.SchemaID)
	return err
}

// Encode returns the content of the file.
func (m *ViewMetadata) Encode() ([]byte, error) {
	members, err := m.members.overlaid(m.viewDocument)
	if err != nil {
		return nil, err
	}
	return members.encode(m.File)
}

// ErrNotIcebergView reports an entry of the catalog that is a table, or some other kind of view.
var ErrNotIcebergView = errors.New("not an Iceberg view")

// IsView reports whether the catalog's entry stands for an Iceberg view.
func IsView(entry *meta.Table) bool {
	return entry.IsView() && strings.EqualFold(entry.Properties[keyTableType], viewTableType)
}

// ViewPointer returns the metadata file that the catalog's entry names.
func ViewPointer(entry *meta.Table) (string, error) {
	file := entry.Properties[meta.PropertyMetadataLocation]
	if IsView(entry) && file != "" {
		return file, nil
	}
	return "", finding.Errorf(engine.DeclareAs(entry), "%s is %w", entry.FullName(), ErrNotIcebergView)
}

// ViewOf joins the catalog's entry with the metadata that it points at.
func ViewOf(entry *meta.Table, m *ViewMetadata) *View {
	view := &View{
		Database: entry.Database, Name: entry.Name, CreateTime: entry.CreateTime,
		Comment: m.Properties[meta.PropertyComment], Location: m.Location, Columns: fieldtree.Clone(m.columns), SQL: m.current.queries(),
		DefaultCatalog: m.current.DefaultCatalog, DefaultDatabase: strings.Join(m.current.DefaultNamespace, "."),
		Properties: attrs.Merged(m.Properties), Entry: entry, Metadata: m,
	}
	delete(view.Properties, meta.PropertyComment)
	return view
}

// Entry is the metastore's entry after a change, as Iceberg's Hive catalog writes it. The owner is that of a new one.
func (c ViewChange) Entry(owner string) (*meta.Table, error) {
	entry := &meta.Table{
		Type: meta.VirtualView, Owner: owner, Storage: opaqueStorage, Properties: map[string]string{keyTableType: viewTableType},
	}
	previous, next := &ViewMetadata{}, c.After.Metadata
	if c.Before != nil {
		entry, previous = c.Before.Entry.Clone(), c.Before.Metadata
	}
	entry.Database, entry.Name = c.After.Database, c.After.Name
	if next == previous {
		return entry, nil
	}
	CopyProperties(entry, previous.Properties, next.Properties)
	point(entry, previous.File, next.File, next.UUID)
	entry.Location, entry.Columns = next.Location, hiveColumns(next.columns)
	// Tools that know only Hive's views show this text.
	queries := next.current.queries()
	text, hasHive := queries["hive"]
	if !hasHive && len(queries) > 0 {
		text = queries[slices.Min(slices.Collect(maps.Keys(queries)))]
	}
	entry.ViewOriginalText, entry.ViewExpandedText = text, text
	schema, err := json.Marshal(next.schema)
	copyDescription(entry, "current-schema", string(schema))
	return entry, err
}
