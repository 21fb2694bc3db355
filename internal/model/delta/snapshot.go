package delta

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"terraform-provider-metastore/internal/model/fieldtree"
)

// Snapshot is what a log says about its table at one version, but for the list of data files.
type Snapshot struct {
	Version int64
	// MetaData and Protocol are the newest actions of those names, whole.
	MetaData json.RawMessage
	Protocol json.RawMessage
	// Clustering is the configuration of ClusteringDomain, or empty.
	Clustering string
	// Timestamp is the version's in-commit timestamp, and Modified the time of its file. Both are in Unix milliseconds, and
	// 0 where there is none or it is not known.
	Timestamp int64
	Modified  int64
	// Stamp stands for the log's files as they were listed. It may be empty.
	Stamp string
}

// metaData has the members of the action that are read here.
type metaData struct {
	ID               string            `json:"id"`
	Description      string            `json:"description"`
	SchemaString     string            `json:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns"`
	Configuration    map[string]string `json:"configuration"`
}

// ID is the table's own, which a new table in the same folder does not share.
func (s *Snapshot) ID() string {
	var m metaData
	_ = json.Unmarshal(s.MetaData, &m)
	return m.ID
}

// IsCatalogManaged reports a table whose newest commits a catalog may hold, before it publishes them in the log.
func (s *Snapshot) IsCatalogManaged() bool {
	p, _ := decodeProtocol(s.Protocol)
	return slices.ContainsFunc(p.supported(), isCatalogFeature)
}

// HasTimestamps reports a table whose commits each have an in-commit timestamp.
func (s *Snapshot) HasTimestamps() bool {
	var m metaData
	_ = json.Unmarshal(s.MetaData, &m)
	p, _ := decodeProtocol(s.Protocol)
	return isOn(m.Configuration, propertyTimestamps) && p.supports(featureTimestamps)
}

// Check reports actions that do not describe a table.
func (s *Snapshot) Check() error {
	_, err := s.table()
	return err
}

// SameDefinition reports whether two snapshots describe the table alike, whatever their versions and data. It is false if
// either cannot be read.
func (s *Snapshot) SameDefinition(other *Snapshot) bool {
	a, errA := s.table()
	b, errB := other.table()
	return errA == nil && errB == nil && s.ID() == other.ID() && reflect.DeepEqual(a.Spec(), b.Spec())
}

// Layout is the same for two versions of a table unless a column came, went or changed between them.
func (s *Snapshot) Layout() string {
	t, err := s.table()
	if err != nil {
		return ""
	}
	return fmt.Sprint(s.ID(), " ", t.Properties[propertyMaxColumnID], " ", fieldtree.Shape(t.Columns...))
}

// table lacks what the metastore knows.
func (s *Snapshot) table() (*Table, error) {
	if s.MetaData == nil || s.Protocol == nil {
		return nil, errors.New("it lacks the table's metaData or protocol action")
	}
	var m metaData
	if err := json.Unmarshal(s.MetaData, &m); err != nil {
		return nil, fmt.Errorf("its metaData action is malformed: %w", err)
	}
	protocol, err := decodeProtocol(s.Protocol)
	if err != nil {
		return nil, fmt.Errorf("its protocol action is malformed: %w", err)
	}
	t := &Table{Comment: m.Description, PartitionBy: m.PartitionColumns, Properties: map[string]string{}, Snapshot: s}
	if t.Columns, err = decodeSchema(m.SchemaString); err != nil {
		return nil, fmt.Errorf("its schema is malformed: %w", err)
	}
	maps.Copy(t.Properties, m.Configuration)
	fieldtree.ReadTags(t.Properties, t.Columns, tagID)
	// delta-rs leaves the properties that asked for a protocol in the configuration, where they go stale.
	maps.DeleteFunc(t.Properties, func(key, _ string) bool { return isProtocolProperty(key) })
	maps.Copy(t.Properties, protocol.properties())
	if protocol.supports(featureClustering) {
		if t.ClusterBy, err = decodeClustering(s.Clustering, t); err != nil {
			return nil, fmt.Errorf("its clustering columns are malformed: %w", err)
		}
	}
	return t, nil
}
