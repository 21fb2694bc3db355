package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-metastore/internal/catalog/fileimport"
	"terraform-provider-metastore/internal/catalog/undo"
	"terraform-provider-metastore/internal/catalog/walk"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/conversion"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// allPartitions reads an entry's partitions by name, unless it has too many to convert.
func (c *Client) allPartitions(ctx context.Context, entry *meta.Table) (map[string]*meta.Partition, error) {
	all := map[string]*meta.Partition{}
	if len(entry.PartitionKeys) == 0 {
		return all, nil
	}
	p, err := c.partitioned(entry, nil)
	if err != nil {
		return nil, err
	}
	names, err := p.store.PartitionNames(ctx, entry)
	if err != nil {
		return nil, err
	}
	if len(names) > fileimport.MaxPartitions {
		return nil, fileimport.TooLarge(fileimport.MaxPartitions, "partitions")
	}
	_, err = p.locate(ctx, names, func(_ string, partition *meta.Partition) {
		all[entry.PartitionName(partition.Values)] = slimPartition(partition)
	})
	if err == nil && len(all) < len(names) {
		err = finding.Errorf(finding.Retry.Remedy(), "the catalog lists %d partitions of %s, and returned only %d of them", len(names), entry.FullName(), len(all))
	}
	return all, err
}

// slimPartition has only what a conversion needs, and not each partition's copy of the columns.
func slimPartition(p *meta.Partition) *meta.Partition {
	details := &meta.Table{Storage: p.Details.Storage}
	if meta.CacheMarkOf(p.Details.Properties).DirectiveID != 0 {
		details.Properties = p.Details.Properties
	}
	return &meta.Partition{Values: p.Values, Location: p.Location, Details: details}
}

func recordedPartitions(record *undo.Record) (map[string]*meta.Partition, error) {
	all := map[string]*meta.Partition{}
	for partition, err := range record.Partitions() {
		if err != nil {
			return nil, err
		}
		all[record.Entry.PartitionName(partition.Values)] = slimPartition(partition.Partition)
	}
	return all, nil
}

// foldersOf is in the order of the partitions' names, so that each manifest has neighbouring ones.
func foldersOf(hive *meta.Table, partitions map[string]*meta.Partition, folderOf func(*meta.Partition) *conversion.Folder) []*conversion.Folder {
	if len(hive.PartitionKeys) == 0 {
		return []*conversion.Folder{folderOf(nil)}
	}
	return attrs.Convert(slices.Sorted(maps.Keys(partitions)), func(name string) *conversion.Folder { return folderOf(partitions[name]) })
}

// checkFolders refuses the folders that cannot be converted whatever files they have.
func (r *converter) checkFolders(ctx context.Context, partitions map[string]*meta.Partition, folders []*conversion.Folder) error {
	for name, partition := range partitions {
		if err := checkUncached("the partition "+name, partition.Details.Properties); err != nil {
			return err
		}
	}
	database, err := r.client.Database(ctx, r.Name.Database)
	if err != nil {
		return err
	}
	for _, folder := range r.elsewhere(folders) {
		if folder.Location == "" {
			return conversion.Refusal("Its partition %s has no location.", folder.Partition)
		}
		if err := walk.CheckVisible(r.files, database.Location, folder.Location); err != nil {
			return err
		}
	}
	return walk.CheckVisible(r.files, database.Location, r.plan.Hive.Location)
}

// elsewhere picks the folders that are outside the table's own.
func (r *converter) elsewhere(folders []*conversion.Folder) []*conversion.Folder {
	own := evolve.FolderOf(r.plan.Hive)
	return slices.DeleteFunc(slices.Clone(folders), func(folder *conversion.Folder) bool { return own.Holds(evolve.Folder{Location: folder.Location}) })
}

// judgeNeighbours finds the other tables whose files the Iceberg table's maintenance could delete.
func (r *converter) judgeNeighbours(ctx context.Context, folders []*conversion.Folder) (finding.List, error) {
	c, hive := r.client, r.plan.Hive
	after := &meta.Table{Database: hive.Database, Name: hive.Name, Type: meta.ExternalTable, Location: hive.Location, Properties: map[string]string{keyTableType: "ICEBERG"}}
	found, err := c.JudgeFolder(ctx, FolderChange{Before: hive, After: after, Allowed: r.Allowed})
	if err != nil {
		return nil, err
	}
	named := map[meta.Name]bool{r.Name: true}
	for _, folder := range r.elsewhere(folders) {
		place := evolve.Folder{Table: r.Name, Location: folder.Location}
		others, err := c.storedNeighbours(ctx, place, true, func(other evolve.Folder) bool { return !named[other.Table] && other.Holds(place) })
		if err != nil {
			return nil, err
		}
		for _, other := range others {
			named[other.Table] = true
			found = append(found, finding.Finding{Code: finding.CodeFolderShared, Subject: place.NameOf(other), Remedy: finding.Allow.Remedy(), Message: fmt.Sprintf(
				"The partition %s is in the folder of the table %s. Once Iceberg has compacted or deleted its rows, expire_snapshots deletes those files.",
				folder.Partition, other.Table)})
		}
	}
	return found, nil
}
