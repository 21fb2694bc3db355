package guards_test

import (
	"context"
	"fmt"
	"testing"

	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

const kuduHandler = "org.apache.hadoop.hive.kudu.KuduStorageHandler"

// asKudu makes the entry that Impala 4 writes for a Kudu table of its own.
func asKudu(t *meta.Table) {
	t.Properties["storage_handler"], t.Properties[meta.PropertyPurge] = kuduHandler, "TRUE"
}

func importing(name string) string {
	return fmt.Sprintf("import {\nto = metastore_table.%s\nid = \"$db.%[1]s\"\n}", name)
}

func TestColumnsThatAnEngineOwns(t *testing.T) {
	p := newProject(t)
	p.create("kudu", asKudu)
	p.create("paimon", func(t *meta.Table) { t.Properties["storage_handler"] = "org.apache.paimon.hive.PaimonStorageHandler" })
	p.create("flink", func(t *meta.Table) { t.Properties["flink.connector"] = "kafka" })
	var parts []string
	for _, name := range p.tableNames() {
		parts = append(parts, importing(name), object("table", name, `columns = [{ name = "id", type = "int" }, { name = "qty", type = "int" }]`))
	}
	p.declare(parts...)
	p.run(1, plan).hasErrors(3).says("of this Kudu table", "[engine_owned]").says("of this Paimon table").says("of this Flink table")
}

func TestAKuduTableIsDroppedOnlyWithDeleteData(t *testing.T) {
	p := newProject(t)
	p.create("kudu", asKudu)
	p.declare(importing("kudu"), object("table", "kudu", idColumn, "force_destroy = true"))
	p.run(0, apply)
	p.run(1, destroy).says("Kudu deletes the rows", "delete_data = true", "[deletes_rows]")
	Equal(t, "whether the table is there", p.HasTable("kudu"), true)
	p.declare(object("table", "kudu", idColumn, "delete_data = true"))
	p.run(0, apply+"; "+destroy)
	Equal(t, "whether the table is there", p.HasTable("kudu"), false)
}

func TestNoForcedDropReachesAKuduTable(t *testing.T) {
	p := newProject(t)
	parts := []string{`resource "metastore_database" "forced" {
  name          = "$db_forced"
  force_destroy = true
}`}
	hasCatalogs := p.Server.Line != testenv.Line23
	if hasCatalogs {
		parts = append(parts, fmt.Sprintf(`resource "metastore_catalog" "forced" {
  name          = "$db"
  location      = %q
  force_destroy = true
}`, t.TempDir()))
	}
	p.declare(parts...)
	p.run(0, apply)
	kudu := p.create("kudu", func(t *meta.Table) {
		asKudu(t)
		t.Database += "_forced"
	})
	inside := p.Outside.InCatalog(p.DB)
	if hasCatalogs {
		other := meta.TableSpec{Database: "default", Name: "kudu", Columns: meta.ColumnSpecs(kudu.Columns)}.New(User)
		asKudu(other)
		p.Must(inside.(interface {
			CreateTable(context.Context, *meta.Table) error
		}).CreateTable(t.Context(), other))
	}
	refusal := p.run(1, destroy).hasErrors(len(parts)).says("Kudu tables: $db_forced.kudu")
	p.Must(p.Outside.DropTable(t.Context(), kudu.FullName(), false))
	if hasCatalogs {
		refusal.says("Kudu tables: default.kudu")
		p.Must(inside.DropTable(t.Context(), meta.NewName("default", "kudu"), false))
	}
	p.run(0, destroy)
}

func TestADatabaseWithImpalasFunctionsIsNotEmpty(t *testing.T) {
	p := newProject(t)
	p.AlterDatabase(func(d *meta.Database) {
		d.Properties = map[string]string{"impala_registered_function_mask(STRING)": "GBQ="}
	})
	p.declare("import {\nto = metastore_database.shop\nid = \"$db\"\n}", `resource "metastore_database" "shop" { name = "$db" }`)
	p.run(0, apply)
	p.run(1, destroy).says("Impala's function mask(STRING)", "force_destroy")
	Equal(t, "the database's properties", len(p.Database().Properties), 1)
}

func TestWideningsForBucketsAndReaders(t *testing.T) {
	p := newProject(t)
	declare := func(bucketType, plainType string) {
		columns := func(columnType string) string {
			return fmt.Sprintf(`columns = [{ name = "id", type = %q }]`, columnType)
		}
		p.declare(object("table", "plain", columns(plainType)),
			object("table", "bucketed", columns(bucketType), `format = "orc"`, "bucket_count = 4", `bucket_columns = ["id"]`),
			set("", "set_plain (id "+plainType+") STORED AS PARQUET", "set_bucketed (id "+bucketType+") CLUSTERED BY (id) INTO 4 BUCKETS STORED AS ORC"))
	}
	declare("int", "int")
	p.run(0, apply)

	p.Settings = `readers = ["spark:3.5", "trino"]`
	declare("bigint", "bigint")
	p.run(1, plan).hasErrors(4).says("is a bucket column", "[bucketing_changed]", "is a bucket column", "[bucketing_changed]").
		says("Spark 3.5 cannot convert", "[column_retyped]", "Spark 3.5 cannot convert", "[column_retyped]")

	p.Settings = `readers = ["spark:4.0", "trino"]`
	declare("int", "bigint")
	p.run(2, plan).lacks("cannot convert")

	p.Settings = ""
	declare("int", "bigint")
	p.run(0, apply).says("Warning", "Spark 3.5 cannot convert", "[reader_limit]")
	Equal(t, "the types", p.Table("plain").Columns[0].Type+" "+p.Table("set_plain").Columns[0].Type, "bigint bigint")
}
