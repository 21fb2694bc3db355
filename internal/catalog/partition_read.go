package catalog

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/parallel"
)

// PartitionsPerCall is how many one call reads or writes. It keeps each call short, and below the limit that some
// servers set on a request for partitions.
const PartitionsPerCall = 100

// partitioned is a stored table with the means to reach its partitions.
type partitioned struct {
	store driver.PartitionStore
	table *meta.Table
}

func (c *Client) partitioned(stored *meta.Table, err error) (partitioned, error) {
	store, ok := c.backend.(driver.PartitionStore)
	switch {
	case !ok:
		err = fmt.Errorf("partitions are %w", driver.ErrUnsupported)
	case err == nil && stored.IsView():
		err = fmt.Errorf("%s is a view, and only a table's partitions can be managed", stored.FullName())
	}
	return partitioned{store, stored}, err
}

// PartitionNames lists all of a table's partitions in order, or returns ErrNotFound for a missing table.
func (c *Client) PartitionNames(ctx context.Context, table meta.Name) ([]string, error) {
	p, err := c.partitioned(c.storedTable(ctx, table))
	if err != nil {
		return nil, err
	}
	return sorted(p.store.PartitionNames(ctx, p.table))
}

// Partitions reads the named partitions and no others, past the cache. It returns those that exist, by their clean
// names, or ErrNotFound for a missing table.
func (c *Client) Partitions(ctx context.Context, table meta.Name, names []string) (map[string]*meta.Partition, error) {
	p, err := c.partitioned(c.storedTable(ctx, table))
	if err != nil {
		return nil, err
	}
	return p.read(ctx, names)
}

func (p partitioned) readExactly(ctx context.Context, names []string) (map[string]*meta.Partition, error) {
	found := make(map[string]*meta.Partition, len(names))
	for chunk := range slices.Chunk(p.values(names), PartitionsPerCall) {
		partitions, err := p.store.Partitions(ctx, p.table, chunk)
		if err != nil {
			return nil, err
		}
		for _, partition := range partitions {
			found[p.table.PartitionName(partition.Values)] = partition
		}
	}
	return found, nil
}

// values leaves out the names that do not fit the table's keys, since no such partition can exist.
func (p partitioned) values(names []string) [][]string {
	var all [][]string
	for _, name := range names {
		if values, err := p.table.PartitionValues(name); err == nil {
			all = append(all, values)
		}
	}
	return all
}

// PlacedPartition is a partition's name in the catalog, with its location there.
type PlacedPartition struct{ Name, Location string }

func (p PlacedPartition) name() string { return p.Name }

// locate reads partitions a few calls at a time, and keeps only their locations. visit may be nil.
func (p partitioned) locate(ctx context.Context, names []string, visit func(name string, partition *meta.Partition)) (placed []PlacedPartition, _ error) {
	for step := range slices.Chunk(names, PartitionsPerCall*batchesInMemory) {
		chunks := slices.Collect(slices.Chunk(step, PartitionsPerCall))
		batches, err := parallel.Try(ctx, parallelReads, chunks, p.readExactly)
		if err != nil {
			return nil, err
		}
		for i, chunk := range chunks {
			for _, name := range chunk {
				partition := batches[i][meta.CleanPartitionName(name)]
				if partition == nil {
					continue
				}
				if placed = append(placed, PlacedPartition{name, partition.Location}); visit != nil {
					visit(name, partition)
				}
			}
		}
	}
	return placed, nil
}

// PartitionLocations reads all of a table's partitions, and needs no storage.
func (c *Client) PartitionLocations(ctx context.Context, name meta.Name) ([]PlacedPartition, error) {
	p, err := c.partitioned(c.backend.Table(ctx, name))
	if err != nil {
		return nil, err
	}
	names, err := p.store.PartitionNames(ctx, p.table)
	if err != nil {
		return nil, err
	}
	return p.locate(ctx, names, nil)
}
