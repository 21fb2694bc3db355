package catalog

import (
	"context"
	"errors"
	"maps"
	"slices"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/undo"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
)

// recordDropped writes the undo record of the partitions that the change drops.
func (p *partitionWrite) recordDropped(ctx context.Context) error {
	var stored []string
	for _, name := range p.plan.Drop {
		if found := p.plan.found[name]; found != nil {
			stored = append(stored, p.table.PartitionName(found.Values))
		}
	}
	if len(stored) == 0 {
		return nil
	}
	if err := p.write.client.checkRestorable(p.table); err != nil {
		return err
	}
	_, err := p.write.client.writeRecord(p.change.Recording.patient(ctx), &undo.Record{Reason: undo.PartitionsDropped, Entry: p.table}, stored)
	return err
}

// recalled has what undo records know of partitions that are being added again.
type recalled struct {
	partitions map[string]undo.Partition
	// spent lists the records of which nothing is left once those partitions are back.
	spent []undo.File
}

// recall finds the newest record of each named partition, in any spelling that read finds, that was at the location where it is planned now.
func (p partitioned) recall(ctx context.Context, c *Client, names []string, planned meta.PartitionLocations) (r recalled, _ error) {
	if len(names) == 0 {
		return r, nil
	}
	files, err := c.Records(ctx, p.table.FullName())
	if errors.Is(err, ErrNoRecords) || errors.Is(err, driver.ErrNoAccessToStorage) {
		return r, nil
	} else if err != nil {
		return r, err
	}
	if files = slices.DeleteFunc(files, func(file undo.File) bool { return file.Reason != undo.PartitionsDropped }); len(files) == 0 {
		return r, nil
	}
	wanted := make(map[string]string, len(names))
	for _, name := range names {
		values, _ := p.table.PartitionValues(name)
		for _, spelling := range append(p.table.OtherSpellings(values), values) {
			wanted[p.table.PartitionName(spelling)] = name
		}
	}
	r.partitions = map[string]undo.Partition{}
	for _, file := range files {
		record, err := c.ReadRecord(ctx, p.table.FullName(), file)
		if err != nil {
			return r, err
		}
		if !meta.SameLocation(record.Location(), engine.Logical(p.table).Location) || len(record.Entry.PartitionKeys) != len(p.table.PartitionKeys) {
			continue
		}
		used := 0
		for partition, err := range record.Partitions() {
			if err != nil {
				return r, err
			}
			name, isWanted := wanted[p.table.PartitionName(partition.Values)]
			if !isWanted || !p.isAt(name, planned[name], partition.Partition) {
				continue
			}
			// The table's columns may have changed since, and the partition would have followed.
			if !slices.Equal(record.Entry.Columns, p.table.Columns) {
				partition.Details.Columns, partition.Statistics = p.table.Columns, nil
			}
			if used++; r.partitions[name].Partition == nil {
				r.partitions[name] = partition
			}
		}
		if used == record.PartitionCount {
			r.spent = append(r.spent, file)
		}
	}
	return r, nil
}

// finishRecall gives the partitions that were added again their column statistics, and spends their records.
func (p *partitionWrite) finishRecall(ctx context.Context) error {
	for _, partition := range p.recalled.partitions {
		if len(partition.Statistics) == 0 {
			continue
		}
		statistics := map[string][]meta.ColumnStatistics{p.table.PartitionName(partition.Values): partition.Statistics}
		if err := p.write.client.restoreStatistics(ctx, p.table, statistics); err != nil {
			return err
		}
	}
	p.write.client.removeRecords(ctx, p.recalled.spent)
	return nil
}

// RecalledPartitions lists those of the partitions that a change adds which get their format and properties from an undo record.
func (c *Client) RecalledPartitions(ctx context.Context, change PartitionChange, added []string) ([]string, error) {
	p, err := c.partitioned(c.storedTable(ctx, change.Table))
	if err != nil {
		return nil, err
	}
	found, err := p.recall(ctx, c, added, change.Planned)
	return slices.Sorted(maps.Keys(found.partitions)), err
}
