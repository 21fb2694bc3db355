// Package deltalog reads a Delta table's definition from the log in its folder, and commits changes to it. It never
// overwrites a file, and never takes a log that it cannot read whole for a missing or an older table.
package deltalog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"terraform-provider-metastore/internal/catalog/datafile"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/delta"
	"terraform-provider-metastore/internal/parallel"
)

// An error that matches neither of these is the storage's.
var (
	// ErrNoLog is a folder without a commit or a checkpoint.
	ErrNoLog = errors.New("has no Delta log")
	// ErrDamaged is a log with a gap, a torn commit or a bad checkpoint.
	ErrDamaged = errors.New("is damaged")
)

// filesAtOnce is how many files of one log are read at a time.
const filesAtOnce = 8

// Log is the log of one table. It holds no state, and is safe for concurrent use.
type Log struct {
	files driver.Files
	// location is the table's folder, and folder the log's.
	location, folder string
}

// At takes the table's folder, and makes no call.
func At(files driver.Files, location string) Log {
	return Log{files: files, location: location, folder: strings.TrimRight(location, "/") + "/_delta_log"}
}

func (l Log) damaged(format string, args ...any) error {
	return fmt.Errorf("the Delta log in %s %w: %s. Restore its files from a backup, or from the storage's earlier versions",
		l.folder, ErrDamaged, fmt.Sprintf(format, args...))
}

// blameFile turns a fault of a checkpoint's file into one of the log.
func (l Log) blameFile(err error) error {
	if errors.Is(err, datafile.ErrDamaged) || errors.Is(err, datafile.ErrEncrypted) || errors.Is(err, datafile.ErrTooLarge) {
		return l.damaged("the checkpoint %s", strings.TrimPrefix(err.Error(), l.folder+"/"))
	}
	return err
}

// Read returns the newest version.
func (l Log) Read(ctx context.Context) (*delta.Snapshot, error) {
	found, err := l.listRecent(ctx)
	if err != nil {
		return nil, err
	}
	snapshot, err := l.readNewest(ctx, found)
	if !errors.Is(err, ErrDamaged) && !errors.Is(err, fs.ErrNotExist) {
		return snapshot, err
	}
	// A listing may miss a file that is written while it runs, and have one that is cleaned up after it. A second one has
	// all that is older than the newest file of the first.
	again, err := l.list(ctx, found.from, found.newest)
	if err != nil {
		return nil, err
	}
	again.claim(found.newest, found.claimant)
	if snapshot, err = l.readNewest(ctx, again); errors.Is(err, fs.ErrNotExist) {
		// Callers must not take this for a table that was dropped.
		return nil, fmt.Errorf("the Delta log in %s keeps losing files while it is read: %s", l.folder, err.Error())
	}
	return snapshot, err
}

func (l Log) readNewest(ctx context.Context, found *listing) (*delta.Snapshot, error) {
	if found.newest < 0 {
		return nil, fmt.Errorf("%s %w", l.location, ErrNoLog)
	}
	head := found.head()
	if head < 0 {
		return nil, l.damaged("it has %s, but no commit and no whole checkpoint", found.claimant)
	}
	parts, err := l.segment(found, head)
	if err != nil {
		return nil, err
	}
	snapshot, err := l.replay(ctx, parts, l.readCommit)
	if err != nil {
		return nil, err
	}
	// A catalog may hold commits that it has yet to publish.
	if head < found.newest && !snapshot.IsCatalogManaged() {
		return nil, l.damaged("it ends at version %d, but %s shows that it had version %d", head, found.claimant, found.newest)
	}
	if err := l.compareChecksum(ctx, found, snapshot); err != nil {
		return nil, err
	}
	if file, exists := found.commits[head]; exists {
		snapshot.Modified = file.Modified.UnixMilli()
		// A checkpoint or a compaction lacks the in-commit timestamp, and the next commit must have a later one.
		if snapshot.Timestamp == 0 && snapshot.HasTimestamps() {
			last, err := l.readCommit(ctx, file)
			if err != nil {
				return nil, err
			}
			snapshot.Timestamp = last.timestamp
		}
	}
	snapshot.Stamp = found.stamp(parts.start, head)
	return snapshot, nil
}

// replay reads every file of the segment, and not only up to the newest metaData, so that no damage goes unseen.
func (l Log) replay(ctx context.Context, parts segment, read func(context.Context, driver.File) (state, error)) (*delta.Snapshot, error) {
	var all state
	if parts.checkpoint != nil {
		var err error
		if all, err = l.readCheckpoint(ctx, parts.checkpoint); err != nil {
			return nil, err
		}
	}
	changes, err := parallel.Try(ctx, filesAtOnce, parts.commits, read)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		all.add(change)
	}
	return l.checked(all.onto(&delta.Snapshot{}, parts.version))
}

func (l Log) checked(snapshot *delta.Snapshot) (*delta.Snapshot, error) {
	if err := snapshot.Check(); err != nil {
		return nil, l.damaged("at version %d, %v", snapshot.Version, err)
	}
	return snapshot, nil
}
