package deltalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/delta"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/transport/retry"
)

const (
	// mostRaces is how often a commit may lose its version to another writer.
	mostRaces = 200
	// mostWrites is how often one file is sent while neither a reply nor the file comes.
	mostWrites = 3
	// readBackTime bounds the look at a file whose reply was lost, which goes on after an interrupt.
	readBackTime = 30 * time.Second
)

// Judge is delta.Evolve with what only the log and the storage can tell. before is a table that was read from this log.
func (l Log) Judge(ctx context.Context, before, after *delta.Table, options delta.Options) (*delta.Commit, evolve.Report, error) {
	var rowsErr error
	options.HasRows = sync.OnceValue(func() (hasRows bool) {
		hasRows, rowsErr = l.HasRows(ctx, before.Snapshot.Version)
		return hasRows
	})
	earlier := &history{Log: l, head: before.Snapshot}
	options.Earlier = func(yield func(*delta.Snapshot) bool) { earlier.each(ctx, yield) }
	commit, report := delta.Evolve(before, after, options)
	if err := errors.Join(rowsErr, earlier.err); err != nil {
		return nil, evolve.Report{}, err
	}
	if _, err := l.contestedCreate(); err != nil && commit != nil {
		report.Findings.Add(err)
		commit = nil
	}
	return commit, report, nil
}

// contestedCreate returns the way to store a commit that engines may race for. It refuses a log where one could overwrite it.
func (l Log) contestedCreate() (driver.CreateFunc, error) {
	if create, isSafe := l.files.ContestedCreate(l.folder); isSafe {
		return create, nil
	}
	return nil, finding.Finding{
		Code: finding.CodeDeltaCommits, Remedy: finding.Configure.On(`s3.delta_commits = "conditional"`),
		Message: fmt.Sprintf("The table's log is on S3, in %s. Spark's default writer there looks for a commit and then writes it, so it "+
			"can overwrite one made from here, and its DynamoDB store does not see one. Change the table from here only if all its "+
			"writers use conditional writes, or if none runs during an apply.", l.folder),
	}
}

// Create stores the first commit of a new table. If the folder has a log, the error matches fs.ErrExist.
func (l Log) Create(ctx context.Context, commit *delta.Commit) (*delta.Snapshot, error) {
	// An old table has long lost its first commit, so the name of that being free says nothing.
	found, err := l.listRecent(ctx)
	if err != nil {
		return nil, err
	}
	if found.newest >= 0 || commit.Version() != 0 {
		return nil, fmt.Errorf("%s has a Delta log already: %w", l.location, fs.ErrExist)
	}
	// No engine knows a table before its first commit, so none races for that.
	created, err := l.store(ctx, l.files.Create, commit)
	if err == nil {
		l.restamp(ctx, created, 0)
	}
	return created, err
}

// Discard takes back what Create stored, unless the log has anything else by now.
func (l Log) Discard(ctx context.Context, created *delta.Snapshot) error {
	head, err := l.Read(ctx)
	if err != nil || head.Version != 0 || head.ID() != created.ID() {
		return err
	}
	return l.files.Delete(ctx, l.commitFile(0).Location)
}

// Commit stores what change makes of the newest version, and returns the table after it. Whenever another writer takes the
// version first, change is asked again with that writer's commits. If it returns nil, nothing is written.
func (l Log) Commit(ctx context.Context, change func(head *delta.Snapshot) (*delta.Commit, error)) (*delta.Snapshot, error) {
	head, err := l.Read(ctx)
	if err != nil {
		return nil, err
	}
	start, _, _ := parseStamp(head.Stamp)
	for range mostRaces {
		commit, err := change(head)
		switch {
		case err != nil:
			return nil, err
		case commit == nil:
			return head, nil
		case commit.Version() != head.Version+1:
			return nil, fmt.Errorf("the commit to %s was made for version %d, and the next is %d", l.folder, commit.Version(), head.Version+1)
		}
		create, err := l.contestedCreate()
		if err != nil {
			return nil, err
		}
		after, err := l.store(ctx, create, commit)
		if err == nil {
			l.restamp(ctx, after, start)
		}
		if !errors.Is(err, fs.ErrExist) {
			return after, err
		}
		if commit.NeedsModified() {
			head, err = l.Read(ctx)
		} else {
			head, err = l.catchUp(ctx, head)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, finding.Errorf(finding.Retry.Remedy(), "other writers took the next version of the Delta log in %s %d times, so nothing was changed",
		l.folder, mostRaces)
}

// catchUp reads the commits after a version that was the newest a moment ago. It lists nothing, which would take long enough
// for a busy writer to win again.
func (l Log) catchUp(ctx context.Context, head *delta.Snapshot) (*delta.Snapshot, error) {
	for {
		next, err := l.readCommit(ctx, l.commitFile(head.Version+1))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return l.checked(head)
		case errors.Is(err, ErrDamaged):
			// Its writer may not be done with it.
			return l.Read(ctx)
		case err != nil:
			return nil, err
		}
		head = next.onto(head, head.Version+1)
	}
}

// store writes a commit if its version is free. Otherwise the error matches fs.ErrExist. Each commit has an id of its own in
// it, so the file tells whose it is after a lost reply.
func (l Log) store(ctx context.Context, create driver.CreateFunc, commit *delta.Commit) (*delta.Snapshot, error) {
	content, after := commit.Encode(time.Now())
	location, pause := l.commitFile(after.Version).Location, retry.Backoff{First: 100 * time.Millisecond, Longest: time.Second}
	for writes := 1; ; writes++ {
		err := create(ctx, location, content)
		if err == nil {
			return after, nil
		} else if errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		patient, cancel := context.WithTimeout(context.WithoutCancel(ctx), readBackTime)
		stored, readErr := l.files.ReadAt(patient, location, 0, int64(len(content))+1)
		cancel()
		switch {
		case readErr == nil && bytes.Equal(stored, content):
			return after, nil
		case readErr == nil:
			return nil, fmt.Errorf("writing %s failed: %w", location, fs.ErrExist)
		case errors.Is(readErr, fs.ErrNotExist) && errors.Is(err, driver.ErrNoAccessToStorage):
			return nil, err
		case writes == mostWrites || pause.Wait(ctx) != nil:
			return nil, finding.Errorf(finding.Replan.Remedy(), "it is not known whether the commit %s was stored; if so, it is whole: %w", location, err)
		}
	}
}

// restamp gives a snapshot that was just committed its stamp, so that the next read can be one request. It may do without.
func (l Log) restamp(ctx context.Context, committed *delta.Snapshot, start int64) {
	found, err := l.list(ctx, start, committed.Version)
	if err != nil {
		return
	}
	if parts, err := l.segment(found, committed.Version); err == nil {
		committed.Stamp = found.stamp(parts.start, committed.Version)
	}
}
