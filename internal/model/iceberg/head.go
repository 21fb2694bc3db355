package iceberg

import (
	"fmt"
	"strconv"
	"time"
)

// Head is what a table's metadata says of its current snapshot.
type Head struct {
	// Written is the time of the snapshot, or that of the metadata of a table without one.
	Written time.Time
	// ManifestList is empty without a snapshot, and in some tables of format version 1.
	ManifestList string
	// Files and Bytes are 0 where the writer kept no totals.
	Files, Bytes int64
}

// Head fails if the current snapshot is not among the snapshots.
func (m *Metadata) Head() (Head, error) {
	if m.CurrentSnapshotID == 0 {
		return Head{Written: time.UnixMilli(m.LastUpdated)}, nil
	}
	snapshots, err := m.Snapshots()
	if err != nil {
		return Head{}, fmt.Errorf("the snapshots in %s are damaged: %w", m.File, err)
	}
	for _, s := range snapshots {
		if s.ID == m.CurrentSnapshotID {
			files, _ := strconv.ParseInt(s.Summary["total-data-files"], 10, 64)
			bytes, err := strconv.ParseInt(s.Summary["total-files-size"], 10, 64)
			if err != nil {
				files = 0
			}
			return Head{Written: time.UnixMilli(s.Timestamp), ManifestList: s.ManifestList, Files: files, Bytes: bytes}, nil
		}
	}
	return Head{}, fmt.Errorf("%s lacks its current snapshot, %d", m.File, m.CurrentSnapshotID)
}
