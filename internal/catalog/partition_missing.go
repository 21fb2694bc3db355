package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/undo"
	"terraform-provider-metastore/internal/catalog/walk"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// findMissing looks for the folder of each partition that the walk has not seen.
func (s surveyor) findMissing(ctx context.Context, placed []PlacedPartition) error {
	// Partitions may be on other storage than their table, so one store that is out of reach must not hide the others.
	var groups [][]PlacedPartition
	for _, p := range placed {
		position, found := s.folderOf(p.Name)
		way, isInside := meta.WayInside(s.table.Location, p.Location)
		if isInside && s.FolderMissing {
			s.InMissingFolder++
		}
		if p.Location == "" || isInside && (s.FolderMissing || found && way == s.layout.Partitions[position].Folder) {
			continue
		}
		i := slices.IndexFunc(groups, func(group []PlacedPartition) bool { return meta.SameFileSystem(group[0].Location, p.Location) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], p)
	}
	for _, group := range groups {
		missing, err := s.client.missingAmong(ctx, s.table, group)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			if s.Unchecked += len(group); s.UncheckedCause == nil {
				s.UncheckedCause = err
			}
		}
		s.Missing = append(s.Missing, missing...)
	}
	slices.SortFunc(s.Missing, func(a, b PlacedPartition) int { return strings.Compare(a.Name, b.Name) })
	s.findDisplaced(placed)
	return nil
}

func (s surveyor) findDisplaced(placed []PlacedPartition) {
	var isTaken map[string]bool
	for _, p := range s.Missing {
		position, found := s.folderOf(p.Name)
		if !found {
			continue
		}
		if isTaken == nil {
			_, isTaken = s.foldersRead(placed)
		}
		if folder := s.layout.Partitions[position]; !isTaken[folder.Folder] {
			s.Displaced, isTaken[folder.Folder] = append(s.Displaced, folder), true
		}
	}
}

// missingAmong returns the partitions of one file system whose folders certainly do not exist.
func (c *Client) missingAmong(ctx context.Context, table *meta.Table, partitions []PlacedPartition) ([]PlacedPartition, error) {
	if len(partitions) == 0 {
		return nil, nil
	}
	// Spark takes no lock. Its INSERT OVERWRITE deletes a partition's folder as the job starts, and does not add the partition
	// again at the end. The job's own folder is looked for first, since a job that ends meanwhile has brought the others back.
	jobFolder := walk.Join(table.Location, "_temporary")
	isJobRunning, err := driver.HoldsFiles(ctx, c.config.Files, jobFolder)
	if err != nil {
		return nil, err
	}
	// In a bucket a doubled slash is part of the key for Athena and Trino, and Hadoop reads it as one.
	spellings := func(p PlacedPartition) []string {
		return slices.Compact([]string{strings.TrimRight(p.Location, "/"), meta.CleanLocation(p.Location)})
	}
	missing, err := walk.Missing(ctx, c.config.Files, slices.Concat(attrs.Convert(partitions, spellings)...))
	if err != nil {
		return nil, err
	}
	gone := slices.DeleteFunc(slices.Clone(partitions), func(p PlacedPartition) bool {
		return slices.ContainsFunc(spellings(p), func(folder string) bool { return !missing[folder] })
	})
	if isJobRunning && len(gone) > 0 {
		return nil, fmt.Errorf("a job may be overwriting %s, since %s exists. If no job is running, delete that folder",
			SomeNames(attrs.Convert(gone, PlacedPartition.name)), jobFolder)
	}
	for _, p := range gone {
		// A location without a scheme passes for a file: one here, although the server may mean its HDFS.
		if _, isInside := meta.WayInside(table.Location, p.Location); isInside {
			err = walk.CheckVisible(c.config.Files, table.Location, p.Location)
		} else {
			err = c.CheckVisible(ctx, table.Database, p.Location)
		}
		if err != nil {
			return nil, fmt.Errorf("the partition %s: %w", p.Name, err)
		}
	}
	return gone, nil
}

// DropMissing drops those of the partitions that still point at a folder which does not exist, under the table's lock and after
// writing their undo record. It returns the names of those that it dropped and the record, also together with an error.
func (c *Client) DropMissing(ctx context.Context, table *meta.Table, missing []PlacedPartition) (dropped []string, record undo.File, err error) {
	name := table.FullName()
	err = c.Write(ctx, []meta.Name{name}, func(w *Write) error {
		p, err := w.partitions(ctx, PartitionChange{Table: name})
		if err != nil {
			return err
		}
		if err := cmp.Or(sameFolders(table, p.table), c.CheckManager(ManagerOf(p.table)), c.checkRestorable(p.table)); err != nil {
			return err
		}
		// The wait for the lock may have been the wait for a job that was rewriting these very partitions.
		names, err := p.stillMissing(ctx, table, missing)
		if err != nil || len(names) == 0 {
			return err
		}
		if record, err = c.writeRecord(ctx, &undo.Record{Reason: undo.PartitionsDropped, Entry: p.table}, names); err != nil {
			return finding.Errorf(finding.Configure.On("undo_location"), "nothing was dropped, because the undo record could not be written: %s", err.Error())
		}
		return p.inChunks(ctx, names, func(ctx context.Context, chunk []string) error {
			err := p.dropStored(ctx, chunk)
			if err == nil {
				dropped = append(dropped, chunk...)
			}
			return err
		})
	})
	return dropped, record, err
}

func (p *partitionWrite) stillMissing(ctx context.Context, table *meta.Table, missing []PlacedPartition) ([]string, error) {
	var unmoved []PlacedPartition
	for chunk := range slices.Chunk(missing, PartitionsPerCall) {
		found, err := p.readExactly(ctx, attrs.Convert(chunk, PlacedPartition.name))
		if err != nil {
			return nil, err
		}
		for _, partition := range chunk {
			now := found[meta.CleanPartitionName(partition.Name)]
			if now == nil || now.Location != partition.Location {
				continue
			}
			if err := checkUncached("the partition "+partition.Name, now.Details.Properties); err != nil {
				return nil, err
			}
			unmoved = append(unmoved, partition)
		}
	}
	gone, err := p.write.client.missingAmong(ctx, table, unmoved)
	return attrs.Convert(gone, PlacedPartition.name), err
}
