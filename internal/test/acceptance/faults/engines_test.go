package faults_test

import (
	"slices"
	"testing"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/lock"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

func TestAnIcebergCommitBetweenOurReadAndOurWriteSurvives(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	m := manage(t, lake, "table", "")
	m.converge(orders)
	commit := func(pointer string) {
		lake.AlterTable("orders", func(table *meta.Table) {
			table.Properties["table_type"], table.Properties[meta.PropertyMetadataLocation] = "ICEBERG", pointer
		})
	}
	commit("/metadata/1.json")
	const alter = "alter_table"

	// A committer that locks has to wait its turn.
	m.succeeded(m.apply(t.Context(), m.plan(orders+`owner = "ops"`), faultproxy.On(alter, 1, faultproxy.Action{BeforeRequest: func() {
		id, acquired, err := lake.Outside.Lock(t.Context(), driver.LockRequest{
			Targets: []driver.LockTarget{{Name: lake.Name("orders"), Exclusive: true}}, User: "spark", Host: "worker", Agent: "Iceberg-1",
		})
		lake.Must(err)
		lake.Must(lake.Outside.Unlock(t.Context(), id))
		Equal(t, "whether the committer gets its lock", acquired, false)
	}})))

	// One that takes no lock relies on compare-and-swap, which Hive 3.1 lacks. There a write without locks is refused.
	if lake.Server.Line == testenv.Line31 {
		m.settings = locking(lock.None)
		says(t, m.apply(t.Context(), m.plan(orders+`owner = "bi"`), nil).errors, "could undo a concurrent commit")
		Equal(t, "writes", m.writes(), nil)
		return
	}
	m.succeeded(m.apply(t.Context(), m.plan(orders+`owner = "bi"`), faultproxy.On(alter, 1, faultproxy.Action{BeforeRequest: func() { commit("/metadata/2.json") }})))
	stored := lake.Table("orders")
	Equal(t, "owner and pointer", stored.Owner+" "+stored.Properties[meta.PropertyMetadataLocation], "bi /metadata/2.json")
}

func TestAnACIDTableIsChangedUnderAWriteIDOnHive4(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode lock.Mode) {
		m := manage(t, New(t).WithDatabase(), "table", locking(mode))
		m.converge(acid + table("orders", id))
		m.succeeded(m.apply(t.Context(), m.plan(acid+table("orders", id, note)), nil))
		want := testenv.IsHive4(m.Server.Line) && mode == lock.InTransaction
		Equal(t, "whether a write id was used", m.proxy.Count("allocate_table_write_ids") == 1 && slices.Contains(m.writes(), "alter_table_req"), want)
		Equal(t, "columns", len(m.Table("orders").Columns), 2)
		m.NothingHeld()
	})
}
