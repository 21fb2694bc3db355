package catalog

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"terraform-provider-metastore/internal/catalog/datafile"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/walk"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/filecheck"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

const (
	// SampledFiles is how many of a table's files are compared with its declaration.
	SampledFiles = 16
	// sampledBytes is the most that is read of each.
	sampledBytes = 1_000_000
	// mostSiblings is how many names are read of the folder around one that seems to be missing.
	mostSiblings = 5000
)

// fileChecks is what the checks of one run share.
type fileChecks struct {
	// siblings has, by folder, a function that lists it once.
	siblings sync.Map
	// planned has each partitioned *meta.Table as the run leaves it, by name, for the check of its partitions.
	planned sync.Map
}

// FileChange is a plan for one table, as far as its files are concerned. Its tables are logical ones.
type FileChange struct {
	// Before is nil for a create. After has no location if the server is to choose one.
	Before, After *meta.Table
	// Discovers is set if the apply registers the partition folders.
	Discovers bool
}

// PlanTable tells what a table will be, so that partitions that are planned after it are checked against that.
func (c *Client) PlanTable(table *meta.Table) {
	if len(table.PartitionKeys) > 0 {
		c.fileChecks.planned.Store(table.FullName(), table)
	}
}

// CheckFiles compares a planned table with a sample of the files that it will read. If they are out of reach, it says so
// once in the client's life.
func (c *Client) CheckFiles(ctx context.Context, change FileChange) finding.List {
	table := change.After
	if c.config.Files == nil || !engine.ReadsFolder(table) || table.IsDatasource() && !engine.IsFileDatasource(table.Using) {
		return nil
	}
	if change.Before != nil && !engine.Relocated(change.Before, table) && engine.WhyNoPartitionFolders(change.Before) == "" {
		return c.orNotChecked(c.checkStoredPartitions(ctx, change.Before.FullName(), table))
	}
	return c.orNotChecked(c.checkTableFolder(ctx, change))
}

func (c *Client) orNotChecked(found finding.List, err error) finding.List {
	if err == nil || !c.FirstUnchecked() {
		return found
	}
	return append(found, finding.Finding{
		Code: finding.CodeFilesNotChecked, Level: finding.Warning,
		Message: "This runner cannot look at the storage, so it cannot tell whether the planned tables fit their files: " + strings.TrimSuffix(err.Error(), ".") + ".",
	})
}

func (c *Client) checkTableFolder(ctx context.Context, change FileChange) (finding.List, error) {
	table := change.After.Clone()
	usual, err := c.DefaultFolder(ctx, table.FullName())
	if table.Location == "" {
		if usual == "" {
			return nil, err
		}
		// One listing answers for all new tables of the database.
		if subfolders, err := c.subfolders(ctx, table.Database, strings.TrimSuffix(usual, "/"+table.FullName().Object)); !subfolders[table.FullName().Object] {
			return nil, err
		}
		table.Location = usual
	}
	if table.Location, err = c.visibleLocation(ctx, table.Database, table.Location); err != nil {
		return nil, err
	}
	if holds, err := driver.HoldsFiles(ctx, c.config.Files, table.Location); err != nil {
		return nil, err
	} else if !holds && (!table.IsExternal() || meta.SameLocation(usual, table.Location)) {
		return nil, nil
	} else if !holds {
		return c.warnIfMissing(ctx, table.Location, "table", "location")
	}
	sample, err := walk.SampleFiles(ctx, c.config.Files, table, SampledFiles)
	if err != nil {
		return nil, err
	}
	found, err := c.JudgeFiles(ctx, table, attrs.Convert(readByEngines(sample.Files), func(file walk.File) TableFile { return TableFile{File: file.File} }))
	return append(found, c.warnOfUnread(ctx, change, table.Location, sample)...), err
}

// readByEngines leaves out the files in sub-folders if there are others, since most engines do.
func readByEngines(files []walk.File) []walk.File {
	depth := func(file walk.File) int { return strings.Count(file.Folder, "/") + min(len(file.Folder), 1) }
	if len(files) == 0 {
		return nil
	}
	least := slices.Min(attrs.Convert(files, depth))
	return slices.DeleteFunc(slices.Clone(files), func(file walk.File) bool { return depth(file) > least })
}

// TableFile is one of a table's data files.
type TableFile struct {
	driver.File
	// Partition is the Details of the file's partition, whose format may be its own. It is nil for the table's.
	Partition *meta.Table
}

// JudgeFiles reads at most 1 MB of each file, and returns what contradicts the logical table. That is files_mismatch as an
// error that can be allowed, and warnings. The error is the storage's.
func (c *Client) JudgeFiles(ctx context.Context, table *meta.Table, files []TableFile) (finding.List, error) {
	if filecheck.FormatOf(table) == "" {
		return nil, nil
	}
	sampled, err := datafile.SampleAll(ctx, c.config.Files, attrs.Convert(files, func(file TableFile) driver.File { return file.File }), sampledBytes)
	if err != nil {
		return nil, err
	}
	var judged []filecheck.File
	var unread finding.List
	for i, file := range sampled {
		switch {
		case file.File == nil:
		case file.Fault == nil, errors.Is(file.Fault, datafile.ErrDamaged):
			judged = append(judged, filecheck.File{File: file.File, Damage: file.Fault, Partition: files[i].Partition})
		case unread == nil:
			unread = finding.List{{Code: finding.CodeFilesNotChecked, Level: finding.Warning, Message: "Not all files could be checked. " + file.Fault.Error() + "."}}
		}
	}
	return append(filecheck.Judge(table, judged, c.config.Readers), unread...), nil
}
