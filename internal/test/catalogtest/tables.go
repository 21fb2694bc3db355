package catalogtest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/testenv"
)

// fullSpec declares every part of a table that all backends have.
func (f *fixture) fullSpec() meta.TableSpec {
	spec := f.spec("orders")
	spec.Comment, spec.Owner, spec.Format = new("Two\nlines, "+testenv.NonASCII()), new("ann"), new("text")
	spec.Columns = append(spec.Columns, meta.ColumnSpec{Name: "Tags", Type: "MAP<STRING, DECIMAL(9, 2)>", Comment: new("It's ${x}")})
	spec.Bucketing = &meta.Bucketing{Count: 4, Columns: []string{"id"}, SortBy: []meta.SortColumn{{Name: "id"}, {Name: "note", Descending: true}}}
	spec.Properties, spec.SerdeProperties = map[string]string{"tier": "gold", "empty": ""}, map[string]string{"field.delim": "\x01"}
	return spec
}

func tables(f *fixture) {
	spec := f.fullSpec()
	table := f.create(spec)
	f.must(catalog.CheckStored(spec.Fields(), table))
	f.equal("the type", table.Type, meta.ExternalTable)
	f.equal("the last column", table.Columns[2], meta.Column{Name: "tags", Type: "map<string,decimal(9,2)>", Comment: "It's ${x}"})
	f.equal("it has a creation time", table.CreateTime > 0, true)
	database, err := f.backend.Database(f.ctx, f.db)
	f.must(err)
	f.equal("the default location", table.Location, database.Location+"/orders")
	f.fails("a second create", f.backend.CreateTable(f.ctx, spec.New(user)), driver.ErrExists)

	f.must(f.client().DropTable(f.ctx, spec.FullName(), catalog.DropOptions{}))
	f.lists(f.backend.TableNames, f.db)
}

func alterChangesNoMore(f *fixture) {
	want := f.create(f.fullSpec())
	from, to := f.spec("orders"), f.spec("orders")
	from.Columns, from.Properties = nil, map[string]string{"tier": "gold"}
	to.Columns, to.Properties = nil, map[string]string{"team": "shop"}
	_, err := f.client().UpdateTable(f.ctx, update(from, to))
	f.must(err)

	got := f.table("orders")
	f.equal("the DDL time changes", got.Properties[meta.PropertyLastDDLTime] != want.Properties[meta.PropertyLastDDLTime], true)
	delete(want.Properties, "tier")
	want.Properties["team"], want.Properties[meta.PropertyLastDDLTime], want.Origin = "shop", got.Properties[meta.PropertyLastDDLTime], got.Origin
	f.equal("the table", got, want)
}

// renames lets a backend lack them, if it says so before the write.
func renames(f *fixture) {
	from, to := f.spec("orders"), f.spec("sales")
	f.create(from)
	refusals := f.client().CheckLimits(from.New(user), to.New(user))
	_, err := f.client().UpdateTable(f.ctx, update(from, to))
	if len(refusals) > 0 {
		f.equal("the write fails as foretold", err != nil && err.Error() == refusals[0].Error(), true)
		f.lists(f.backend.TableNames, f.db, "orders")
		return
	}
	f.must(err)
	f.lists(f.backend.TableNames, f.db, "sales")
}

func listsAndBulkReads(f *fixture) {
	var names []string
	var specs []meta.TableSpec
	for i := range 45 {
		names = append(names, fmt.Sprintf("a_name_that_is_long_enough_to_fill_a_request_soon_%d", i))
		specs = append(specs, f.spec(names[i]))
	}
	for _, result := range f.client().CreateTables(f.ctx, specs) {
		f.must(result.Err)
	}
	f.lists(f.backend.TableNames, f.db, names...)

	// The one that is left out starts with the name of another.
	wanted := slices.Delete(slices.Clone(names), 10, 11)
	found, err := f.backend.Tables(f.ctx, f.db, append(slices.Clone(wanted), "absent"))
	f.must(err)
	var got []string
	for _, table := range found {
		got = append(got, table.Name)
		f.equal("the columns of "+table.Name, len(table.Columns), 2)
	}
	f.equal("the tables", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(wanted)))
}

func stalePlan(f *fixture) {
	withTier := func(tier string) meta.TableSpec {
		spec := f.spec("orders")
		spec.Properties = map[string]string{"tier": tier}
		return spec
	}
	f.create(withTier("theirs"))
	_, err := f.client().UpdateTable(f.ctx, update(withTier("old"), withTier("ours")))
	conflict, _ := errors.AsType[*catalog.ConflictError](err)
	f.equal("the conflict names the attribute", conflict != nil && conflict.Attribute == "properties", true)
	f.equal("the tier", f.table("orders").Properties["tier"], "theirs")
}

func racingWriters(f *fixture) {
	const writers, writes = 2, 6
	spec := f.spec("orders")
	want := maps.Clone(f.create(spec).Properties)
	var group errgroup.Group
	for writer := range writers {
		var changes []catalog.TableUpdate
		for write := range writes {
			key, changed := fmt.Sprintf("w%d.%d", writer, write), spec
			want[key] = strconv.Itoa(write)
			changed.Properties = map[string]string{key: want[key]}
			changes = append(changes, update(spec, changed))
		}
		group.Go(func() error {
			for _, change := range changes {
				if _, err := f.client().UpdateTable(f.ctx, change); err != nil {
					return err
				}
			}
			return nil
		})
	}
	f.must(group.Wait())
	got := f.table("orders").Properties
	want[meta.PropertyLastDDLTime] = got[meta.PropertyLastDDLTime]
	f.equal("the properties", got, want)
}
