package provider_test

import (
	"strings"
	"testing"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/inprocess"
)

const (
	managed = "external = false"
	purging = `properties = { "external.table.purge" = "true" }`
)

func TestANewTableInALiveTablesFolder(t *testing.T) {
	scenario(t, func(p *project) {
		folder := func(name string) string { return p.create(name, nil).Location }
		a, b, c, d, e := folder("live_a"), folder("live_b"), folder("live_c"), folder("live_d"), folder("live_e")
		p.CreateDatabase("shop_far")
		far := p.create("far", func(t *meta.Table) { t.Database += "_far" }).Location
		setPurger := "set_purger (id int) STORED AS PARQUET LOCATION '" + e + "' TBLPROPERTIES ('external.table.purge' = 'true')"

		p.declare(
			object("iceberg_table", "ice", idColumn, at(a)),
			object("table", "owner", idColumn, at(b+"/"), managed),
			object("table", "purger", idColumn, at(strings.TrimPrefix(c, "file:")), purging),
			set("", "set_ice (id int) STORED BY ICEBERG LOCATION '"+d+"'", setPurger))
		p.refuses().hasErrors(5).
			says("folder of the table shop.live_a", "remove_orphan_files", "register_from", "[folder_in_use]").
			says("DROP TABLE shop.owner in any engine would delete the files of shop.live_b", `"folder_shared:live_b"`, "[folder_shared]").
			says("DROP TABLE shop.purger in any engine would delete the files of shop.live_c").
			says("remove_orphan_files on shop.set_ice would delete the files of shop.live_d").
			says("DROP TABLE shop.set_purger in any engine would delete the files of shop.live_e", `"set_purger:folder_shared:live_e"`)

		// It can be allowed, but still no drop deletes the other's files.
		survives := p.PutFile("live_b")
		p.declare(object("table", "owner", idColumn, at(b), managed, `allow_changes = ["folder_shared:live_b"]`, "delete_data = true"),
			object("table", "stranger", idColumn, at(far), managed, `allow_changes = ["folder_shared:shop_far.far"]`), set(`allow_changes = ["set_purger:folder_shared:live_e"]`, setPurger))
		p.applies().says("Warning", "would delete the files of shop_far.far").lacks("No change in this plan needs")
		p.fails(inprocess.Destroy).says("also holds the files of shop.live_b", "remove delete_data")
		p.equal("whether the other table's file is there", survives(), true)
	})
}

func TestTwoNewTablesInOneFolder(t *testing.T) {
	scenario(t, func(p *project) {
		folder := p.Database().Location + "/both"
		p.declare(object("table", "one", idColumn, at(folder), managed), set("", "two (id int) STORED AS PARQUET LOCATION '"+folder+"'"))
		p.fails().hasErrors(1).says("DROP TABLE shop.one in any engine would delete the files of shop.two", "[folder_shared]")
		p.equal("the number of tables", len(p.tableNames()), 0)
	})
}

func TestAMoveIntoALiveTablesFolder(t *testing.T) {
	scenario(t, func(p *project) {
		a, b := p.create("live_a", nil).Location, p.create("live_b", nil).Location
		p.declare(object("table", "owner", idColumn, managed), object("iceberg_table", "ice", idColumn))
		p.applies().lacks("Warning")
		p.declare(object("table", "owner", idColumn, managed, at(a)), object("iceberg_table", "ice", idColumn, at(b)))
		p.refuses().says("DROP TABLE shop.owner in any engine would delete the files of shop.live_a").
			says("remove_orphan_files on shop.ice would delete the files of shop.live_b")
	})
}

func TestADefaultFolderThatARenamedTableStillUses(t *testing.T) {
	scenario(t, func(p *project) {
		for _, name := range []string{"orders", "lines", "events"} {
			p.create(name, nil)
			p.AlterTable(name, func(t *meta.Table) { t.Name += "_old" })
		}
		p.declare(object("table", "orders", idColumn), set("", "lines (id int) STORED AS PARQUET"))
		p.refuses().hasErrors(2).says("The default location", "is also the folder of the table shop.orders_old").says("shop.lines_old")

		p.declare(object("iceberg_table", "events", idColumn))
		p.applies()
		if folder := p.Table("events").Location; folder == p.Table("events_old").Location {
			p.t.Errorf("both tables are in %s", folder)
		}
	})
}

func TestOnlyAnotherDatabaseMayBeHiddenFromTheFolderCheck(t *testing.T) {
	scenario(t, func(p *project) {
		p.CreateDatabase("shop_far")
		p.Server.At("TableNames").On("shop_far").Always().Fail(driver.ErrRefused)
		p.declare(object("table", "owner", idColumn, at("s3a://lake/shop_far.db/orders"), managed))
		p.plans()
		p.Server.At("TableNames").On(p.DB).Always().Fail(driver.ErrRefused)
		p.fails().says("use the folder could not be checked")
	})
}

func TestAListingThatGetsNoReplyDoesNotClearAFolder(t *testing.T) {
	scenario(t, func(p *project) {
		p.CreateDatabase("shop_far")
		live := p.Orders()
		live.Database, live.Location = "shop_far", "s3a://lake/orders"
		p.CreateTable(live)
		p.Server.At("TableNames").On("shop_far").Always().LoseReply()
		p.declare(object("table", "owner", idColumn, at(live.Location), managed))
		p.fails().says("use the folder could not be checked")
		p.equal("the number of tables", len(p.tableNames()), 0)
	})
}
