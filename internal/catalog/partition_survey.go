package catalog

import (
	"context"
	"path"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/walk"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/parallel"
)

// PartitionSurvey compares a table's partitions in the catalog with the folders in storage. Its lists are in order.
type PartitionSurvey struct {
	// Table is the logical table, as it was when the survey began.
	Table *meta.Table
	// New has the folders that no partition reads yet, and Skipped those that none can.
	New     []walk.Partition
	Skipped []walk.Skipped
	// FolderMissing is set if the table's own folder does not exist.
	FolderMissing bool

	// The rest is known only to a thorough survey.

	// Missing has the partitions whose folders do not exist. It leaves out those inside a table folder that is missing, which
	// says more of a mount, a bucket or a mistyped location than of each partition.
	Missing []PlacedPartition
	// InMissingFolder counts those that it leaves out.
	InMissingFolder int
	// Unchecked counts the partitions whose folders could not be checked, and UncheckedCause says why for the first.
	Unchecked      int
	UncheckedCause error
	// Displaced has the folders that are named after a missing partition which points elsewhere. They are new once it is dropped.
	Displaced []walk.Partition
}

// SurveyOptions say how far a survey goes.
type SurveyOptions struct {
	// Thorough also finds the partitions whose folders are gone. Without it, partitions are read only if some folder seems new or skipped.
	Thorough bool
	// Visit, if set, sees each partition that is read. Calls do not overlap.
	Visit func(name string, partition *meta.Partition)
}

// SurveyPartitions takes a logical table whose folders can be partitions (see engine.WhyNoPartitionFolders). It writes nothing.
func (c *Client) SurveyPartitions(ctx context.Context, table *meta.Table, options SurveyOptions) (*PartitionSurvey, error) {
	p, err := c.partitioned(table, nil)
	if err != nil {
		return nil, err
	}
	if err := c.CheckVisible(ctx, table.Database, table.Location); err != nil {
		return nil, err
	}
	s := surveyor{PartitionSurvey: &PartitionSurvey{Table: table}, partitioned: p, client: c}
	var names []string
	err = parallel.Each(ctx, 2, []func(context.Context) error{
		func(ctx context.Context) (err error) {
			names, err = sorted(p.store.PartitionNames(ctx, table))
			return err
		},
		func(ctx context.Context) (err error) {
			s.layout, err = walk.Partitions(ctx, c.config.Files, table)
			return err
		},
	}, func(ctx context.Context, read func(context.Context) error) error { return read(ctx) })
	if err != nil {
		return nil, err
	}
	s.Skipped = s.layout.Skipped
	if len(s.layout.Partitions)+len(s.Skipped) == 0 {
		exists, err := walk.Exists(ctx, c.config.Files, table.Location)
		if s.FolderMissing = !exists; err != nil {
			return nil, err
		}
	}
	if s.New = s.unnamed(names); len(s.New)+len(s.Skipped) == 0 && !options.Thorough {
		return s.PartitionSurvey, nil
	}
	// A partition's name does not tell which folder it reads, so any of them may read a folder that seems new.
	placed, err := s.locate(ctx, names, options.Visit)
	if err != nil {
		return nil, err
	}
	s.leaveOutUsed(placed)
	if err := s.skipTooDeep(ctx); err != nil {
		return nil, err
	}
	walk.SortSkipped(s.Skipped)
	if options.Thorough {
		err = s.findMissing(ctx, placed)
	}
	return s.PartitionSurvey, err
}

type surveyor struct {
	*PartitionSurvey
	partitioned
	client *Client
	layout walk.Layout
}

// folderOf finds the folder that the walk has for a partition's name, in any spelling.
func (s surveyor) folderOf(name string) (position int, found bool) {
	byName := func(p walk.Partition, name string) int { return strings.Compare(p.Name, name) }
	if position, found = slices.BinarySearchFunc(s.layout.Partitions, name, byName); found {
		return position, true
	}
	return slices.BinarySearchFunc(s.layout.Partitions, s.canonicalName(name), byName)
}

// unnamed lists the folders that none of the partitions is named after.
func (s surveyor) unnamed(names []string) (folders []walk.Partition) {
	isNamed := make([]bool, len(s.layout.Partitions))
	for _, name := range names {
		if position, found := s.folderOf(name); found {
			isNamed[position] = true
		}
	}
	for i, folder := range s.layout.Partitions {
		if !isNamed[i] {
			folders = append(folders, folder)
		}
	}
	return folders
}

// foldersRead has the ways from the table's folder to those of the partitions. holdsRead also has the folders on those ways.
func (s surveyor) foldersRead(placed []PlacedPartition) (read, holdsRead map[string]bool) {
	read, holdsRead = map[string]bool{}, map[string]bool{}
	for _, partition := range placed {
		if way, isInside := meta.WayInside(s.table.Location, partition.Location); isInside {
			for read[way] = true; way != "" && way != "."; way = path.Dir(way) {
				holdsRead[way] = true
			}
		}
	}
	return read, holdsRead
}

// leaveOutUsed finds the folders that a partition of another name reads, as it does after a rename. Registering such a
// folder would show its rows twice, and listing it as skipped would be a false alarm.
func (s surveyor) leaveOutUsed(placed []PlacedPartition) {
	if len(s.New)+len(s.Skipped) == 0 {
		return
	}
	read, holdsRead := s.foldersRead(placed)
	s.New = slices.DeleteFunc(s.New, func(p walk.Partition) bool { return holdsRead[p.Folder] })
	var skipped []walk.Skipped
	for _, one := range s.Skipped {
		switch {
		case one.Reason == walk.WrongDepth && !read[one.Folder], one.Reason != walk.WrongDepth && !holdsRead[one.Folder]:
			skipped = append(skipped, one)
		case one.Reason == walk.SecondFolder:
			position, _ := s.folderOf(s.table.PartitionName(walk.Values(one.Folder)))
			preferred := s.layout.Partitions[position]
			if !holdsRead[preferred.Folder] {
				holdsRead[preferred.Folder] = true
				s.New = slices.DeleteFunc(s.New, func(p walk.Partition) bool { return p == preferred })
				skipped = append(skipped, walk.SecondFolderOf(one.Folder, preferred.Folder))
			}
		}
	}
	s.Skipped = skipped
}

func (s surveyor) skipTooDeep(ctx context.Context) error {
	verdicts, err := parallel.Try(ctx, walk.InFlight, s.New, func(ctx context.Context, p walk.Partition) (*walk.Skipped, error) {
		return walk.TooDeep(ctx, s.client.config.Files, s.table.Location, p)
	})
	if err != nil {
		return err
	}
	fitting := s.New[:0]
	for i, skipped := range verdicts {
		if skipped == nil {
			fitting = append(fitting, s.New[i])
		} else {
			s.Skipped = append(s.Skipped, *skipped)
		}
	}
	s.New = fitting
	return nil
}
