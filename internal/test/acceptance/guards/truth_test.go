package guards_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/config/release"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

func TestSensitiveValuesStayOutOfMessages(t *testing.T) {
	p := newProject(t)
	const secrets = "comment = var.secret\nproperties = { pw = var.secret }"
	p.declare(`variable "secret" { sensitive = true }`, object("table", "plain", idColumn, secrets),
		object("iceberg_table", "ice", idColumn, secrets), object("view", "recent", idColumn, secrets, `sql = "SELECT 1 AS id"`),
		set("", "member (id int) STORED AS PARQUET TBLPROPERTIES ('pw' = '${var.secret}')"))
	p.run(0, apply+" -var secret=hunter-1").lacks("hunter")
	p.run(2, plan+" -var secret=hunter-2 -out saved").says(`set properties["pw"]`).lacks("hunter")
	for _, name := range []string{"plain", "recent", "member"} {
		p.AlterTable(name, func(t *meta.Table) { t.Properties["pw"], t.Comment = "hunter-3", "hunter-3" })
	}
	p.run(1, "terraform apply saved").hasErrors(3).says("stale", `properties["pw"]`).lacks("hunter")
}

func TestAWrongCatalogIsNoEmptyOne(t *testing.T) {
	p := newProject(t)
	parts := []string{object("table", "orders", idColumn), set("", "lines (id int) STORED AS PARQUET")}
	p.declare(parts...)
	p.run(0, apply)
	p.Settings = `catalog = "hvie"`
	p.declare(parts...)
	refusal := p.run(1, apply).hasErrors(2)
	if p.Server.Line == testenv.Line23 {
		refusal.says("this metastore has no catalogs")
	} else {
		refusal.says("No such catalog", `"hvie"`, "hive")
	}
	p.run(0, "terraform state list").says("metastore_table.orders", "metastore_table_set.all")
}

func TestAnotherServerThatLacksEverything(t *testing.T) {
	p := newProject(t)
	p.declare(object("table", "orders", idColumn), set("", "lines (id int) STORED AS PARQUET"))
	p.run(0, apply)
	for _, name := range p.tableNames() {
		p.Must(p.Outside.DropTable(t.Context(), p.Name(name), false))
	}
	p.run(2, plan).lacks("another metastore")
	server, err := p.Outside.Server(t.Context())
	if p.Must(err); server.ID == "" {
		return // Hive 2.3 has no id.
	}
	p.proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
		if call.Method != "get_metastore_db_uuid" {
			return faultproxy.Action{}
		}
		return faultproxy.Action{EditReply: func(reply []byte) []byte {
			return bytes.ReplaceAll(reply, []byte(server.ID), bytes.Repeat([]byte("0"), len(server.ID)))
		}}
	})
	for _, target := range []string{"metastore_table.orders", "metastore_table_set.all"} {
		p.run(2, plan+" -target "+target).says("Warning", "another metastore", server.ID)
	}
}

func TestAnOutageOfS3IsNoShorterResult(t *testing.T) {
	p := newProject(t)
	s3 := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	t.Cleanup(s3.Close)
	p.Env = append(p.Env, "AWS_ENDPOINT_URL_S3="+s3.URL, "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_REGION=us-east-1",
		"AWS_MAX_ATTEMPTS=1")
	p.create("plain", nil)
	p.create("ice", func(t *meta.Table) {
		t.Properties["table_type"], t.Properties[meta.PropertyMetadataLocation] = "ICEBERG", "s3a://lake/ice/metadata/1.metadata.json"
	})
	p.declare(set("", "plain (id int) STORED AS PARQUET"))
	p.run(1, "terraform import metastore_table_set.all $db").says("storage is down", "s3a://lake/ice")
	for _, style := range []string{"hcl", "sql"} {
		p.run(1, release.Program+" export --uris "+p.URI+" --database $db --out "+style+" --style "+style).says("$db.ice", "storage is down")
	}

	// A table that stays out of reach does not block the set for good.
	p.declare(set("", "later (id int) STORED BY ICEBERG"))
	p.run(0, apply)
	p.AlterTable("later", func(t *meta.Table) {
		t.Properties[meta.PropertyMetadataLocation] = "s3a://lake/later/metadata/1.metadata.json"
	})
	p.declare(set(`release = ["later"]`))
	p.run(1, plan).says("storage is down", "-refresh=false")
	p.run(0, apply+" -refresh=false; "+plan)
	Equal(t, "whether the table is there", p.HasTable("later"), true)
}

func TestAnOutageOfTheBackingDatabaseIsNoShorterExport(t *testing.T) {
	p := newProject(t)
	p.create("plain", nil)
	down := false
	p.proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
		if down = down || strings.HasPrefix(call.Method, "get_table_"); down && !strings.Contains(call.Method, "function") {
			return faultproxy.Action{Fault: faultproxy.Refuse}
		}
		return faultproxy.Action{}
	})
	p.run(1, release.Program+" export --uris "+p.URI+" --database $db --out lake").says("reading its tables")
}

func TestTextInAnotherNormalForm(t *testing.T) {
	const decomposed = "Cafe\u0301"
	p := newProject(t)
	p.declare(object("table", "plain", idColumn, `comment = "Cafe"`, `properties = { label = "Cafe" }`),
		object("view", "recent", idColumn, `sql = "SELECT 'Cafe'"`),
		set("", "member (id int COMMENT 'Cafe') COMMENT 'Cafe' STORED AS PARQUET"))
	p.run(0, apply)
	decompose := func() {
		p.AlterTable("plain", func(t *meta.Table) { t.Comment, t.Properties["label"] = decomposed, decomposed })
		p.AlterTable("member", func(t *meta.Table) { t.Comment, t.Columns[0].Comment = decomposed, decomposed })
		p.AlterTable("recent", func(t *meta.Table) {
			t.ViewOriginalText, t.ViewExpandedText = "SELECT '"+decomposed+"'", "SELECT '"+decomposed+"'"
		})
	}
	decompose()
	p.run(0, apply)
	Equal(t, "the texts", []string{p.Table("plain").Comment, p.Table("member").Columns[0].Comment, p.Table("recent").ViewOriginalText},
		[]string{"Cafe", "Cafe", "SELECT 'Cafe'"})

	decompose()
	p.AlterTable("plain", func(t *meta.Table) { t.Properties[decomposed] = "key" })
	for _, style := range []string{"hcl", "sql"} {
		p.run(0, release.Program+" export --uris "+p.URI+" --database $db --out "+style+" --style "+style+
			"; cd $(dirname $(find "+style+" -name '*.tf' | head -1)); terraform init; "+apply).says("imported, 0 added, 0 changed")
	}
}

func TestDamagedTextIsPutBack(t *testing.T) {
	p := newProject(t)
	declare := func(city string) {
		p.declare(object("view", "recent", idColumn, `sql = "SELECT 1 AS id WHERE city = '`+city+`'"`),
			object("table", "plain", idColumn, `properties = { city = "`+city+`" }`),
			set("", "member (id int) COMMENT '"+city+"' STORED AS PARQUET"))
	}
	declare("Paris")
	p.run(0, apply)
	// MySQL with latin1 stores a question mark for each character that it lacks. Here it is one for each byte, to keep lengths.
	p.proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
		return faultproxy.Action{Request: bytes.ReplaceAll(call.Request, []byte("東京"), []byte("??????"))}
	})
	declare("東京")
	p.run(1, apply).hasErrors(3).says("character set", "The old definition was put back")
	Equal(t, "the texts", []string{p.Table("recent").ViewOriginalText, p.Table("plain").Properties["city"], p.Table("member").Comment},
		[]string{"SELECT 1 AS id WHERE city = 'Paris'", "Paris", "Paris"})
	declare("Paris")
	p.run(0, plan+" -refresh=false")
}

func TestACleanDestroyRaisesNoAlarm(t *testing.T) {
	p := newProject(t)
	inOwn := strings.NewReplacer(`database = "$db"`, "database = metastore_database.own.name").Replace
	const database = `resource "metastore_database" "own" { name = "$db_own" }`
	everything := []string{
		database, inOwn(object("table", "orders", idColumn, `partition_keys = [{ name = "dt", type = "string" }]`)),
		inOwn(object("view", "recent", idColumn, `sql = "SELECT 1 AS id"`)), inOwn(object("function", "mask", `class_name = "udf.Mask"`)),
		inOwn(set("", "lines (id int) STORED AS PARQUET")), `resource "metastore_partitions" "days" {
  database   = metastore_table.orders.database
  table      = metastore_table.orders.name
  partitions = { "dt=1" = null }
}`,
	}
	p.declare(everything...)
	p.run(0, apply)
	p.run(2, plan+" -destroy").lacks("Cannot drop")
	p.declare()
	p.run(2, plan).lacks("Cannot drop")

	stranger := p.create("stranger", func(t *meta.Table) { t.Database += "_own" })
	p.run(2, plan).says("Cannot drop database $db_own", "it holds stranger.")
	p.Must(p.Outside.DropTable(t.Context(), stranger.FullName(), false))
	p.declare(everything...)
	p.run(0, destroy).lacks("Cannot drop")
}
