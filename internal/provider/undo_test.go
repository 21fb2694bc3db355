package provider_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/cli"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/inprocess"
	"terraform-provider-metastore/internal/test/laketest"
	"terraform-provider-metastore/internal/test/memory"
)

const (
	forced          = "force_destroy = true"
	ordersStatement = "orders (id bigint, note string) PARTITIONED BY (dt string) STORED AS PARQUET"
)

// ordersWays declare the table orders so that it may be dropped, and declare that it is to go.
var ordersWays = map[string]struct{ with, without string }{
	"resource": {orders(forced), ""},
	"set":      {set(`force_destroy = ["orders"]`, ordersStatement), set("force_destroy = [\"orders\"]\ndrop = [\"orders\"]")},
}

// fillOrders does to the table what engines and administrators do.
func (p *project) fillOrders() {
	ctx := p.t.Context()
	p.AddPartitions("orders", "dt=1", "dt=a%2Fb")
	old := p.Table("orders").Clone()
	old.Origin, old.Columns, old.Properties = nil, old.Columns[:1], map[string]string{"numRows": "7", "fs.s3a.secret.key": "hunter2"}
	old.Storage, _ = meta.StorageOf("orc")
	p.Must(p.Outside.AddPartitions(ctx, p.Table("orders"), []*meta.Partition{{Values: []string{"0"}, Location: "file:/archive/0", Details: old}}))
	p.AlterTable("orders", func(t *meta.Table) { t.Properties["numRows"], t.Properties["password"] = "200", "hunter2" })
	key := meta.Constraint{Type: meta.PrimaryKey, Name: "pk", Columns: []string{"id"}}
	p.Must(p.Outside.AddConstraint(ctx, driver.TableConstraint{Table: p.Name("orders"), Constraint: key}))
	p.create("lines", nil)
	reference := meta.Constraint{Type: meta.ForeignKey, Name: "fk", Columns: []string{"id"}, ReferencedTable: p.Name("orders"), ReferencedColumns: []string{"id"}}
	p.Must(p.Outside.AddConstraint(ctx, driver.TableConstraint{Table: p.Name("lines"), Constraint: reference}))
	ann, admin := meta.Principal{Type: "user", Name: "ann"}, meta.Principal{Type: "user", Name: "admin"}
	p.Must(p.Outside.Grant(ctx, []meta.Grant{
		{Principal: ann, Object: p.Name("orders"), Privilege: "SELECT", Grantor: admin},
		{Principal: ann, Object: p.Name("orders"), Column: "note", Privilege: "UPDATE", Grantor: admin, GrantOption: true},
	}))
}

// whole is all that the server knows of a table, but for its times and its secrets.
func (p *project) whole(name string) string {
	describe := func(t *meta.Table) string {
		properties := maps.Clone(t.Properties)
		maps.DeleteFunc(properties, func(key, value string) bool { return key == meta.PropertyLastDDLTime || value == "hunter2" })
		return fmt.Sprintln(t.Type, t.Owner, t.Location, t.Columns, t.PartitionKeys, t.Storage, t.SerdeProperties, properties)
	}
	text := describe(p.Table(name))
	for _, partition := range p.PartitionNames(name) {
		text += partition + ": " + describe(p.Partition(name, partition).Details)
	}
	constraints, err := p.Outside.Constraints(p.t.Context(), p.Name(name))
	references, err2 := p.Outside.ReferencesTo(p.t.Context(), p.Name(name))
	grants, err3 := p.Outside.GrantsTo(p.t.Context(), meta.Principal{})
	p.Must(errors.Join(err, err2, err3))
	return text + fmt.Sprintln(constraints, references, grants)
}

func (p *project) records() []string {
	return p.Server.Files.Under(p.Database().Location + "/.metastore-undo")
}

// command runs the program, and expects its exit status.
func (p *project) command(status int, arguments ...string) string {
	p.t.Helper()
	var text strings.Builder
	if got := cli.Run(p.Context, append(arguments, "--uris", p.Server.URI), &text, &text); got != status {
		p.t.Fatalf("%v: status %d, want %d:\n%s", arguments, got, status, &text)
	}
	return text.String()
}

func (p *project) mentions(text string, phrases ...string) {
	p.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			p.t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func TestRevertBringsATableBackWhole(t *testing.T) {
	for name, way := range ordersWays {
		subScenario(t, name, func(p *project) {
			p.declare(way.with).applies()
			p.fillOrders()
			before := p.whole("orders")
			p.declare(way.without).applies().lacks("not_undoable")
			p.equal("the table is there", p.HasTable("orders"), false)
			p.equal("records", len(p.records()), 1)

			plan := p.declare(way.with).plans().says("will restore it", "3 partitions come back", "outside the table's folder: file:/archive/0",
				"user ann regains UPDATE (note) with grant option", `does not have properties["password"]`).lacks("hunter2")
			for _, mode := range []string{"--offline=false", "--offline"} {
				p.mentions(p.command(0, "review", mode, "--dir", p.Dir, plan.Save()), "shop.orders: restore table", "user ann regains SELECT on orders")
			}
			plan.applied().hasErrors(0)
			p.equal("the table", p.whole("orders"), before)
			p.equal("its secret", p.Table("orders").Properties["password"], "")
			p.equal("records", len(p.records()), 0)

			p.Server.Files.Reset()
			p.plansNothing()
			p.equal("calls to storage in a plan without changes", len(p.Server.Files.Made()), 0)
		})
	}
}

func TestRestoreMakesTheSafeChanges(t *testing.T) {
	scenario(t, func(p *project) {
		p.declare(table("t", "id int", `properties = { password = "declared" }`)).applies()
		p.AlterTable("t", func(t *meta.Table) { t.Properties["tier"] = "gold" })
		p.declare().applies()
		p.declare(table("t", "id int, more string", `comment = "Back"`, `properties = { password = "declared" }`)).applies().says("will restore it")
		p.hasColumns("t", "id int, more string")
		stored := p.Table("t")
		p.equal("the table", []string{stored.Comment, stored.Properties["tier"], stored.Properties["password"]}, []string{"Back", "gold", "declared"})
		p.plansNothing()
	})
}

func TestRevertKeepsHeldDrift(t *testing.T) {
	scenario(t, func(p *project) {
		p.declare(table("t", "id int", forced)).applies()
		p.AlterTable("t", func(t *meta.Table) { t.Columns = append(t.Columns, meta.Column{Name: "hotfix", Type: "string"}) })
		p.declare().applies()
		p.declare(table("t", "id int", forced)).applies()
		p.applies().says("held_drift")
		p.hasColumns("t", "id int, hotfix string")
	})
}

func TestRevertKeepsHeldDriftAfterAColumnOfOurOwn(t *testing.T) {
	ways := map[string]struct {
		with    func(columns string) string
		without string
	}{
		"resource": {func(columns string) string { return table("t", columns, forced) }, ""},
		"set":      {func(columns string) string { return set(`force_destroy = ["t"]`, "t ("+columns+")") }, set("force_destroy = [\"t\"]\ndrop = [\"t\"]")},
	}
	for name, way := range ways {
		subScenario(t, name, func(p *project) {
			p.declare(way.with("id int")).applies()
			p.AlterTable("t", func(t *meta.Table) {
				t.Columns = append(t.Columns, meta.Column{Name: "hotfix", Type: "string", Comment: "Theirs"})
			})
			p.declare(way.with("id int, ours date")).applies()
			before := p.whole("t")
			p.declare(way.without).applies()
			p.declare(way.with("id int, ours date")).applies().says("will restore it")
			p.applies().says("held_drift")
			p.equal("the table", p.whole("t"), before)
		})
	}
}

func TestRevertBringsAnIcebergTableBack(t *testing.T) {
	for name, way := range map[string][2]string{
		"resource": {icebergTable("t", "id int", forced), ""},
		"set":      {namedSet("s", []string{"t (id int) USING iceberg"}, `force_destroy = ["t"]`), namedSet("s", nil, `force_destroy = ["t"]`, `drop = ["t"]`)},
	} {
		subScenario(t, name, func(p *project) {
			p.declare(way[0]).applies()
			p.CommitIceberg("t", laketest.AddSnapshot)
			before := p.IcebergMetadata("t")
			p.declare(way[1]).applies()
			p.declare(way[0]).applies().says("history, branches and tags")
			p.equal("the metadata", p.IcebergMetadata("t"), before)
			p.plansNothing()
		})
	}
}

func TestARecordThatDoesNotFit(t *testing.T) {
	for name, declared := range map[string]func(more ...string) string{
		"another type":   func(more ...string) string { return table("t", "id date, note string", more...) },
		"a column less":  func(more ...string) string { return table("t", "id int", more...) },
		"another format": func(more ...string) string { return icebergTable("t", "id int, note string", more...) },
		"partition keys": func(more ...string) string {
			return table("t", "id int, note string", append(more, `partition_keys = [{ name = "dt", type = "string" }]`)...)
		},
	} {
		subScenario(t, name, func(p *project) {
			p.declare(table("t", "id int, note string")).applies()
			old := p.Table("t").Location
			survives := p.PutFile("t")
			p.declare().applies()
			p.declare(declared()).refuses().says("cannot be restored as it is declared", `add "starts_empty"`)
			if name != "another format" {
				p.declare(declared("allow_breaking_changes = true")).refuses().says("starts_empty")
			}
			p.declare(declared(`allow_changes = ["starts_empty"]`)).applies().lacks("allows_nothing")
			if location := p.Table("t").Location; !strings.HasPrefix(location, old+"-") || !survives() || len(p.records()) != 1 {
				p.t.Errorf("the new table is in %s, and the records are %v", location, p.records())
			}
		})
	}
}

func TestStartsEmptyIsForOneTableOnly(t *testing.T) {
	scenario(t, func(p *project) {
		afresh := table("t", "id int", `allow_changes = ["starts_empty"]`)
		p.declare(table("t", "id int")).applies()
		first := p.Table("t").Location
		p.declare().applies()
		p.declare(afresh).applies().says("starts empty")
		second := p.Table("t").Location
		p.equal("the folders are the same", first == second, false)

		p.declare().applies()
		p.declare(afresh).applies().says("will restore it")
		p.equal("the folder after a revert that has the entry", p.Table("t").Location, second)
	})
}

func TestNoNewTableLandsInTheFolderOfIcebergOrDelta(t *testing.T) {
	for format, file := range map[string]string{"Iceberg": "metadata/00001-a.metadata.json", "Delta": "_delta_log/00000000000000000000.json"} {
		for noun, declared := range map[string]func(name, columns string, more ...string) string{"table": table, "iceberg_table": icebergTable} {
			subScenario(t, format+" under "+noun, func(p *project) {
				folder := p.Database().Location + "/t"
				p.Server.Files.Put(folder+"/"+file, "{}")
				p.declare(declared("t", "id int")).refuses().says("holds a table in the "+format+" format", "starts_empty")
				p.declare(declared("other", "id int", at(folder), `allow_changes = ["starts_empty"]`)).refuses().says("folder_in_use")
				p.declare(namedSet("s", []string{"t (id int) STORED AS ORC"})).refuses().says(`"t:starts_empty"`)
				p.declare(declared("t", "id int", `allow_changes = ["starts_empty"]`)).applies()
				p.equal("it has a folder of its own", strings.HasPrefix(p.Table("t").Location, folder+"-"), true)
			})
		}
	}
}

func TestRevertOfAReplacement(t *testing.T) {
	for name, way := range ordersWays {
		subScenario(t, name, func(p *project) {
			p.declare(way.with).applies()
			p.fillOrders()
			before := p.whole("orders")
			p.declare(strings.NewReplacer(`"dt"`, `"day"`, "(dt ", "(day ").Replace(way.with)).applies()
			p.equal("the partitions of the new table", len(p.PartitionNames("orders")), 0)
			p.declare(way.with).plans().says("will restore it").applied().hasErrors(0)
			p.equal("the table", p.whole("orders"), before)
		})
	}
}

func TestReplaceRestores(t *testing.T) {
	scenario(t, func(p *project) {
		p.declare(orders(forced)).applies()
		p.fillOrders()
		before := p.whole("orders")
		p.applies(inprocess.Replacing("metastore_table.orders")).says("restored at once")
		p.equal("the table", p.whole("orders"), before)

		p.declare(orders(forced + "\n" + `allow_changes = ["starts_empty"]`)).applies(inprocess.Replacing("metastore_table.orders"))
		p.equal("the partitions", len(p.PartitionNames("orders")), 0)
	})
}

func TestRevertOfADroppedDatabase(t *testing.T) {
	scenario(t, func(p *project) {
		const database = "resource \"metastore_database\" \"shop\" {\nname = \"shop\"\n" + forced + "\n}"
		inIt := strings.Replace(orders(""), `"shop"`, "metastore_database.shop.name", 1)
		p.Must(p.Outside.DropDatabase(p.t.Context(), p.DB, false))
		p.declare(database, inIt).applies()
		p.fillOrders()
		before := p.whole("orders")
		p.declare(removed("table.orders")).applies().lacks("not_undoable")
		p.declare(database).applies()
		p.command(0, "restore", "shop.lines")
		p.declare(removed("database.shop")).applies()
		p.declare(orders("")).applies().says("will restore it")
		p.equal("the table", p.whole("orders"), before)
	})
}

func TestThePlanOfARevertSeesRecordsBeforeTheirDatabase(t *testing.T) {
	scenario(t, func(p *project) {
		both := shop + "\n" + strings.Replace(table("t", "id int"), `"shop"`, "metastore_database.shop.name", 1)
		p.Must(p.Outside.DropDatabase(p.t.Context(), p.DB, false))
		p.declare(both).applies()
		p.declare().applies()
		p.declare(both).plans().says("will restore it").applied().hasErrors(0)
		p.equal("records", len(p.records()), 0)
	})
}

func TestATableThatAnotherStateDropped(t *testing.T) {
	scenario(t, func(p *project) {
		const partitions = "resource \"metastore_partitions\" \"p\" {\ndatabase = \"shop\"\ntable = metastore_table.orders.name\npartitions = { \"dt=9\" = null }\n}"
		const grant = "resource \"metastore_grant\" \"g\" {\ndatabase = \"shop\"\ntable = metastore_table.orders.name\n" +
			"principal = \"bob\"\nprincipal_type = \"user\"\nprivileges = [\"select\"]\n}"
		p.declare(orders(""), partitions, grant).applies()
		p.fillOrders()
		before := p.whole("orders")
		other := &project{Lake: p.Lake, Terraform: inprocess.New(p.t, p.Server), t: p.t}
		other.declare(orders(forced), importing("table.orders", "orders")).applies()
		other.declare().applies()
		p.applies().says("will restore it")
		p.equal("the table", p.whole("orders"), before)
		p.plansNothing()
	})
}

func TestRevertOfDroppedPartitions(t *testing.T) {
	scenario(t, func(p *project) {
		declared := func(entries string) string {
			return orders("") + "\nresource \"metastore_partitions\" \"p\" {\ndatabase = \"shop\"\ntable = metastore_table.orders.name\npartitions = {" + entries + "}\n}"
		}
		p.declare(declared("")).applies()
		p.fillOrders()
		before := p.whole("orders")
		both := declared(`"dt=0" = "file:/archive/0", "dt=1" = null`)
		p.declare(both).applies()
		p.declare(declared("")).applies()
		p.equal("the partitions", p.PartitionNames("orders"), []string{"dt=a%2Fb"})
		p.declare(both).applies().says("will restore dt=0, dt=1")
		p.equal("the table", p.whole("orders"), before)
		p.equal("records", len(p.records()), 0)
	})
}

func TestDeleteDataLeavesNoRecord(t *testing.T) {
	scenario(t, func(p *project) {
		p.declare(table("t", "id int", "external = false", "delete_data = true")).applies()
		p.command(0, "backup", "--database", "shop")
		p.declare().applies()
		p.equal("records", len(p.records()), 0)
	})
}

var errNoWayToStorage = fmt.Errorf("%w: no route to host", driver.ErrNoAccessToStorage)

func TestWithoutStorageThePlanSaysSoAndGoesOn(t *testing.T) {
	for name, way := range ordersWays {
		subScenario(t, name, func(p *project) {
			p.Server.Files.At("List", "Create").Always().Fail(errNoWayToStorage)
			said := p.declare(way.with, table("a", "id int"), table("b", "id int")).plans()
			p.equal("warnings", strings.Count(said.Diagnostics.String(), "files_not_checked"), 1)
			said.applied().hasErrors(0)
			plan := p.declare(way.without).plans().says("cannot be undone", "undo_location")
			p.mentions(p.command(0, "review", "--dir", p.Dir, plan.Save()), "not_undoable")
			plan.applied().hasErrors(0)
			p.equal("the tables", len(p.tableNames()), 0)
		})
	}
}

// The plan sees the database's old folder, and the apply its new one.
func TestADatabaseThatMovesOutOfReachStopsNoCreate(t *testing.T) {
	scenario(t, func(p *project) {
		database := func(location string) string {
			return "resource \"metastore_database\" \"shop\" {\nname = \"shop\"\nlocation = \"" + location + "\"\n}"
		}
		p.Must(p.Outside.DropDatabase(p.t.Context(), p.DB, false))
		p.declare(database("s3a://open/shop")).applies()
		isDenied := func(call memory.Call) bool { return strings.HasPrefix(call.Subject, "s3a://denied") }
		p.Server.Files.At("List").When(isDenied).Always().Fail(errNoWayToStorage)
		p.declare(database("s3a://denied/shop"), strings.Replace(orders(""), `"shop"`, "metastore_database.shop.name", 1),
			`resource "metastore_partitions" "days" {`, `database = "shop"`, "table = metastore_table.orders.name", `partitions = { "dt=1" = null }`, "}").applies()
		p.equal("the partitions", p.PartitionNames("orders"), []string{"dt=1"})
	})
}

func TestAPromisedRecordIsWrittenOrNothingIsDropped(t *testing.T) {
	for name, way := range ordersWays {
		for _, call := range []string{"List", "Create"} {
			subScenario(t, name+" "+call, func(p *project) {
				p.declare(way.with).applies()
				plan := p.declare(way.without).plans().lacks("cannot be undone")
				p.Server.Files.At(call).Always().Fail(errNoWayToStorage)
				plan.applied().Diagnostics.MustFail(p.t)
				p.equal("the table is there", p.HasTable("orders"), true)
			})
		}
	}
}

func TestAPromisedRestoreNeverBecomesAnEmptyTable(t *testing.T) {
	for name, way := range ordersWays {
		subScenario(t, name, func(p *project) {
			p.declare(way.with).applies()
			p.declare(way.without).applies()
			plan := p.declare(way.with).plans()
			p.Server.Files.At("List").Always().Fail(errNoWayToStorage)
			plan.applied().Diagnostics.MustFail(p.t)
			p.equal("the table is there", p.HasTable("orders"), false)
		})
	}
}

func TestARefusedDropLeavesNoRecord(t *testing.T) {
	scenario(t, func(p *project) {
		p.declare(table("t", "id int")).applies()
		p.Server.At("DropTable").Fail(memory.Refusal("denied"))
		p.declare().fails().says("denied")
		p.equal("records", len(p.records()), 0)
	})
}

func TestUndoLocation(t *testing.T) {
	scenario(t, func(p *project) {
		p.settings = `undo_location = "s3a://admin/undo"`
		p.declare(table("t", "id int")).applies()
		p.declare().applies()
		p.equal("records in each place", []int{len(p.records()), len(p.Server.Files.Under("s3a://admin/undo/shop/t"))}, []int{0, 1})
		p.mentions(p.command(1, "restore", "shop.t"), "--undo-location")
		p.mentions(p.command(0, "restore", "shop.t", "--list", "--undo-location", "s3a://admin/undo"), "has 1 undo record")
		p.declare(table("t", "id int")).applies().says("will restore it")
	})
}

// The server goes away for good at each write of a restore in turn, which leaves what a kill would.
func TestARestoreThatIsCutShortFinishesOnARerun(t *testing.T) {
	for name, way := range ordersWays {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for writes, isCut := 0, true; isCut; writes++ {
				scenarioOn(t, memory.Options{}, func(p *project) {
					p.settings = `locking { mode = "none" }`
					p.declare(way.with).applies()
					p.fillOrders()
					before := p.whole("orders")
					p.declare(way.without).applies()
					plan := p.declare(way.with).plans()
					fault := p.Server.At().When(memory.Call.IsWrite).Skip(writes).Always().Fail(memory.ErrDown)
					plan.applied()
					if isCut = fault.Hits() > 0; isCut {
						p.Server.Reset()
						p.applies().lacks("will fail")
					} else if writes < 6 {
						p.t.Errorf("a whole restore made only %d writes", writes)
					}
					p.equal(fmt.Sprint("the table after a cut at write ", writes), p.whole("orders"), before)
					p.equal("records", len(p.records()), 0)
				})
			}
		})
	}
}

func TestRestoreListsWhatTheServerRefuses(t *testing.T) {
	scenario(t, func(p *project) {
		p.declare(table("t", "id int")).applies()
		p.Must(p.Outside.CreateRole(p.t.Context(), "analysts", "admin"))
		p.Must(p.Outside.Grant(p.t.Context(), []meta.Grant{{Principal: meta.Principal{Type: "role", Name: "analysts"}, Object: p.Name("t"), Privilege: "SELECT"}}))
		p.declare().applies()
		p.Must(p.Outside.DropRole(p.t.Context(), "analysts"))
		p.declare(table("t", "id int")).applies().says("restored without the grant of SELECT to role analysts")
	})
}

func TestARecordThatCannotBeTrustedChangesNothing(t *testing.T) {
	read := func(p *project, location string) string {
		content, err := p.Server.Files.ReadAt(p.t.Context(), location, 0, 1<<20)
		p.Must(err)
		return string(content)
	}
	for want, spoil := range map[string]func(p *project, own, other string) string{
		"it is damaged":            func(p *project, own, _ string) string { return read(p, own)[:60] },
		"it is a record of shop.u": func(p *project, _, other string) string { return read(p, other) },
		"taken on another metastore": func(p *project, _, _ string) string {
			elsewhere := memory.NewLake(p.t)
			q := &project{Lake: elsewhere, Terraform: inprocess.New(p.t, elsewhere.Server), t: p.t}
			q.declare(table("t", "id int")).applies()
			q.declare().applies()
			return read(q, q.records()[0])
		},
	} {
		subScenario(t, want, func(p *project) {
			p.declare(table("t", "id int"), table("u", "id int")).applies()
			p.declare().applies()
			records := slices.Sorted(slices.Values(p.records()))
			p.Server.Files.Put(records[0], spoil(p, records[0], records[1]))
			p.declare(table("t", "id int")).refuses().says(records[0], want)
			p.mentions(p.command(1, "restore", "shop.t"), want)
			p.mentions(p.command(2, "restore", "shop.t", "--list"), want)
			p.equal("the tables", len(p.tableNames()), 0)
			p.declare(table("t", "id int", `allow_changes = ["starts_empty"]`)).applies()
		})
	}
}

func TestBackupAndRestore(t *testing.T) {
	scenario(t, func(p *project) {
		p.CreateTable(p.Orders())
		p.fillOrders()
		before := p.whole("orders")
		p.mentions(p.command(1, "backup", "--database", "shop", "--name", "nothing*"), "fits nothing")
		p.Server.Reset()
		p.mentions(p.command(0, "backup", "--database", "sh*"), "Wrote 2 undo records", `left out, since it looks secret: properties["password"]`)
		p.mentions(p.command(1, "restore", "shop.orders"), "exists")
		p.Must(p.Outside.DropTable(p.t.Context(), p.Name("orders"), false))
		p.mentions(p.command(1, "restore", "shop.orders", "--at", "1999-12-31"), "--list")
		p.mentions(p.command(0, "restore", "shop.orders", "--dry-run"), "Nothing was written", "user ann regains SELECT", "file:/archive/0")
		p.equal("writes so far", len(p.Server.Writes()), 0)
		p.mentions(p.command(0, "restore", "SHOP.Orders"), "shop.orders is restored")
		p.equal("the table", p.whole("orders"), before)
		p.mentions(p.command(1, "restore", "shop.orders"), "no undo record")
	})
}

func TestRestoreAtATimeUnderAnotherName(t *testing.T) {
	scenario(t, func(p *project) {
		p.CreateTable(p.Orders())
		p.AddPartitions("orders", "dt=1")
		p.command(0, "backup", "--database", "shop")
		id := p.records()[0]
		id, _, _ = strings.Cut(id[strings.LastIndex(id, "/")+1:], "-")
		p.AddPartitions("orders", "dt=2")
		p.command(0, "backup", "--database", "shop")
		p.mentions(p.command(0, "restore", "shop.orders", "--at", id, "--to", "earlier"), "folder_shared")
		p.equal("the partitions", p.PartitionNames("earlier"), []string{"dt=1"})
	})
}

func TestRestoreLosesNoLaterIcebergCommit(t *testing.T) {
	scenario(t, func(p *project) {
		p.declare(icebergTable("t", "id int")).applies()
		p.command(0, "backup", "--database", "shop")
		p.command(2, "restore", "shop.t", "--to", "twin")
		p.CommitIceberg("t", laketest.AddSnapshot)
		newest := p.Table("t").Properties[meta.PropertyMetadataLocation]
		p.Must(p.Outside.DropTable(p.t.Context(), p.Name("t"), false))

		p.refuses().says("committed to after the record was taken", "--metadata "+newest)
		p.mentions(p.command(2, "restore", "shop.t"), "later_commits", "--metadata "+newest)
		p.equal("the tables", len(p.tableNames()), 0)
		p.command(0, "restore", "shop.t", "--metadata", newest)
		p.equal("the pointer", p.Table("t").Properties[meta.PropertyMetadataLocation], newest)
	})
}

func TestAMovedTableIsNotRestoredByAPlan(t *testing.T) {
	scenario(t, func(p *project) {
		target := memory.New(memory.Options{Files: p.Server.Files, Warehouse: "file:/other"})
		p.declare(icebergTable("t", "id int")).applies()
		p.Context = inprocess.Context(p.t.Context(), p.Server, target)
		p.command(0, "copy", "--database", "shop", "--to-uris", target.URI, "--iceberg", "move")
		p.refuses().says("moved to another catalog")
		p.mentions(p.command(0, "restore", "shop.t"), "moved_away")
	})
}

func TestRestoredColumns(t *testing.T) {
	ids := func(p *project) (text string) {
		metadata := p.IcebergMetadata("t")
		for _, schema := range metadata["schemas"].([]any) {
			if schema := schema.(map[string]any); schema["schema-id"] == metadata["current-schema-id"] {
				text = fmt.Sprint(schema["fields"])
			}
		}
		return text
	}
	const all, fewer = "id int, email string, home struct<city:string,zip:int>", "id int, home struct<city:string>"
	for name, declared := range map[string]func(columns, setting string, entries ...string) string{
		"resource": func(columns, setting string, entries ...string) string {
			return icebergTable("t", columns, fmt.Sprintf(`%s = split(" ", %q)`, setting, strings.Join(entries, " ")))
		},
		"set": func(columns, setting string, entries ...string) string {
			return namedSet("s", []string{"t (" + columns + ") USING iceberg"}, fmt.Sprintf(`%s = split(" ", %q)`, setting, "t:"+strings.Join(entries, " t:")))
		},
	} {
		subScenario(t, name, func(p *project) {
			drops := []string{"column_dropped:email", "column_dropped:home.zip"}
			p.declare(declared(all, "allow_changes", drops...)).applies()
			p.CommitIceberg("t", laketest.AddSnapshot)
			before := ids(p)
			p.declare(declared(fewer, "allow_changes", drops...)).applies()
			p.declare(declared(all, "allow_changes", drops...)).plans().says("Column email starts empty", `home.zip" to restored_columns`)
			p.declare(declared(strings.Replace(all, "email string", "email date", 1), "restored_columns", "email")).refuses().says("was string when it was dropped")
			p.declare(declared(all+", phone string", "restored_columns", "phone")).refuses().says("no dropped column phone")
			p.declare(declared(all, "restored_columns", "EMAIL", "home.zip")).applies().says("comes back with the values").lacks("starts empty")
			p.equal("the schema", ids(p), before)
			p.plansNothing()
		})
	}
}
