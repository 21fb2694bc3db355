package filestest

import (
	"fmt"
	"slices"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/delta"
	"terraform-provider-metastore/internal/parallel"
	"terraform-provider-metastore/internal/test/deltalogtest"
)

func (s suite) listingAfter() {
	for _, name := range []string{"09.json", "10.crc", "10.json", "_last"} {
		s.create(name, "x")
	}
	var later []string
	for file, err := range s.Files.ListAfter(s.ctx, s.Root, "10") {
		if s.must(err); file.Name != "09.json" {
			later = append(later, file.Name)
		}
	}
	s.equal("the later names", slices.Sorted(slices.Values(later)), []string{"10.crc", "10.json", "_last"})
}

// conditional is storage on which no engine runs.
type conditional struct{ driver.Files }

func (c conditional) ContestedCreate(folder string) (_ driver.CreateFunc, isSafe bool) {
	create, _ := c.Files.ContestedCreate(folder)
	return create, true
}

// deltaLog replaces a table at once with one whose commit is as long, and then races for the versions of that one.
func (s suite) deltaLog() {
	table := deltalogtest.At(s.t, conditional{s.Files}, s.Root).Declared(delta.Spec{Columns: deltalogtest.Columns("a int")})
	first := table.Current().Snapshot
	isUnchanged := func() bool {
		unchanged, err := table.Unchanged(s.ctx, first.Stamp)
		s.must(err)
		return unchanged
	}
	s.equal("the log is unchanged", isUnchanged(), true)
	s.must(table.Discard(s.ctx, first))
	table.Declared(delta.Spec{Columns: deltalogtest.Columns("b int")})
	s.equal("another table's log is unchanged", isUnchanged(), false)

	for _, err := range parallel.Map(3, []string{"x", "y", "z"}, func(key string) error {
		_, err := table.Change(delta.Spec{Properties: map[string]string{key: "1"}}, delta.Options{})
		return err
	}) {
		s.must(err)
	}
	current := table.Current()
	s.equal("the table", fmt.Sprint(current.Snapshot.Version, current.Adopt(nil).Properties), "3 map[x:1 y:1 z:1]")
}
