package catalog

import (
	"context"
	"maps"
	"slices"

	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// read finds each named partition under that name or, failing that, under another spelling of the same values.
func (p partitioned) read(ctx context.Context, names []string) (map[string]*meta.Partition, error) {
	found, err := p.readExactly(ctx, names)
	if err != nil {
		return nil, err
	}
	spelledAs := map[string][]string{}
	for _, name := range names {
		values, err := p.table.PartitionValues(name)
		if err != nil || found[name] != nil {
			continue
		}
		for _, spelling := range p.table.OtherSpellings(values) {
			other := p.table.PartitionName(spelling)
			spelledAs[other] = append(spelledAs[other], name)
		}
	}
	others, err := p.readExactly(ctx, slices.Sorted(maps.Keys(spelledAs)))
	for _, other := range slices.Sorted(maps.Keys(others)) {
		for _, name := range spelledAs[other] {
			found[name] = others[other]
		}
	}
	return found, err
}

// canonicalName is the same for all the spellings of a partition.
func (p partitioned) canonicalName(name string) string {
	values, err := p.table.PartitionValues(name)
	if err != nil {
		return name
	}
	return p.table.PartitionName(p.table.CanonicalValues(values))
}

// settleSpellings refuses a new name beside another for the same partition, and keeps a partition whose name is only
// spelled anew.
func (p partitioned) settleSpellings(change PartitionChange, plan *PartitionPlan) error {
	declared := make(map[string]string, len(change.Planned))
	for _, name := range slices.Sorted(maps.Keys(change.Planned)) {
		canonical := p.canonicalName(name)
		other := declared[canonical]
		_, hadName := change.Prior[name]
		_, hadOther := change.Prior[other]
		if other != "" && (!hadName || !hadOther) {
			return finding.Errorf(finding.Remedy{}, "%q and %q are the same partition, given the types of the keys. Keep one", other, name).At("partitions")
		}
		declared[canonical] = name
	}
	plan.Drop = slices.DeleteFunc(plan.Drop, func(name string) bool {
		successor := plan.found[declared[p.canonicalName(name)]]
		return successor != nil && slices.Equal(successor.Values, plan.found[name].Values)
	})
	return nil
}

// newPartition has its values as engines spell them, and its folder as it was declared, since that is where the files are.
func (p partitioned) newPartition(name, location string) *meta.Partition {
	values, _ := p.table.PartitionValues(name)
	canonical := p.table.CanonicalValues(values)
	if !slices.Equal(values, canonical) {
		location = p.location(name, location)
	}
	return &meta.Partition{Values: canonical, Location: location}
}
