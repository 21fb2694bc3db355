package catalogtest

import (
	"context"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/laketest"
)

// withMetastore has the tests of what only a Hive Metastore does. They keep the one in memory true to the real ones.
var withMetastore = map[string]func(*fixture){
	"locks":             locks,
	"transactions":      transactions,
	"constraints":       constraints,
	"grants":            grants,
	"managed tables":    managedTables,
	"refused alters":    refusedAlters,
	"a stale raw alter": staleAlter,
}

func (f *fixture) metastore() laketest.Metastore { return f.backend.Backend.(laketest.Metastore) }

func (f *fixture) server() driver.Server {
	server, err := f.backend.Server(f.ctx)
	f.must(err)
	return server
}

// lock asks for an exclusive lock on a table, or on the database.
func (f *fixture) lock(object string, transaction int64) (id int64, acquired bool) {
	f.Helper()
	id, acquired, err := f.metastore().Lock(f.ctx, driver.LockRequest{
		Targets: []driver.LockTarget{{Name: f.name(object), Exclusive: true}}, Transaction: transaction, User: user, Host: "host", Agent: "agent",
	})
	f.must(err)
	return id, acquired
}

func (f *fixture) listedLocks() []driver.Lock {
	listed, err := f.metastore().LocksIn(f.ctx, f.db)
	f.must(err)
	return listed
}

func locks(f *fixture) {
	store := f.metastore()
	first, isFirst := f.lock("orders", 0)
	other, isOther := f.lock("items", 0)
	second, isSecond := f.lock("orders", 0)
	whole, isWhole := f.lock("", 0)
	f.equal("which are granted", []bool{isFirst, isOther, isSecond, isWhole}, []bool{true, true, false, false})
	f.must(store.Heartbeat(f.ctx, 0, first))
	listed := f.listedLocks()
	held := listed[slices.IndexFunc(listed, func(l driver.Lock) bool { return l.ID == first })]
	f.equal("the listed lock", []any{len(listed), held.Name, held.Type, held.Acquired, held.Agent, held.LastHeartbeat.IsZero()},
		[]any{4, f.name("orders"), "exclusive", true, "agent", false})
	for _, id := range []int64{whole, second, other, first, first} {
		f.must(store.Unlock(f.ctx, id))
	}
	f.equal("the locks left", len(f.listedLocks()), 0)
	f.fails("the heartbeat of a freed lock", store.Heartbeat(f.ctx, 0, first), driver.ErrRefused)
}

func transactions(f *fixture) {
	store := f.metastore()
	for _, end := range []func(context.Context, int64) error{store.CommitTransaction, store.AbortTransaction} {
		transaction, err := store.OpenTransaction(f.ctx, user, "host")
		f.must(err)
		id, _ := f.lock("orders", transaction)
		f.must(store.Heartbeat(f.ctx, transaction, id))
		f.fails("freeing a transaction's lock", store.Unlock(f.ctx, id), driver.ErrRefused)
		f.must(end(f.ctx, transaction))
		f.equal("the locks left", len(f.listedLocks()), 0)
		f.fails("the heartbeat of a transaction that has ended", store.Heartbeat(f.ctx, transaction, id), driver.ErrRefused)
	}
}

func constraints(f *fixture) {
	store := f.metastore()
	f.create(f.spec("orders"))
	f.create(f.spec("items"))
	key := driver.TableConstraint{Table: f.name("orders"), Constraint: meta.Constraint{Type: meta.PrimaryKey, Name: f.db + "_pk", Columns: []string{"id"}}}
	reference := driver.TableConstraint{Table: f.name("items"), Constraint: meta.Constraint{
		Type: meta.ForeignKey, Name: f.db + "_fk", Columns: key.Columns, ReferencedTable: key.Table, ReferencedColumns: key.Columns,
	}}
	if f.server().Catalogs { // Hive 2.3 does not look.
		f.fails("a foreign key without a key", store.AddConstraint(f.ctx, reference), driver.ErrRefused)
	}
	f.must(store.AddConstraint(f.ctx, key))
	f.must(store.AddConstraint(f.ctx, reference))
	own, err := store.Constraints(f.ctx, key.Table)
	f.must(err)
	references, err := store.ReferencesTo(f.ctx, key.Table)
	f.must(err)
	f.equal("the constraints", []any{own, references}, []any{[]meta.Constraint{key.Constraint}, []driver.TableConstraint{reference}})

	f.must(store.DropTable(f.ctx, key.Table, false))
	own, err = store.Constraints(f.ctx, reference.Table)
	f.must(err)
	f.equal("the foreign keys to a dropped table", len(own), 0)
}

func grants(f *fixture) {
	store, ann := f.metastore(), meta.Principal{Type: "user", Name: "ann"}
	grant := func(table string) error {
		return store.Grant(f.ctx, []meta.Grant{{Principal: ann, Object: f.name(table), Privilege: "SELECT", Grantor: meta.Principal{Type: "user", Name: user}}})
	}
	count := func(table string) int {
		rows, err := store.Grants(f.ctx, f.name(table), "")
		f.must(err)
		return len(rows)
	}
	f.must(grant("orders"))
	before := f.create(f.spec("orders"))
	f.equal("the rows of a grant on a missing table", count("orders"), 0)
	f.must(grant("orders"))
	f.fails("a second grant", grant("orders"), driver.ErrRefused)

	after := before.Clone()
	after.Name = "sales"
	f.must(store.AlterTable(f.ctx, before, after, driver.AlterOptions{}))
	f.equal("the rows after a rename", []int{count("orders"), count("sales")}, []int{0, 1})
	f.must(store.DropTable(f.ctx, after.FullName(), false))
	f.create(f.spec("sales"))
	f.equal("the rows after a drop", count("sales"), 0)
}

func managedTables(f *fixture) {
	spec := f.spec("orders")
	spec.External = new(false)
	before := f.create(spec)
	f.equal("whether it is translated", before.IsTranslated(), f.server().PurgesExternalTables)
	f.must(f.backend.AddPartitions(f.ctx, before, []*meta.Partition{{Values: []string{"1"}}}))
	f.must(f.files.Create(f.ctx, before.Location+"/dt=1/rows", []byte("1")))

	after := before.Clone()
	after.Name = "sales"
	err := f.backend.AlterTable(f.ctx, before, after, driver.AlterOptions{})
	// On a busy Derby this rename can lose a deadlock to another test's call. The server then undoes all of it.
	for tries := 1; tries < 3 && err != nil && strings.Contains(err.Error(), "rolling back to savepoint"); tries++ {
		err = f.backend.AlterTable(f.ctx, before, after, driver.AlterOptions{})
	}
	f.must(err)
	renamed := f.table("sales")
	moved, err := f.backend.Partitions(f.ctx, renamed, [][]string{{"1"}})
	f.must(err)
	folder := before.Location[:len(before.Location)-len("orders")] + "sales"
	holdsFiles := func() bool {
		holds, err := driver.HoldsFiles(f.ctx, f.files, folder)
		f.must(err)
		return holds
	}
	f.equal("where a rename leaves it", []any{renamed.Location, moved[0].Location, holdsFiles()}, []any{folder, folder + "/dt=1", true})
	f.must(f.backend.DropTable(f.ctx, renamed.FullName(), true))
	f.equal("whether files are left", holdsFiles(), false)
}

func refusedAlters(f *fixture) {
	before := f.create(f.spec("orders"))
	f.create(f.spec("sales"))
	for what, edit := range map[string]func(*meta.Table){
		"a new partition key":            func(t *meta.Table) { t.PartitionKeys = append(t.PartitionKeys, meta.Column{Name: "hour", Type: "int"}) },
		"a name that is taken":           func(t *meta.Table) { t.Name = "sales" },
		"a database that does not exist": func(t *meta.Table) { t.Database += "_absent" },
	} {
		after := before.Clone()
		edit(after)
		f.fails(what, f.backend.AlterTable(f.ctx, before, after, driver.AlterOptions{}), driver.ErrRefused)
	}
}

func staleAlter(f *fixture) {
	before := f.create(f.spec("orders"))
	after := before.Clone()
	after.Comment = "New"
	f.must(f.backend.AlterTable(f.ctx, before, after, driver.AlterOptions{}))
	if f.server().CompareAndSwap {
		f.fails("an alter of an older version", f.backend.AlterTable(f.ctx, before, after, driver.AlterOptions{}), driver.ErrModified)
	}
}
