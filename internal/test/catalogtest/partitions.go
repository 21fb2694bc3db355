package catalogtest

import (
	"fmt"
	"maps"
	"slices"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/meta"
)

func (f *fixture) hasPartitions(want ...string) {
	f.Helper()
	names, err := f.client().PartitionNames(f.ctx, f.name("orders"))
	f.must(err)
	f.equal("the partitions", names, slices.Sorted(slices.Values(want)))
	has, err := f.backend.HasPartitions(f.ctx, f.name("orders"))
	f.must(err)
	f.equal("whether there are partitions", has, len(want) > 0)
}

func (f *fixture) partition(name string) *meta.Partition {
	f.Helper()
	found, err := f.client().Partitions(f.ctx, f.name("orders"), []string{name, "dt=absent"})
	f.must(err)
	if len(found) != 1 || found[name] == nil {
		f.Fatalf("reading %s gave %v", name, found)
	}
	return found[name]
}

func partitions(f *fixture) {
	const escaped = "dt=a%2Fb%3A c"
	table := f.create(f.spec("orders"))
	f.hasPartitions()
	declared := meta.PartitionLocations{escaped: "", "dt=moved": table.Location + "/old"}
	for day := range 110 {
		declared[fmt.Sprintf("dt=%d", day)] = ""
	}
	_, err := f.client().CreatePartitions(f.ctx, table.FullName(), declared)
	f.must(err)
	f.hasPartitions(slices.Collect(maps.Keys(declared))...)
	partition := f.partition(escaped)
	f.equal("the values", partition.Values, []string{"a/b: c"})
	f.equal("the default location", partition.Location, table.Location+"/"+escaped)
	f.equal("the columns", partition.Columns, table.Columns)

	planned := meta.PartitionLocations{"dt=moved": table.Location + "/new"}
	_, err = f.client().UpdatePartitions(f.ctx, table.FullName(), catalog.PartitionChange{Table: table.FullName(), Prior: declared, Planned: planned, Allowed: evolve.AllowIf(true)})
	f.must(err)
	f.hasPartitions("dt=moved")
	f.equal("the new location", f.partition("dt=moved").Location, table.Location+"/new")
}

func partitionsAreAllOrNone(f *fixture) {
	table := f.create(f.spec("orders"))
	store := f.backend
	f.must(store.AddPartitions(f.ctx, table, []*meta.Partition{{Values: []string{"2"}}}))
	err := store.AddPartitions(f.ctx, table, []*meta.Partition{{Values: []string{"1"}}, {Values: []string{"2"}}, {Values: []string{"3"}}})
	f.fails("adding one that exists", err, driver.ErrExists)
	f.hasPartitions("dt=2")
	f.must(store.DropPartitions(f.ctx, table, [][]string{{"gone"}, {"2"}}))
	f.hasPartitions()
}

func cascade(f *fixture) {
	spec := f.spec("orders")
	f.create(spec)
	_, err := f.client().CreatePartitions(f.ctx, spec.FullName(), meta.PartitionLocations{"dt=1": ""})
	f.must(err)
	before := f.partition("dt=1")
	for i, cascades := range []bool{false, true} {
		wider := spec
		wider.Columns = append(slices.Clone(spec.Columns), meta.ColumnSpec{Name: fmt.Sprintf("c%d", i), Type: "int"})
		change := update(spec, wider)
		change.Cascade = cascades
		table, err := f.client().UpdateTable(f.ctx, change)
		f.must(err)
		want, after := before.Columns, f.partition("dt=1")
		if spec = wider; cascades {
			want = table.Columns
		}
		f.equal("the partition's columns", after.Columns, want)
		f.equal("its location", after.Location, before.Location)
	}
}
