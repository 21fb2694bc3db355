package iceberg

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	ice "github.com/apache/iceberg-go"
	"github.com/google/uuid"
)

// MaxMetadataSize limits a metadata file, in bytes, before and after it is unzipped.
const MaxMetadataSize = 512 << 20

// Metadata is one version of a table's metadata.
type Metadata struct {
	// File is where it is stored.
	File string
	document
	// CurrentSnapshotID is 0 for a table without a current snapshot.
	CurrentSnapshotID int64
	SnapshotCount     int

	// members is the whole file. Those that document lacks are written back as they are.
	members map[string]json.RawMessage
	schema  *ice.Schema
	columns []Column
}

// document is the part of a metadata file that a change to the table's definition rewrites.
type document struct {
	FormatVersion      int               `json:"format-version"`
	UUID               string            `json:"table-uuid"`
	Location           string            `json:"location"`
	LastUpdated        int64             `json:"last-updated-ms"`
	LastColumnID       int               `json:"last-column-id"`
	Schemas            []json.RawMessage `json:"schemas"`
	CurrentSchemaID    int               `json:"current-schema-id"`
	Specs              []partitionSpec   `json:"partition-specs"`
	DefaultSpecID      int               `json:"default-spec-id"`
	LastPartitionID    int               `json:"last-partition-id"`
	SortOrders         []sortOrder       `json:"sort-orders"`
	DefaultSortOrderID int               `json:"default-sort-order-id"`
	Properties         ice.Properties    `json:"properties"`
	Log                []logEntry        `json:"metadata-log"`
}

type logEntry struct {
	Timestamp int64  `json:"timestamp-ms"`
	File      string `json:"metadata-file"`
}

// blankMetadata is what a new table evolves from.
func blankMetadata(version int) *Metadata {
	return &Metadata{
		document: document{FormatVersion: version, CurrentSchemaID: -1, DefaultSpecID: -1, LastPartitionID: ice.PartitionDataIDStart - 1},
		members: map[string]json.RawMessage{
			"current-snapshot-id": []byte("-1"), "refs": []byte("{}"), "snapshots": []byte("[]"), "snapshot-log": []byte("[]"),
		},
		schema: ice.NewSchema(-1),
	}
}

func isZipped(file string) bool {
	return strings.HasSuffix(file, ".gz.metadata.json") || strings.HasSuffix(file, ".metadata.json.gz")
}

func (m *Metadata) decode(content []byte) error {
	if isZipped(m.File) {
		unzipped, err := gzip.NewReader(bytes.NewReader(content))
		if err != nil {
			return err
		}
		if content, err = io.ReadAll(io.LimitReader(unzipped, MaxMetadataSize+1)); err != nil {
			return err
		}
	}
	if len(content) > MaxMetadataSize {
		return fmt.Errorf("it is larger than the limit of %d MiB", MaxMetadataSize>>20)
	}
	whole := struct {
		*document
		CurrentSnapshotID int64      `json:"current-snapshot-id"`
		Snapshots         []struct{} `json:"snapshots"`
		// Early writers of version 1 kept one schema and one partition spec.
		Schema *ice.Schema          `json:"schema"`
		Spec   []ice.PartitionField `json:"partition-spec"`
	}{document: &m.document}
	if err := json.Unmarshal(content, &m.members); err != nil {
		return err
	}
	err := json.Unmarshal(content, &whole)
	if m.FormatVersion < 1 || m.FormatVersion > NewestFormatVersion {
		return errors.Join(fmt.Errorf("its format version is %d, not from 1 to %d", m.FormatVersion, NewestFormatVersion), err)
	}
	if err != nil {
		return err
	}
	m.CurrentSnapshotID, m.SnapshotCount = max(whole.CurrentSnapshotID, 0), len(whole.Snapshots)
	if m.FormatVersion == 1 {
		if err := m.completeVersion1(whole.Schema, whole.Spec); err != nil {
			return err
		}
	}
	if m.specByID(m.DefaultSpecID) == nil || m.DefaultSortOrderID != unsorted && m.sortOrder().ID != m.DefaultSortOrderID {
		return errors.New("it lacks its default partition spec or sort order")
	}
	for _, text := range slices.Backward(m.Schemas) {
		if schemaID(text) == m.CurrentSchemaID {
			m.schema, m.columns, err = decodeSchema(text)
			return err
		}
	}
	return errors.New("it lacks its current schema")
}

// completeVersion1 fills in what is optional in that version alone.
func (m *Metadata) completeVersion1(schema *ice.Schema, spec []ice.PartitionField) error {
	if m.Schemas == nil && schema != nil {
		text, err := json.Marshal(schema)
		if err != nil {
			return err
		}
		m.Schemas, m.CurrentSchemaID = []json.RawMessage{text}, schema.ID
	}
	if m.Specs == nil {
		m.Specs = []partitionSpec{{Fields: append([]ice.PartitionField{}, spec...)}}
	}
	m.LastPartitionID = max(m.LastPartitionID, ice.PartitionDataIDStart-1)
	for _, spec := range m.Specs {
		for i := range spec.Fields {
			spec.Fields[i].FieldID = cmp.Or(spec.Fields[i].FieldID, ice.PartitionDataIDStart+i)
			m.LastPartitionID = max(m.LastPartitionID, spec.Fields[i].FieldID)
		}
	}
	return nil
}

// schemaID is 0 for a schema that states none.
func schemaID(text json.RawMessage) int {
	var schema struct {
		ID int `json:"schema-id"`
	}
	_ = json.Unmarshal(text, &schema)
	return schema.ID
}

// Includes reports whether the file is this version or one of those before it that the log still lists.
func (m *Metadata) Includes(file string) bool {
	return m.File == file || slices.ContainsFunc(m.Log, func(entry logEntry) bool { return entry.File == file })
}

// draft is a copy that may be edited.
func (m *Metadata) draft() *Metadata {
	next := *m
	next.Schemas, next.Specs, next.SortOrders = slices.Clone(m.Schemas), slices.Clone(m.Specs), slices.Clone(m.SortOrders)
	next.Properties = ice.Properties{}
	maps.Copy(next.Properties, m.Properties)
	return &next
}

// follow makes a draft the version after previous, and names its file as Iceberg's own writers do.
func (m *Metadata) follow(previous *Metadata) {
	const defaultLogLength = 100
	m.UUID, m.Log = cmp.Or(m.UUID, uuid.NewString()), []logEntry{}
	// Readers refuse a log that runs backwards, and another writer's clock may be ahead.
	m.LastUpdated = max(time.Now().UnixMilli(), previous.LastUpdated)
	number := 0
	if previous.File != "" {
		m.Log = append(slices.Clone(previous.Log), logEntry{previous.LastUpdated, previous.File})
		m.Log = m.Log[max(0, len(m.Log)-max(1, m.Properties.GetInt(propertyLogLength, defaultLogLength))):]
		prefix, _, _ := strings.Cut(path.Base(previous.File), "-")
		if last, err := strconv.Atoi(prefix); err == nil {
			number = last + 1
		}
	}
	ending := ".metadata.json"
	if strings.EqualFold(m.Properties[propertyCodec], "gzip") {
		ending = ".gz" + ending
	}
	folder := cmp.Or(m.Properties[propertyMetadataPath], MetadataFolder(m.Location))
	m.File = fmt.Sprintf("%s/%05d-%s%s", strings.TrimRight(folder, "/"), number, uuid.NewString(), ending)
}

// MetadataFolder is where a table at the location keeps its metadata, unless a property says otherwise.
func MetadataFolder(location string) string { return strings.TrimRight(location, "/") + "/metadata" }

// Encode returns the content of the file.
func (m *Metadata) Encode() ([]byte, error) {
	members := maps.Clone(m.members)
	rewritten, err := json.Marshal(m.document)
	if err == nil {
		err = errors.Join(json.Unmarshal(rewritten, &members), m.fitVersion(members))
	}
	if err != nil {
		return nil, err
	}
	content, err := json.Marshal(members)
	if err != nil || !isZipped(m.File) {
		return content, err
	}
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, err = writer.Write(content)
	err = errors.Join(err, writer.Close())
	return zipped.Bytes(), err
}

// fitVersion adds the members that the format version requires, and removes those that it has retired.
func (m *Metadata) fitVersion(members map[string]json.RawMessage) error {
	if m.FormatVersion == 1 {
		var schemaErr, specErr error
		members["schema"], schemaErr = json.Marshal(m.schema)
		members["partition-spec"], specErr = json.Marshal(m.spec().Fields)
		return errors.Join(schemaErr, specErr)
	}
	delete(members, "schema")
	delete(members, "partition-spec")
	counters := []string{"last-sequence-number"}
	if m.FormatVersion >= 3 {
		counters = append(counters, "next-row-id")
		if m.CurrentSnapshotID == 0 {
			delete(members, "current-snapshot-id")
		}
	}
	for _, counter := range counters {
		if members[counter] == nil {
			members[counter] = []byte("0")
		}
	}
	return nil
}
