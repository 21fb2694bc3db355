package move_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/gluetest"
	"terraform-provider-metastore/internal/test/testenv"
	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

// whole is all of an entry but its database, and what each server notes for itself.
func whole(entry *meta.Table) meta.Table {
	copied := *entry.Clone()
	copied.Database, copied.Origin, copied.CreateTime = "", nil, 0
	maps.DeleteFunc(copied.Properties, func(key, _ string) bool {
		return meta.MatchPattern("transient_lastDdlTime|COLUMN_STATS_ACCURATE|numFiles*|totalSize", key)
	})
	return copied
}

func (s sides) hasWholeEntries() {
	s.t.Helper()
	for _, name := range []string{"orders", "recent"} {
		Equal(s.t, name, whole(s.to.Table(name)), whole(s.from.Table(name)))
	}
	Equal(s.t, "the partitions", s.to.PartitionNames("orders"), s.from.PartitionNames("orders"))
	for _, name := range []string{"dt=1", "dt=a%2Fb ü", "dt=old"} {
		Equal(s.t, name, whole(s.to.Partition("orders", name).Details), whole(s.from.Partition("orders", name).Details))
	}
	function, err := s.to.Outside.Function(s.t.Context(), s.to.Name("mask"))
	s.to.Must(err)
	Equal(s.t, "the function", []string{function.ClassName, function.Owner, function.OwnerType}, []string{"a.Mask", "ops", "role"})
}

func TestACopyHasWholeEntriesAndCannotDeleteTheSourcesFiles(t *testing.T) {
	s := newSides(t)
	fill(s.from, t)
	addConstraint(s.from, t, "orders", meta.Constraint{Type: meta.PrimaryKey, Columns: []string{"id"}})
	addConstraint(s.from, t, "managed", meta.Constraint{
		Type: meta.ForeignKey, Columns: []string{"id"}, ReferencedTable: s.from.Name("orders"), ReferencedColumns: []string{"id"},
	})
	survives := s.from.PutFile("managed")
	const everything = "1 database, 2 tables, 1 view, 1 function, 3 partitions, 2 constraints."

	s.run(0, "copy", "--dry-run").says("Would copy "+everything, "$db.orders: create 3 partitions")
	exists, _ := driver.Exists(s.to.Outside.Database(t.Context(), s.to.DB))
	Equal(t, "a dry run made the database", exists, false)

	s.run(0, "copy").says("Copied "+everything, "no differences", "[made_external]", "[own_location]", "[view_reads_source]")
	s.hasWholeEntries()
	Equal(t, "what only the entry says", s.to.Table("orders").Extras, meta.Extras{
		Retention: 30, Compressed: true, SerdeName: "own", StorageProperties: map[string]string{"theirs": "1"},
	})
	Equal(t, "the old partition's format", s.to.Partition("orders", "dt=old").Details.Storage.Format(), "text")
	keys, err := s.to.Outside.Constraints(t.Context(), s.to.Name("managed"))
	s.to.Must(err)
	Equal(t, "the foreign key's table", keys[0].ReferencedTable, s.to.Name("orders"))
	s.run(0, "diff", "--partitions")
	s.run(0, "copy").says("Copied nothing.")

	Equal(t, "the databases share a folder", s.to.Database().Location == s.from.Database().Location, false)
	Equal(t, "the copy's location", s.to.Table("managed").Location, s.from.Table("managed").Location)
	s.to.Must(s.to.Outside.DropTable(t.Context(), s.to.Name("managed"), true))
	Equal(t, "the source's file survives a drop with data", survives(), true)
}

func TestACopyCatchesUpAndOverwritesOnlyWhenAsked(t *testing.T) {
	s := newSides(t)
	fill(s.from, t)
	addConstraint(s.from, t, "managed", meta.Constraint{Type: meta.PrimaryKey, Columns: []string{"id"}})
	s.run(0, "copy")
	created := s.to.Table("orders").CreateTime

	s.from.AddPartitions("orders", "dt=2")
	s.run(0, "copy").says("Copied 1 partition.")

	for _, name := range []string{"orders", "managed"} {
		s.to.AlterTable(name, func(table *meta.Table) { table.Comment = "Edited here" })
	}
	s.from.AlterTable("orders", func(table *meta.Table) { table.Columns = append(table.Columns, meta.Column{Name: "qty", Type: "int"}) })
	moved := s.from.Partition("orders", "dt=1")
	moved.Location = "file:" + t.TempDir()
	s.from.Must(s.from.Outside.AlterPartitions(t.Context(), s.from.Table("orders"), []*meta.Partition{moved}))
	s.from.AlterDatabase(func(d *meta.Database) { d.Properties["impala_registered_function_hash(STRING)"] = "AAEC" })
	s.to.AddPartitions("orders", "dt=theirs")
	s.run(2, "copy").says("Copied nothing.", "$db.orders: left as it is", "Add --overwrite", "1 partition only in the target: dt=theirs")
	Equal(t, "the comment", s.to.Table("orders").Comment, "Edited here")

	s.run(2, "copy", "--overwrite").says("$db: replace database", "$db.orders: replace 1 partition", "dt=theirs", "1 difference.")
	s.to.Must(s.to.Outside.DropPartitions(t.Context(), s.to.Table("orders"), [][]string{{"theirs"}}))
	s.hasWholeEntries()
	Equal(t, "the database's properties", s.to.Database().Properties, s.from.Database().Properties)
	Equal(t, "the creation time", s.to.Table("orders").CreateTime, created)
	Equal(t, "the locks left", len(s.to.Locks()), 0)
}

func TestWhatACopyWouldBreakIsListedAndLeft(t *testing.T) {
	s := newSides(t)
	fill(s.from, t)
	s.to.Must(s.to.Outside.CreateDatabase(t.Context(), &meta.Database{Name: s.to.DB, Location: s.from.Database().Location}))
	unpartitioned := s.to.Orders()
	unpartitioned.PartitionKeys = nil
	s.to.CreateTable(unpartitioned)
	owner := s.from.Table("managed")
	owner.Database, owner.Origin, owner.Type = s.to.DB, nil, meta.ExternalTable
	owner.Properties = map[string]string{meta.PropertyExternal: "TRUE", meta.PropertyPurge: "true"}
	s.to.CreateTable(owner)
	s.run(2, "copy").says("$db.managed: left as it is: the target has it with another owner of its files", "[shared_folder]")
	s.run(2, "copy", "--overwrite").says("$db.orders: not copied: the target's table has other partition keys", "$db.managed: replace table")
	Equal(t, "the copy purges", s.to.Table("managed").Purges(), false)

	if s.from.Server.Line != testenv.Line23 {
		s.from.CreateTable(meta.TableSpec{
			Database: s.from.DB, Name: "acid", External: new(false), Format: new("orc"), Columns: []meta.ColumnSpec{{Name: "id", Type: "int"}},
			Properties: map[string]string{meta.PropertyTransactional: "true"},
		}.New(User))
		s.run(2, "copy", "--name", "acid").says("$db.acid: not copied", "ACID")
		Equal(t, "the ACID table was copied", s.to.HasTable("acid"), false)
	}
}

func TestLocationsAreRewritten(t *testing.T) {
	s := newSides(t)
	fill(s.from, t)
	root := "file:" + t.TempDir() + "/new"
	rule := "--rewrite-location=" + s.from.Database().Location + "/=" + root
	s.run(0, "copy", rule).lacks("own_location")
	Equal(t, "the locations", []string{
		s.to.Database().Location, s.to.Table("orders").Location, s.to.Partition("orders", "dt=1").Location, s.to.Partition("orders", "dt=old").Location,
	}, []string{root, root + "/orders", root + "/orders/dt=1", s.from.Partition("orders", "dt=old").Location})
	s.run(0, "diff", "--partitions", rule)
	s.run(2, "diff", "--partitions").says("2 partitions changed (dt=1, dt=a%2Fb ü). In dt=1, location is")
}

func TestASecondRunFinishesAfterAFault(t *testing.T) {
	for _, fault := range []faultproxy.Fault{faultproxy.LoseReply, faultproxy.Refuse} {
		t.Run(string(fault), func(t *testing.T) {
			s := newSides(t)
			fill(s.from, t)
			for day := 0; day < 250; day += 125 {
				names := make([]string, 125)
				for i := range names {
					names[i] = fmt.Sprint("dt=d", day+i)
				}
				s.from.AddPartitions("orders", names...)
			}
			proxy := faultproxy.Start(t, s.to.Server.Addr)
			s.to.URI = proxy.URI
			proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
				if call.Nth == 1 && (strings.HasPrefix(call.Method, "add_partitions") || call.Method == "create_function") ||
					strings.HasPrefix(call.Method, "create_table") && call.Mentions("managed") {
					return faultproxy.Action{Fault: fault}
				}
				return faultproxy.Action{}
			})
			if fault == faultproxy.Refuse {
				s.run(1, "copy").says("3 objects could not be copied", "$db.recent: create view", "Run the command again")
				proxy.Reset(nil)
			}
			s.run(0, "copy").says("253 partitions: no differences")
			s.hasWholeEntries()
		})
	}
}

func TestToGlueAndBack(t *testing.T) {
	s := newSides(t)
	fill(s.from, t)
	createEvents(t, open(t, Settings(t, s.from.URI)), s.from.DB)
	glue := gluetest.Start(t)
	there := []string{"--uris", s.from.URI, "--database", s.from.DB, "--to-glue-endpoint", glue.URL}
	run(t, 0, append([]string{"copy", "--iceberg", "share"}, there...)...).says("no differences", "a Glue database has no owner")
	run(t, 0, append([]string{"diff", "--partitions", "--snapshots"}, there...)...)
	stored := gluetest.Moto(t, "GetPartition", `{"DatabaseName": %q, "TableName": "orders", "PartitionValues": ["old"]}`, s.from.DB)
	Equal(t, "the partition's delimiter", stored.At("Partition", "StorageDescriptor", "SerdeInfo", "Parameters", "field.delim"), "|")

	// Glue's tables often lack the parameter without which a metastore takes them as managed.
	gluetest.Moto(t, "CreateTable", `{"DatabaseName": %q, "TableInput": {"Name": "crawled", "TableType": "EXTERNAL_TABLE", "Description": "Theirs",
		"StorageDescriptor": {"Location": %q, "Columns": [{"Name": "ID", "Type": "int"}]}}}`, s.from.DB, "file:"+t.TempDir())
	run(t, 0, "copy", "--iceberg", "share", "--glue-endpoint", glue.URL, "--database", s.from.DB, "--to-uris", s.to.URI, "--to-database", s.to.DB).
		says("crawled: Glue's own description is left out")
	s.hasWholeEntries()
	Equal(t, "the crawled table is external", s.to.Table("crawled").IsExternal(), true)
	Equal(t, "the pointer", pointer(s.to.Table("events")), pointer(s.from.Table("events")))

	addConstraint(s.from, t, "orders", meta.Constraint{Type: meta.PrimaryKey, Columns: []string{"id"}})
	s.from.AlterTable("managed", func(table *meta.Table) { table.Columns[0].Comment = "Two\nlines" })
	run(t, 2, append([]string{"copy", "--overwrite"}, there...)...).
		says("the constraint primary_key is left out", "managed: not copied: the comment of column id has a line break")
}
