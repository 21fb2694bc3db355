package pull_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-metastore/internal/command/pull"
	"terraform-provider-metastore/internal/model/delta"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/inprocess"
	"terraform-provider-metastore/internal/test/laketest"
	"terraform-provider-metastore/internal/test/plantest"
)

func (p *project) drop(name string) {
	p.t.Helper()
	p.Must(p.Server.DropTable(p.t.Context(), p.Name(name), false))
}

func (p *project) createView(name, dialect, query string) {
	p.t.Helper()
	view, err := engine.EncodeView(meta.ViewSpec{
		Database: p.DB, Name: name, Dialect: &dialect, SQL: query, Columns: []meta.ColumnSpec{{Name: "id", Type: "int"}},
	}.New("ann"), nil)
	p.Must(err)
	p.CreateTable(view)
}

// appliesWithNoWrite is for what only the state lacks.
func (p *project) appliesWithNoWrite() {
	p.t.Helper()
	p.Server.Reset()
	if p.tf.Apply(); len(p.Server.Writes()) > 0 {
		p.t.Errorf("the apply wrote: %v", p.Server.Writes())
	}
}

func TestOnlyTheStatementsOfADroppedTableLeaveItsScript(t *testing.T) {
	const (
		head   = "-- The shop.\nSET hivevar:team=sales;\n\n"
		first  = "DROP TABLE IF EXISTS a;\n-- About a.\nCREATE TABLE a (id INT) COMMENT '${team}'; -- old\n\n"
		second = "CREATE TABLE b (id INT) COMMENT '${hivevar:team}';\n"
	)
	p := applied(t, files{"main.tf": scriptSetOf(""), "all.sql": head + first + second + "ALTER TABLE a SET OWNER USER ann;\n"})
	p.drop("a")
	p.pull(2, "", "pull_dropped")
	p.pull(0, "--dropped")
	p.has("all.sql", head+second)
	p.tf.PlansNothing()
}

func TestADroppedObjectWithAnEditIsAConflict(t *testing.T) {
	table := "resource \"metastore_table\" \"t\" {\n  database = \"shop\"\n  name = \"t\"\n  columns = [{ name = \"id\", type = \"int\" }]\n}\n"
	p := applied(t, files{
		"main.tf": setOf(""), "t.tf": table, "views/v.sql": "CREATE VIEW v AS SELECT 1 AS id",
		"tables/a.sql": "CREATE TABLE a (id INT)", "tables/b.sql": "CREATE TABLE b (id INT)",
	})
	p.replace("tables/a.sql", "id INT", "id INT, mine DATE")
	p.replace("tables/b.sql", "id INT", "ID integer")
	p.replace("views/v.sql", "1", "2")
	p.replace("t.tf", `"int"`, `"bigint"`)
	for _, name := range []string{"v", "a", "b", "t"} {
		p.drop(name)
	}
	if report := p.pull(2, "--dropped", "tables/b.sql", "3 errors"); strings.Count(report, "[pull_conflict]") != 3 || len(filesIn(t, p.tf.Dir)) != 4 {
		t.Fatalf("only b should have gone:\n%s", report)
	}
	p.pull(0, "--dropped --all")
	p.has("t.tf", "")
	p.tf.PlansNothing()
}

func TestASecretReachesNoPlanAndNoFile(t *testing.T) {
	const open = "CREATE TABLE open (id INT) LOCATION '/lake/open' TBLPROPERTIES ('url' = 'jdbc:x://h/a', 'tier' = 'gold')"
	table := "resource \"metastore_table\" \"t\" {\n  database = \"shop\"\n  name = \"t\"\n  columns = [{ name = \"id\", type = \"int\" }]\n" +
		"  comment = \"Ours\"\n  properties = { url = \"jdbc:x://h/a\", tier = \"gold\" }\n}\n"
	p := applied(t, files{
		"main.tf": "variable \"pw\" {\n  sensitive = true\n  default = \"hush-one\"\n}\n" + setOf("variables = { pw = var.pw }"), "t.tf": table,
		"tables/open.sql":  open,
		"tables/keyed.sql": "CREATE TABLE keyed (id INT) LOCATION '/lake/${pw}/a' TBLPROPERTIES ('url'='jdbc:x://u:${pw}@h/a')",
	})
	for _, name := range []string{"open", "t"} {
		p.AlterTable(name, func(t *meta.Table) { t.Properties["url"], t.Properties["tier"] = "jdbc:x://u:hush-two@h/a", "tin" })
	}
	p.AlterTable("t", func(t *meta.Table) { t.Comment = "See jdbc:x://h/a?password=hush-two" })
	p.AlterTable("keyed", func(t *meta.Table) { t.Properties["url"] = "jdbc:x://u:hush-one@other/a" })
	stray := p.Orders()
	stray.Properties["password"] = "hush-two"
	p.CreateTable(stray)
	p.replace("tables/keyed.sql", "/a'", "/b'")
	p.tf.PlanFails("/lake/${pw}/b")
	p.replace("tables/keyed.sql", "/b'", "/a'")
	plan := p.tf.MustPlan()
	shown := fmt.Sprint(plan.Change("metastore_table_set.shop").Before()["tables"], plan.Change("metastore_table.t").Before(), plan.Diagnostics)
	shown += p.pull(2, "--undeclared", "pull_secret", `properties["password"] of shop.orders looks secret`) + fmt.Sprint(filesIn(t, p.tf.Dir)["tables/orders.sql"])
	if strings.Contains(shown, "hush") || !strings.Contains(shown, "jdbc:x://u:${pw}@other/a") {
		t.Errorf("got:\n%s", shown)
	}
	p.has("tables/open.sql", strings.Replace(open, "gold", "tin", 1))
	p.has("t.tf", strings.Replace(table, "gold", "tin", 1))
	p.tf.Variables["pw"] = cty.StringVal("hush-one")
	p.tf.Apply()
	if got := p.Table("open").Properties["url"] + p.Table("t").Comment + p.Table("orders").Properties["password"]; got != "jdbc:x://h/aOurshush-two" {
		t.Errorf("the apply left %s", got)
	}
}

func TestASecretThatAnImportLeftOutStaysDeclared(t *testing.T) {
	p := applied(t, files{"main.tf": ""})
	for _, name := range []string{"a", "t"} {
		p.CreateTable(meta.TableSpec{
			Database: "shop", Name: name, Columns: []meta.ColumnSpec{{Name: "id", Type: "int"}}, Properties: map[string]string{"password": "hush", "tier": "gold"},
		}.New("ann"))
	}
	const statement = "CREATE TABLE a (id INT) TBLPROPERTIES ('password' = 'hush', 'tier' = 'gold')"
	const table = "resource \"metastore_table\" \"t\" {\n  database = \"shop\"\n  name = \"t\"\n  columns = [{ name = \"id\", type = \"int\" }]\n" +
		"  properties = { password = \"hush\", tier = \"gold\" }\n}\nimport {\n  to = metastore_table.t\n  id = \"shop.t\"\n}\n"
	p.tf.Write("t.tf", table)
	p.tf.PlansNothing()
	p.tf.Write("main.tf", setOf(`adopt = ["a"]`))
	p.tf.Write("tables/a.sql", statement)
	p.appliesWithNoWrite()
	for _, name := range []string{"a", "t"} {
		p.AlterTable(name, func(t *meta.Table) { t.Properties["tier"] = "tin" })
	}
	p.pull(0, "")
	p.has("t.tf", strings.Replace(table, "gold", "tin", 1))
	p.has("tables/a.sql", strings.Replace(statement, "gold", "tin", 1))
	p.tf.PlansNothing()
}

func TestWhatOthersCreateInAnExclusiveSetsDatabase(t *testing.T) {
	const table = "CREATE TABLE a (id INT);\n"
	for home, content := range map[string]files{
		"views/report.sql": {"main.tf": setOf("exclusive = true"), "tables/a.sql": table},
		"all.sql":          {"main.tf": scriptSetOf("exclusive = true"), "all.sql": table},
	} {
		t.Run(home, func(t *testing.T) {
			p := applied(t, content)
			p.createView("report", meta.DialectSpark, "SELECT id FROM a")
			p.CreateTable(p.Orders())
			p.pull(2, "", "shop.report: The set does not declare it", "shop.orders: The set")
			p.pull(0, "--undeclared")
			if text := p.tf.Read(home); !strings.Contains(text, "CREATE VIEW `report`") {
				t.Errorf("got:\n%s", text)
			}
			p.appliesWithNoWrite()
			p.pull(0, "--undeclared", "no drift")
			p.createView("theirs", meta.DialectTrino, "SELECT id FROM a")
			p.pull(2, "--undeclared", "it is a view of trino")
		})
	}
}

func TestATableOfAnotherStateIsNotPulled(t *testing.T) {
	p := applied(t, files{"main.tf": setOf(""), "tables/a.sql": "CREATE TABLE a (id INT)"})
	theirs := p.Orders()
	theirs.Properties[meta.PropertyManagedBy] = "finance"
	p.CreateTable(theirs)
	p.pull(2, "--undeclared", `shop.orders: It is managed by "finance"`, "Changed 0 files")
}

// migrate does to a table what Spark's procedure of that name does: it puts an Iceberg table of the same files in its place.
func (p *project) migrate(name string) {
	p.t.Helper()
	old := p.Table(name)
	p.drop(name)
	spec := iceberg.Spec{Database: p.DB, Name: name, Location: &old.Location, Properties: map[string]string{"migrated": "true", "tier": old.Properties["tier"]}}
	for _, c := range meta.ColumnSpecs(append(old.Columns, old.PartitionKeys...)) {
		spec.Columns = append(spec.Columns, iceberg.ColumnSpec{Name: c.Name, Type: strings.Replace(c.Type, "timestamp", "timestamptz", 1), Comment: c.Comment})
	}
	for _, key := range old.PartitionKeys {
		spec.PartitionBy = append(spec.PartitionBy, key.Name)
	}
	_, err := p.Client().Iceberg(p.Server.Files).Create(p.t.Context(), spec)
	p.Must(err)
}

func TestATableThatWasMigratedToIceberg(t *testing.T) {
	for name, constraint := range map[string]string{"plain": "", "with a constraint": ", PRIMARY KEY (id) DISABLE"} {
		t.Run(name, func(t *testing.T) {
			p := applied(t, files{"main.tf": setOf(`variables = { root = "file:/lake" }`), "tables/a.sql": "-- Orders.\nCREATE EXTERNAL TABLE a (\n" +
				"  id INT COMMENT 'Key', -- first\n  seen TIMESTAMP" + constraint + " -- second\n)\nPARTITIONED BY (dt STRING) -- daily\nSTORED AS ORC\n" +
				"LOCATION '${root}/a' TBLPROPERTIES ('tier' = 'gold'); -- the end\n"})
			p.migrate("a")
			if said := p.tf.MustPlan().Diagnostics.String(); strings.Count(said, "it is Iceberg now") != 1 || strings.Count(said, "Someone else") != 1 {
				t.Errorf("the plan says:\n%s", said)
			}
			p.Server.Reset()
			if p.tf.TryApply().HasError() || len(p.Server.Writes()) > 0 {
				t.Errorf("an apply failed, or wrote %v", p.Server.Writes())
			}
			p.pull(0, "")
			for _, kept := range []string{"-- Orders.\n", "-- first", "-- second", "-- daily", "-- the end", "USING iceberg", "'${root}/a'", "COMMENT 'Key'"} {
				if text := p.tf.Read("tables/a.sql"); !strings.Contains(text, kept) || constraint == "" && !strings.Contains(text, "  id INT COMMENT 'Key', -- first\n") {
					t.Fatalf("%q or the first column is missing from:\n%s", kept, text)
				}
			}
			p.tf.PlansNothing()
			p.replace("tables/a.sql", "'gold'", "'tin'")
			p.tf.Apply()
			if got := p.IcebergMetadata("a")["properties"].(map[string]any)["tier"]; got != "tin" {
				t.Errorf("the tier is %v", got)
			}
		})
	}
}

func TestAResourceThatWasMigratedIsNotRewrittenAsText(t *testing.T) {
	const table = "resource \"metastore_table\" \"a\" {\n  database = \"shop\"\n  name = \"a\"\n  format = \"orc\"\n" +
		"  columns = [{ name = \"id\", type = \"int\" }]\n}\n"
	p := applied(t, files{"main.tf": table})
	p.migrate("a")
	p.tf.MustPlan().Diagnostics.MustSay(t, "it is Iceberg now")
	p.pull(0, "", `+ resource "metastore_iceberg_table" "a" {`, `- format = "orc"`, "+ moved {")
	p.tf.Apply()
}

func TestARenamedColumnKeepsAllThatWasDeclaredOfIt(t *testing.T) {
	for _, plan := range []string{"at once", "after an apply", "refresh only"} {
		t.Run(plan, func(t *testing.T) {
			t.Parallel()
			p := everything(t, "\n")
			want := filesIn(t, p.tf.Dir)
			for _, name := range []string{"", "_set"} {
				p.alterIceberg("events"+name, func(s *iceberg.Spec) { renameNote(s, 2) })
			}
			p.renamePlainNote(2)
			p.alterDeltaTwins(func(s *delta.Spec) { renameDeltaNote(s, 2) })
			switch plan {
			case "after an apply":
				p.tf.Apply(inprocess.RefreshOnly)
				p.obeysTheLaw("", []string{"note"})
			case "refresh only":
				p.obeysTheLaw("", []string{"note"}, inprocess.RefreshOnly)
			default:
				p.obeysTheLaw("", []string{"note"})
			}
			plain := strings.NewReplacer("`", "", " ASC)", ")", "DESC", "desc").Replace
			for name, text := range filesIn(t, p.tf.Dir) {
				if got, want := plain(text), plain(strings.ReplaceAll(want[name], "note", "note2")); got != want {
					t.Errorf("%s differs in %q", name, changedLines(want, got))
				}
			}
		})
	}
}

func TestClausesComeAndGo(t *testing.T) {
	p := applied(t, files{
		"main.tf":      setOf(""),
		"tables/a.sql": "CREATE TABLE a (id INT) USING iceberg -- new\nTBLPROPERTIES ('tier' = 'gold');\n",
		"tables/b.sql": "CREATE TABLE b (id INT) -- old\nTBLPROPERTIES ('tier' = 'gold');\n",
	})
	p.alterIceberg("a", func(s *iceberg.Spec) { s.PartitionBy = []string{"id"} })
	p.AlterTable("b", func(t *meta.Table) { delete(t.Properties, "tier") })
	p.obeysTheLaw("", []string{"partitioned", "tier", ";"})
	p.has("tables/a.sql", "CREATE TABLE a (id INT) USING iceberg -- new\nPARTITIONED BY (id)\nTBLPROPERTIES ('tier' = 'gold');\n")
	p.tf.Apply()
	p.alterIceberg("a", func(s *iceberg.Spec) { s.PartitionBy = []string{} })
	p.obeysTheLaw("", []string{"partitioned"})
}

func TestAPropertyGoesWhileTheFormatVersionBesideItChanges(t *testing.T) {
	const head = "CREATE TABLE a (id INT) USING iceberg TBLPROPERTIES (\n"
	p := applied(t, files{"main.tf": setOf(""), "tables/a.sql": head + "  'format-version' = '2', -- so far\n  'team' = 'web'\n);\n"})
	p.alterIceberg("a", func(s *iceberg.Spec) {
		s.FormatVersion = 3
		delete(s.Properties, "team")
	})
	p.pull(0, "")
	p.has("tables/a.sql", head+"  'format-version' = '3' -- so far\n);\n")
}

func TestAnApplyDoesNotClusterATableThatIsPartitionedNow(t *testing.T) {
	t.Parallel()
	p := everythingOf(t, "delta_table")
	p.alterDeltaTwins(uncluster)
	// The protocol keeps the feature, which is a fault that the table has before the apply.
	for _, name := range deltaTwins {
		p.CommitDelta(name, func(log *laketest.DeltaLog) { log.Metadata["partitionColumns"] = []string{"id"} })
	}
	if said := p.tf.TryApply(); said.HasError() {
		t.Fatal(said)
	}
	for _, name := range deltaTwins {
		table, err := p.Client().Delta(p.Server.Files).Table(t.Context(), p.Name(name))
		if p.Must(err); len(table.ClusterBy) > 0 {
			t.Errorf("%s is partitioned by %v and clustered by %v", name, table.PartitionBy, table.ClusterBy)
		}
	}
	p.obeysTheLaw("", strings.Split("partition|"+unclusterWords, "|"))
}

func TestEditsOfGrantsThatWereNotAppliedStay(t *testing.T) {
	t.Parallel()
	p := everythingOf(t, "object_grants")
	p.replace("main.tf", `privileges     = ["SELECT"]`, `privileges     = ["SELECT", "DELETE"]`)
	p.toggle("days", "etl", "INSERT", false)
	p.pull(0, "shop.days", `+ privileges     = ["SELECT"] # no more`)
	p.tf.Apply()
	p.replace("main.tf", `["SELECT", "DELETE"]`, `["UPDATE"]`)
	p.toggle("days", "bob", "DELETE", false)
	p.pull(2, "", "pull_conflict")
	p.pull(0, "--all")
	p.tf.PlansNothing()
}

func TestMasksKeepTheirOrder(t *testing.T) {
	policy := func(blocks string) string {
		return "resource \"metastore_ranger_policy\" \"p\" {\n  name = \"p\"\n" + blocks + "}\n"
	}
	mask := func(user, kind string) string {
		return fmt.Sprintf("\n  mask {\n    type  = %q\n    users = [%q]\n  }\n", kind, user)
	}
	masks := func(pairs ...string) values {
		var list []values
		for i := 0; i < len(pairs); i += 2 {
			list = append(list, values{"users": []string{pairs[i]}, "groups": []string{}, "type": pairs[i+1], "expression": ""})
		}
		return values{"name": "p", "mask": list}
	}
	inFolder(t, files{"main.tf": policy(mask("ann", "MASK") + mask("bob", "MASK"))})
	declared := masks("ann", "MASK", "bob", "MASK")
	plan := plantest.Plan(t, resource{Address: "metastore_ranger_policy.p", Recorded: declared, Before: masks("bob", "MASK_NULL", "ann", "MASK"), After: declared})
	pulls(t, plan, pull.Options{}, "0 errors")
	if text := strings.Join(strings.Fields(filesIn(t, ".")["main.tf"]), " "); text != strings.Join(strings.Fields(policy(mask("bob", "MASK_NULL")+mask("ann", "MASK"))), " ") {
		t.Errorf("got %s", text)
	}
}

func TestNewColumnsGetTheirCommentsOnRequest(t *testing.T) {
	p := applied(t, files{"tables/a.sql": "CREATE TABLE a (\n  id INT -- key\n);\n", "main.tf": setOf("") +
		"resource \"metastore_table\" \"t\" {\n  database = \"shop\"\n  name = \"t\"\n  columns = [{ name = \"id\", type = \"int\" }]\n}\n"})
	for _, name := range []string{"a", "t"} {
		p.AlterTable(name, func(t *meta.Table) {
			t.Columns = append(t.Columns, meta.Column{Name: "hot", Type: "date", Comment: "A fix"})
		})
	}
	p.pull(0, "--comments", `{ name = "hot", type = "date", comment = "A fix" }`, "`hot` date COMMENT 'A fix'")
	p.appliesWithNoWrite()
}

func TestANameThatFitsNothingIsAnError(t *testing.T) {
	p := applied(t, files{"main.tf": setOf(""), "tables/a.sql": "CREATE TABLE a (id INT)"})
	p.AlterTable("a", func(t *meta.Table) { t.Columns[0].Type = "bigint" })
	p.pull(1, "shop.a shop.b*", `"shop.b*"`)
	p.has("tables/a.sql", "CREATE TABLE a (id INT)")
	p.pull(0, "metastore_table_set.shop", "Changed 1 file")
}

func TestATableThatLacksADatabasesGrantsIsLeftForAPerson(t *testing.T) {
	const grants = "resource \"metastore_database_grants\" \"all\" {\n  database = \"shop\"\n  principal = \"ann\"\n  principal_type = \"user\"\n" +
		"  privileges = [\"SELECT\"]\n}\n"
	p := applied(t, files{"main.tf": grants})
	p.CreateTable(p.Orders())
	p.pull(2, "", "not in force for", "orders")
	p.has("main.tf", grants)
}

func TestATableThatTheCommandConvertedIsPulled(t *testing.T) {
	const table = `# Loaded hourly.
resource "metastore_table" "a" {
  database = "shop"
  name     = "a"
  format   = "parquet"
  columns = [
    { name = "id", type = "INT", comment = "Key" }, # never null
    { name = "size", type = "tinyint" },
    { name = "at", type = "timestamp" },
  ]
  partition_keys = [{ name = "dt", type = "string", comment = "Day" }]
  properties     = { tier = "gold", "discover.partitions" = "true" }
}
`
	const others = `output "a" { value = "table ${metastore_table.a.id}" }
resource "metastore_table_set" "shop" {
  database = "shop"
  tables   = { b = file("b.sql") }
}
`
	p := applied(t, files{"main.tf": table, "others.tf": others, "b.sql": "-- Visits.\nCREATE TABLE b (\n  id BIGINT -- first\n) PARTITIONED BY (dt STRING) STORED AS ORC;\n"})
	p.run(0, []string{"convert", "--database", "shop", "--uris", p.Server.URI}, "2 converted")
	p.pull(0, "--uris "+p.Server.URI)
	p.has("main.tf", `# Loaded hourly.
resource "metastore_iceberg_table" "a" {
  database = "shop"
  name     = "a"
  columns = [
    { name = "id", type = "INT", comment = "Key" }, # never null
    { name = "size", type = "int" },
    { name = "at", type = "timestamp with local time zone" },
    { name = "dt", type = "string", comment = "Day" },
  ]
  partition_by = ["dt"]
  properties   = { tier = "gold" }
}

moved {
  from = metastore_table.a
  to   = metastore_iceberg_table.a
}
`)
	p.has("others.tf", strings.Replace(others, "metastore_table.a", "metastore_iceberg_table.a", 1))
	if text := p.tf.Read("b.sql"); !strings.Contains(text, "USING iceberg") || !strings.Contains(text, "-- first") {
		t.Errorf("b.sql is:\n%s", text)
	}
	p.Server.Reset()
	p.tf.Apply()
	if writes := p.Server.Writes(); len(writes) > 0 {
		t.Errorf("the pulled files have changed the tables: %v", writes)
	}
}
