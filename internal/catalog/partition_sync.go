package catalog

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/walk"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/parallel"
)

// RegisterFolders adds a partition for each folder that a survey of the table found, and passes over those that someone else
// adds meanwhile. It takes no lock, so a run that is killed leaves nothing in the way of the next. progress may be nil. It
// returns how many of the folders are known to be registered, also together with an error.
func (c *Client) RegisterFolders(ctx context.Context, table *meta.Table, folders []walk.Partition, progress func(done int)) (int, error) {
	p, err := c.partitioned(table, nil)
	if err != nil || len(folders) == 0 {
		return 0, err
	}
	recalled, err := p.recallFolders(ctx, c, folders)
	if err != nil {
		return 0, err
	}
	var done atomic.Int64
	err = parallel.Each(ctx, parallelWrites, slices.Collect(slices.Chunk(folders, PartitionsPerCall)), func(ctx context.Context, batch []walk.Partition) error {
		if err := p.registerBatch(ctx, c, batch, recalled); err != nil {
			return err
		}
		if count := done.Add(int64(len(batch))); progress != nil {
			progress(int(count))
		}
		return nil
	})
	if err == nil {
		c.removeRecords(ctx, recalled.spent)
	}
	return int(done.Load()), err
}

func (p partitioned) registerBatch(ctx context.Context, c *Client, batch []walk.Partition, recalled recalled) error {
	// A new partition copies the table's columns, which someone may change during a long run.
	entry, err := c.backend.Table(ctx, p.table.FullName())
	if err == nil {
		err = sameFolders(p.table, entry)
	}
	if err != nil {
		return err
	}
	// The values stay as the folder spells them, like those of Spark's MSCK REPAIR, which would otherwise add hr=03 beside our
	// hr=3 and show the folder's rows twice. Hive's makes hr=3 of it, and may have done so meanwhile.
	var respelled []string
	for _, folder := range batch {
		if folder.Folder != folder.Name {
			respelled = append(respelled, folder.Name)
		}
	}
	taken, err := p.readExactly(ctx, respelled)
	if err != nil {
		return err
	}
	var partitions []*meta.Partition
	for _, folder := range batch {
		if taken[folder.Name] != nil {
			continue
		}
		partition := &meta.Partition{Values: walk.Values(folder.Folder), Location: walk.Join(p.table.Location, folder.Folder)}
		if recorded := recalled.partitions[p.table.PartitionName(partition.Values)].Partition; recorded != nil {
			partition.Details = withoutStatistics(recorded.Details)
		}
		partitions = append(partitions, partition)
	}
	return c.AddEntryPartitions(ctx, entry, partitions)
}

// recallFolders finds the partitions that were dropped from these folders, since their files may have a format of their own.
func (p partitioned) recallFolders(ctx context.Context, c *Client, folders []walk.Partition) (recalled, error) {
	planned := make(meta.PartitionLocations, len(folders))
	for _, folder := range folders {
		planned[p.table.PartitionName(walk.Values(folder.Folder))] = walk.Join(p.table.Location, folder.Folder)
	}
	return p.recall(ctx, c, slices.Collect(maps.Keys(planned)), planned)
}

// withoutStatistics is for a folder that may have other files by now. Hive answers count(*) from statistics that it believes.
func withoutStatistics(details *meta.Table) *meta.Table {
	fresh := details.Clone()
	maps.DeleteFunc(fresh.Properties, func(key, _ string) bool { return meta.IsStatistic(key) })
	return fresh
}

// DiscoverPartitions registers the folders of a logical table, and returns the survey that found them.
func (c *Client) DiscoverPartitions(ctx context.Context, table *meta.Table) (*PartitionSurvey, error) {
	ctx = driver.WithPatience(ctx)
	survey, err := c.SurveyPartitions(ctx, table, SurveyOptions{})
	if err != nil {
		return nil, err
	}
	if recorded, isNew := c.created.Load(table.FullName()); isNew && len(survey.New) > 0 {
		made := recorded.(createdTable)
		made.discovered, made.hasOwnFolder = len(survey.New), false
		c.created.Store(table.FullName(), made)
	}
	_, err = c.RegisterFolders(ctx, table, survey.New, nil)
	return survey, err
}

// sameFolders returns an error unless a table that was read again still has the folders that a survey found for it.
func sameFolders(surveyed, stored *meta.Table) error {
	now := engine.Logical(stored)
	sameKey := func(a, b meta.Column) bool { return strings.EqualFold(a.Name, b.Name) && a.Type == b.Type }
	if now.CreateTime != surveyed.CreateTime || now.Location != surveyed.Location || engine.WhyNoPartitionFolders(now) != "" ||
		!slices.EqualFunc(now.PartitionKeys, surveyed.PartitionKeys, sameKey) {
		return &ConflictError{Reason: "someone replaced, moved or converted " + surveyed.FullName().String() + " since its folders were listed"}
	}
	return nil
}
