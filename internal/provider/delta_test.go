package provider_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/inprocess"
	"terraform-provider-metastore/internal/test/laketest"
)

const mapped = `properties = { "delta.columnMapping.mode" = "name" }`

func deltaTable(name, columns string, more ...string) string {
	return resourceOf("delta_table", name, strconv.Quote(name), columns, more...)
}

// deltaWay declares the Delta table t as a resource, or in a set.
type deltaWay struct {
	isSet bool
}

// deltaT is t with its columns, and with what the resource or the set has beside them.
type deltaT struct {
	columns, location string
	isMapped          bool
	allow, restore    string
}

func (w deltaWay) declaration(t deltaT) string {
	prefix, clauses, more := "", "", []string{}
	if w.isSet {
		prefix = "t:"
	}
	if t.allow != "" {
		more = append(more, fmt.Sprintf("allow_changes = [%q]", prefix+t.allow))
	}
	if t.restore != "" {
		more = append(more, fmt.Sprintf("restored_columns = [%q]", prefix+t.restore))
	}
	var own []string
	if t.location != "" {
		own, clauses = append(own, at(t.location)), " LOCATION '"+t.location+"'"
	}
	if t.isMapped {
		own, clauses = append(own, mapped), clauses+" TBLPROPERTIES ('delta.columnMapping.mode' = 'name')"
	}
	if w.isSet {
		return namedSet("s", []string{"t (" + t.columns + ") USING delta" + clauses}, more...)
	}
	return deltaTable("t", t.columns, append(own, more...)...)
}

// without is the configuration that drops t.
func (w deltaWay) without() string {
	if w.isSet {
		return namedSet("s", nil, `drop = ["t"]`)
	}
	return ""
}

func eachDeltaWay(t *testing.T, test func(p *project, way deltaWay)) {
	for name, way := range map[string]deltaWay{"resource": {}, "set": {isSet: true}} {
		subScenario(t, name, func(p *project) { test(p, way) })
	}
}

func (p *project) log(table string) *laketest.DeltaLog { return p.DeltaLog(p.DeltaFolder(table)) }

func TestADeltaTableIsCreatedAndChangedInItsLog(t *testing.T) {
	eachDeltaWay(t, func(p *project, way deltaWay) {
		p.declare(way.declaration(deltaT{columns: "id bigint, At timestamp", isMapped: true})).Apply()
		entry, folder := p.Table("t"), p.Database().Location+"/t"
		p.equal("the entry", []string{entry.Location, entry.SerdeProperties["path"], entry.Properties["spark.sql.sources.provider"], entry.Properties["table_type"]},
			[]string{folder, folder, "delta", "DELTA"})
		p.equal("the log", p.log("t").Columns(), "id long, At timestamp")
		p.AppendDelta("t")

		plan := p.declare(way.declaration(deltaT{columns: "id bigint, At timestamp, qty int", isMapped: true})).plans().says("add column qty", "running")
		p.AppendDelta("t")
		plan.applied().hasErrors(0)
		p.equal("the log", p.log("t").Columns(), "id long, At timestamp, qty integer")
		p.equal("its commits", p.log("t").Commits, 4)
		p.hasColumns("t", "id bigint, at timestamp, qty int")

		p.declare(way.declaration(deltaT{columns: "id bigint, qty int", isMapped: true})).refuses().says("column_dropped:at")
		p.declare(way.declaration(deltaT{columns: "id bigint, qty int", isMapped: true, allow: "column_dropped:at"})).Apply()
		p.hasColumns("t", "id bigint, qty int")
		p.declare(way.declaration(deltaT{columns: "id bigint, At timestamp, qty int", isMapped: true, restore: "at"})).applies().says("column_restored")
		p.equal("the restored column", p.log("t").Fields[1]["metadata"].(map[string]any)["delta.columnMapping.id"], 2.0)
	})
}

func TestAColumnThatSparkAddsToADeltaTableIsHeld(t *testing.T) {
	eachDeltaWay(t, func(p *project, way deltaWay) {
		p.declare(way.declaration(deltaT{columns: "id int", isMapped: true})).Apply()
		p.CommitDelta("t", func(log *laketest.DeltaLog) { log.AddColumn("hot string") })
		p.applies().says(`added column "hot"`, "column_dropped:hot")
		p.equal("commits", p.log("t").Commits, 2)
		p.declare(way.declaration(deltaT{columns: "id int, qty int", isMapped: true})).applies()
		p.equal("the log", p.log("t").Columns(), "id integer, hot string, qty integer")
		p.declare(way.without()).refuses().says("hot", "force_destroy")
		p.declare(way.declaration(deltaT{columns: "id int, qty int", isMapped: true, allow: "column_dropped:hot"})).Apply()
		p.equal("the log", p.log("t").Columns(), "id integer, qty integer")
	})
}

func TestADroppedCheckOfADeltaTableWithRowsIsHeld(t *testing.T) {
	scenario(t, func(p *project) {
		p.declare(deltaTable("t", "id int", `properties = { "delta.constraints.small" = "id < 9" }`)).Apply()
		p.CommitDelta("t", func(log *laketest.DeltaLog) { delete(log.Properties, "delta.constraints.small") })
		p.AppendDelta("t")
		p.applies().says("Someone else changed", "delta.constraints.small")
		p.equal("commits", p.log("t").Commits, 3)
	})
}

func TestADeltaTableInItsLocationIsRegistered(t *testing.T) {
	eachDeltaWay(t, func(p *project, way deltaWay) {
		const folder = "file:/lake/t"
		p.WriteDelta(folder, laketest.NewDeltaLog("id long", "note string"))
		p.declare(way.declaration(deltaT{columns: "id bigint", location: folder, allow: "column_dropped:note"})).refuses().says("as its log has it")
		p.declare(way.declaration(deltaT{columns: "id bigint, note string", location: folder, allow: "starts_empty"})).refuses().says("folder_in_use")

		plan := p.declare(way.declaration(deltaT{columns: "id bigint, note string", location: folder})).plans().says("[registered]")
		p.Server.Files.RemoveAll(folder)
		if plan.Apply(); p.HasTable("t") {
			p.t.Fatal("a plan to register a table has made an empty one")
		}
		p.WriteDelta(folder, laketest.NewDeltaLog("id long", "note string"))
		p.Apply()
		p.equal("commits", p.log("t").Commits, 1)
		p.hasColumns("t", "id bigint, note string")
	})
}

func TestAStatementWithoutColumnsOnlyRegisters(t *testing.T) {
	scenario(t, func(p *project) {
		p.declare(namedSet("s", []string{"t () USING delta"})).refuses().says("column")
		p.declare(namedSet("s", []string{"t USING delta LOCATION 'file:/lake/t'"})).refuses().says("holds no Delta table")
		p.WriteDelta("file:/lake/t", laketest.NewDeltaLog("id long"))
		p.Apply()
		p.hasColumns("t", "id bigint")
	})
}

func TestADeltaTableWithACopyOfItsMetadataForIcebergIsRegistered(t *testing.T) {
	eachDeltaWay(t, func(p *project, way deltaWay) {
		const folder = "file:/lake/t"
		p.WriteDelta(folder, laketest.NewDeltaLog("id long"))
		p.Server.Files.Put(folder+"/metadata/00001-a.metadata.json", "{}")
		p.declare(way.declaration(deltaT{columns: "id bigint", location: folder})).plans().says("[registered]").applied().hasErrors(0)
		p.hasColumns("t", "id bigint")
	})
}

func TestANewDeltaTableKeepsOutOfOtherFiles(t *testing.T) {
	eachDeltaWay(t, func(p *project, way deltaWay) {
		usual := p.Database().Location + "/t"
		p.Server.Files.Put("file:/lake/plain/dt=1/part-0.parquet", "rows")
		p.Server.Files.Put("file:/lake/ice/metadata/00001-a.metadata.json", "{}")
		other := p.CreateSparkDelta("other", laketest.NewDeltaLog("id integer"))
		for folder, reason := range map[string]string{
			"file:/lake/plain": "VACUUM", "file:/lake/ice": "Iceberg format", other: "folder_shared", other + "/inner": "VACUUM on shop.other",
		} {
			p.declare(way.declaration(deltaT{columns: "id int", location: folder})).refuses().says(reason)
		}
		p.WriteDelta(usual, laketest.NewDeltaLog("id integer"))
		p.declare(way.declaration(deltaT{columns: "id int"})).refuses().says("with that folder as its location", "starts_empty")
		p.Server.Files.RemoveAll(usual)
		p.Server.Files.Put(usual+"/part-0", "rows")
		p.Apply()
		p.equal("it has a folder of its own", strings.HasPrefix(p.DeltaFolder("t"), usual+"-"), true)
	})
}

func TestRevertBringsADeltaTableBack(t *testing.T) {
	eachDeltaWay(t, func(p *project, way deltaWay) {
		with := way.declaration(deltaT{columns: "id int"})
		p.declare(with).Apply()
		p.AppendDelta("t")
		before := p.whole("t")
		p.declare(way.without()).applies().lacks("not_undoable")
		p.declare(table("t", "id int")).refuses().says("its format was delta")
		p.declare(way.declaration(deltaT{columns: "id string"})).refuses().says("starts_empty")
		p.declare(with).plans().says("will restore it").applied().hasErrors(0)
		p.equal("the table", p.whole("t"), before)
		p.equal("commits", p.log("t").Commits, 2)
		p.PlansNothing()
	})
}

func TestBackupAndRestoreOfADeltaTable(t *testing.T) {
	scenario(t, func(p *project) {
		folder := p.CreateSparkDelta("t", laketest.NewDeltaLog("id integer"))
		before := p.whole("t")
		p.command(0, "backup", "--database", "shop")
		p.AppendDelta("t")
		p.Must(p.Outside.DropTable(p.t.Context(), p.Name("t"), false))
		p.mentions(p.command(1, "restore", "shop.t", "--metadata", folder), "every commit")
		p.mentions(p.command(0, "restore", "shop.t"), "its files are in "+folder)
		p.equal("the table", p.whole("t"), before)
	})
}

func TestAnUnreadableDeltaLogIsAnError(t *testing.T) {
	for name, damage := range map[string]func(p *project, folder string){
		"gone": func(p *project, folder string) { p.Server.Files.RemoveAll(folder) },
		"torn": func(p *project, folder string) {
			p.Server.Files.Put(laketest.DeltaCommit(folder, 1), `{"metaData":{"id"`)
		},
		"gap": func(p *project, folder string) { p.Server.Files.Put(laketest.DeltaCommit(folder, 2), "{}\n") },
		"outage": func(p *project, _ string) {
			p.Server.Files.At("List", "ReadAt").Always().Fail(driver.ErrNoAccessToStorage)
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachDeltaWay(t, func(p *project, way deltaWay) {
				p.declare(way.declaration(deltaT{columns: "id int"})).Apply()
				damage(p, p.DeltaFolder("t"))
				p.refuses()
				_, status, printed := p.export("sql")
				p.equal("export says so", status != 0 || strings.Contains(printed, "skipped"), true)
			})
		})
	}
}

func TestAFailedCreateLeavesNoDeltaLog(t *testing.T) {
	eachDeltaWay(t, func(p *project, way deltaWay) {
		p.Server.At("CreateTable").Fail(driver.ErrRefused)
		p.declare(way.declaration(deltaT{columns: "id int"})).fails()
		p.equal("files", len(p.Server.Files.Under(p.Database().Location)), 0)
		p.Server.At("CreateTable").LoseReply()
		p.Apply()
		p.equal("the folder", p.DeltaFolder("t"), p.Database().Location+"/t")
	})
}

func TestAStalePlanWritesNothingToADeltaLog(t *testing.T) {
	eachDeltaWay(t, func(p *project, way deltaWay) {
		p.declare(way.declaration(deltaT{columns: "id int"})).Apply()
		plan := p.declare(way.declaration(deltaT{columns: "id int, qty int"})).plans()
		p.Server.Files.At("Create").Before(func() { p.CommitDelta("t", func(log *laketest.DeltaLog) { log.AddColumn("hot string") }) })
		plan.applied().says("stale")
		p.equal("the log", p.log("t").Columns(), "id integer, hot string")
	})
}

func TestTheEntryOfADeltaTableChangesWithoutACommit(t *testing.T) {
	scenario(t, func(p *project) {
		p.settings = `managed_by = "web"`
		p.declare(deltaTable("t", "id int")).Apply()
		p.equal("the mark", p.Table("t").Properties[meta.PropertyManagedBy], "web")
		p.settings = `managed_by = "ads"`
		const purges = `properties = { "external.table.purge" = "true" }`
		moved := func(more ...string) string {
			return resourceOf("delta_table", "t", `"u"`, "id int", append(more, `owner = "ann"`)...)
		}
		p.declare(moved()).refuses().says("taken_over")
		p.declare(moved(`allow_changes = ["taken_over"]`)).applies().says("rename to shop.u").lacks("running")
		p.equal("the entry", p.Table("u").Owner+" "+p.Table("u").Properties[meta.PropertyManagedBy], "ann ads")
		p.declare(moved("delete_data = true")).refuses().says("keeps_files")
		p.declare(moved("delete_data = true", purges)).refuses().says("purge_enabled")
		p.declare(moved("delete_data = true", purges, "allow_breaking_changes = true")).Apply()
		folder := p.DeltaFolder("u")
		p.equal("commits", p.log("u").Commits, 1)
		p.declare().Apply()
		p.equal("the folder stays", p.Server.Files.Exists(folder), false)
	})
}

func TestADeltaTableMovesOnlyToACopyOfItself(t *testing.T) {
	eachDeltaWay(t, func(p *project, way deltaWay) {
		p.declare(way.declaration(deltaT{columns: "id int", location: "file:/lake/a"})).Apply()
		moved := deltaT{columns: "id int", location: "file:/lake/b", allow: "location_changed"}
		p.declare(way.declaration(moved)).refuses().says("Copy the table's files")
		p.WriteDelta(moved.location, laketest.NewDeltaLog("other string"))
		p.refuses().says("other columns")
		p.Server.Files.RemoveAll(moved.location)
		p.WriteDelta(moved.location, laketest.NewDeltaLog("id integer"))
		p.declare(way.declaration(deltaT{columns: "id int", location: moved.location})).refuses().says("location_changed")
		p.declare(way.declaration(moved)).Apply()
		p.equal("the entry", p.Table("t").Location+" "+p.DeltaFolder("t"), moved.location+" "+moved.location)
	})
}

func TestAnUnchangedDeltaTableOfASetTakesOneRequest(t *testing.T) {
	for _, refresh := range []string{"full", "events"} {
		subScenario(t, refresh, func(p *project) {
			p.settings = fmt.Sprintf("refresh = %q", refresh)
			p.declare(namedSet("s", []string{"a (id int) USING delta", "b (id int) USING delta"})).Apply()
			for range 2 {
				p.Server.Files.Reset()
				p.PlansNothing()
				p.equal("requests", len(p.Server.Files.Made()), 2)
				p.Apply(inprocess.RefreshOnly)
			}
			p.CommitDelta("b", func(log *laketest.DeltaLog) { log.AddColumn("hot string") })
			p.plans().says(`added column "hot"`)
		})
	}
}

func TestASetThatFailsTakesBackOnlyTheLogsThatItMade(t *testing.T) {
	scenario(t, func(p *project) {
		p.WriteDelta("file:/lake/old", laketest.NewDeltaLog("id integer"))
		p.Server.At("CreateTable").On("shop.bad").Fail(driver.ErrRefused)
		p.declare(namedSet("s", []string{"bad (id int) USING delta", "fresh (id int) USING delta", "old (id int) USING delta LOCATION 'file:/lake/old'"})).fails()
		p.equal("tables", len(p.tableNames()), 0)
		p.equal("new files", len(p.Server.Files.Under(p.Database().Location)), 0)
		p.equal("the commits of the registered table", p.DeltaLog("file:/lake/old").Commits, 1)
		p.Apply()
	})
}

func TestADeltaLogChangesOnlyWithLeave(t *testing.T) {
	eachDeltaWay(t, func(p *project, way deltaWay) {
		const folder = "s3://lake/t"
		p.declare(way.declaration(deltaT{columns: "id int", location: folder})).Apply()
		p.declare(way.declaration(deltaT{columns: "id int, qty int", location: folder})).refuses().says("delta_commits")
		p.Server.Files.ConditionalDeltaCommits = true
		p.declare(way.declaration(deltaT{columns: "id int, at timestamp_ntz", location: folder})).refuses().says("locks out", "protocol_upgraded")
		p.declare(way.declaration(deltaT{columns: "id int, at timestamp_ntz", location: folder, allow: "protocol_upgraded"})).Apply()

		p.CommitDelta("t", func(log *laketest.DeltaLog) {
			log.Protocol["writerFeatures"] = []string{"timestampNtz", "fromTheFuture"}
		})
		p.PlansNothing()
		p.declare(way.declaration(deltaT{columns: "id int, at timestamp_ntz, qty int", location: folder})).refuses().says("fromTheFuture")
		p.declare(way.without()).Apply()
		p.declare(way.declaration(deltaT{columns: "id int, at timestamp_ntz", location: folder})).applies().says("will restore it")
		p.equal("commits", p.log("t").Commits, 3)
	})
}
