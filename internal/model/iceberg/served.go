package iceberg

import (
	"hash/crc32"

	"terraform-provider-metastore/internal/model/meta"
)

// ServedEntry returns the entry that a metastore would have for a table whose metadata a catalog sent. Its Origin is the
// *Metadata.
//
// Such a catalog keeps no creation time, which is how a table is told from an earlier one of the same name. A negative
// number made from the table's UUID stands in for it.
func ServedEntry(name meta.Name, file string, content []byte) (*meta.Table, error) {
	m := &Metadata{File: file, served: true}
	if err := m.decode(content); err != nil {
		return nil, unreadable("table", file, err)
	}
	// The catalog writes the next file, so the snapshots need not stay in memory.
	m.members = nil
	table := &Table{Database: name.Database, Name: name.Object, Owner: m.Properties[PropertyOwner], Metadata: m}
	entry, err := Change{After: table}.Entry()
	if err != nil {
		return nil, err
	}
	delete(entry.Properties, PropertyOwner)
	entry.CreateTime, entry.Origin = identity(m.UUID), m
	return entry, nil
}

// ServedViewEntry is ServedEntry for a view. Its Origin is the *ViewMetadata.
func ServedViewEntry(name meta.Name, file string, content []byte) (*meta.Table, error) {
	m := &ViewMetadata{File: file}
	if err := m.decode(content); err != nil {
		return nil, unreadable("view", file, err)
	}
	entry, err := ViewChange{After: &View{Database: name.Database, Name: name.Object, Metadata: m}}.Entry(m.Properties[PropertyOwner])
	if err != nil {
		return nil, err
	}
	entry.CreateTime, entry.Origin = identity(m.UUID), m
	return entry, nil
}

func identity(uuid string) int64 { return -1 - int64(crc32.ChecksumIEEE([]byte(uuid))) }

// IsServed reports metadata that a catalog sent, rather than one read from its file.
func (m *Metadata) IsServed() bool { return m.served }
