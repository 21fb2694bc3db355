package move_test

import (
	"encoding/json"
	"slices"
	"testing"

	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

func TestDiffOfTwoLakesBuiltApart(t *testing.T) {
	s := newSides(t)
	s.run(2, "diff").says("$db: the database is only on the first side [missing]")
	s.to.WithDatabase()
	for _, lake := range []*Lake{s.from, s.to} {
		fill(lake, t)
		createEvents(t, open(t, Settings(t, lake.URI)), lake.DB)
	}
	s.run(2, "diff").says("$db.orders: location is", "$db.events: location is")
	s.run(0, "diff", "--ignore-locations", "--partitions").
		says("Compared 1 database, 2 tables, 1 Iceberg table, 1 view, 1 function, 3 partitions: no differences.")
	s.run(2, "diff", "--ignore-locations", "--snapshots").says("$db.events: uuid is", "1 difference.")

	s.to.AlterTable("orders", func(table *meta.Table) {
		table.Owner, table.Properties["numRows"], table.Properties["jdbc.password"] = "bob", "8", "hunter2"
		table.Columns = append(table.Columns, meta.Column{Name: "qty", Type: "int", Comment: "How many"})
	})
	s.from.AddPartitions("orders", "dt=2", "dt=3")
	addConstraint(s.to, t, "managed", meta.Constraint{Type: meta.PrimaryKey, Columns: []string{"id"}})
	commit(t, open(t, Settings(t, s.to.URI)), s.to.DB, "tier")
	s.to.Must(s.to.Outside.DropTable(t.Context(), s.to.Name("recent"), false))
	s.from.Must(s.from.Outside.DropFunction(t.Context(), s.from.Name("mask")))
	s.run(2, "diff", "--ignore-locations", "--partitions").says(
		`$db.orders: columns["qty"] is not set on the first side, and "int" on the second side [changed]`,
		`$db.orders: owner is "tester" on the first side, and "bob"`, `properties["jdbc.password"] is not set`,
		"$db.orders: 2 partitions only on the first side: dt=2, dt=3 [missing]", `$db.managed: constraints["primary_key"]`,
		`$db.events: properties["tier"]`, "$db.recent: the view is only on the first side", "$db.mask: the function is only on the second side [extra]",
		"8 differences.",
	).lacks("hunter2")

	var document struct {
		Findings []struct{ Code, Object, Subject string }
	}
	printed := s.run(2, "diff", "--format", "json", "--name", "ORD*", "--ignore-locations", "--ignore-owners", "--ignore-properties", "jdbc.*")
	s.from.Must(json.Unmarshal([]byte(printed.text), &document))
	Equal(t, "the findings", document.Findings, []struct{ Code, Object, Subject string }{{"changed", "$db.orders", `columns["qty"]`}})
}

func TestDiffOnlyReadsAndNeverTakesAFailureForADifference(t *testing.T) {
	s := newSides(t)
	fill(s.from, t)
	s.run(0, "copy")
	proxy := faultproxy.Start(t, s.to.Server.Addr)
	s.to.URI = proxy.URI
	s.run(0, "diff", "--partitions")
	Equal(t, "the calls that write", slices.DeleteFunc(proxy.Methods(), faultproxy.IsRead), []string{})
	for _, method := range []string{"get_all_tables", "get_partition_names", "get_partitions_by_names", "get_functions", "get_function"} {
		proxy.Reset(faultproxy.Always(method, faultproxy.Action{Fault: faultproxy.Refuse}))
		s.run(1, "diff", "--partitions").says("the second side").lacks("[missing]")
	}
}

func TestMistakesOnTheCommandLine(t *testing.T) {
	s := newSides(t)
	uris := "--uris=" + s.from.URI
	run(t, 1, "diff", uris, "--database", s.from.DB).says("both sides are the same")
	run(t, 1, "diff", uris, "--database", "a*", "--to-database", "b").says("needs one --database")
	run(t, 1, "diff", uris, "--database", s.to.DB, "--to-database", s.to.DB+"_too").says("no such database on either side")
	run(t, 1, "copy", uris, "--database", s.to.DB, "--to-database", s.from.DB).says("no such database in the source")
	run(t, 1, "copy", uris, "--to-uris", s.to.URI).says("copy needs --database")
	s.run(1, "copy", "--rewrite-location", "warehouse").says("is not OLD=NEW")
	s.run(1, "copy", "--kind", "index").says("use table, iceberg, view or function")
}
