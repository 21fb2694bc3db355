package refactor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
)

var justT = []string{"t (id int)"}

func TestATableMovesIntoASetAndBack(t *testing.T) {
	t.Parallel()
	k := newTeam(t)
	k.applies(table("t", "id int"))
	k.mark("t")
	k.declare(set("all", justT, `adopt = ["t"]`))
	k.run(1, apply, "would lose the table $db.t", "removed { from = metastore_table.example lifecycle { destroy = false", "claimed_and_lost")
	k.applies(set("all", justT, `adopt = ["t"]`), removed("table.t"))

	k.declare(set("all", nil, `drop = ["t"]`), table("t", "id int"), importing("table.t", "t"))
	k.run(1, apply, "would lose the table $db.t", "name it in the set's release")
	k.applies(set("all", nil, `release = ["t"]`), table("t", "id int"), importing("table.t", "t"))
	k.run(0, plan)
	k.survive("t")
}

func TestRelabellingOrReplacingASetKeepsItsTables(t *testing.T) {
	t.Parallel()
	k := newTeam(t)
	tables := []string{"a (id int)", "b (id int)"}
	k.applies(set("old", tables, `adopt = ["*"]`, createFirst))
	k.mark("a", "b")
	k.run(1, apply+" -replace metastore_table_set.old", "Cannot replace table set", "a, b")
	k.run(0, "terraform taint metastore_table_set.old && "+apply, "1 added, 0 changed, 1 destroyed")
	k.declare(set("new", tables, `adopt = ["*"]`))
	k.run(1, apply, "would lose the table $db.a", "moved { from = metastore_table_set.old")
	k.applies(set("new", tables, `adopt = ["*"]`), moved("table_set.old", "table_set.new"))
	k.survive("a", "b")
}

func counted(names string) string {
	return "locals { names = [" + names + "] }\n" +
		resourceOf("table", "counted", "local.names[count.index]", "id int", "count = length(local.names)")
}

func TestAListUnderCountCannotShiftTables(t *testing.T) {
	t.Parallel()
	k := newTeam(t)
	k.applies(counted(`"a", "b", "c"`))
	k.mark("a", "b", "c")
	for _, names := range []string{`"a", "c"`, `"new", "a", "b", "c"`, `"b", "a", "c"`} {
		k.declare(counted(names))
		k.run(1, apply, "would lose the table", "a list under count", "moved {")
	}
	// This is the way out that the guide gives. Only b is dropped.
	keyed := resourceOf("table", "counted", "each.key", "id int", `for_each = toset(["a", "c"])`)
	k.applies(keyed, moved("table.counted[0]", `table.counted["a"]`), moved("table.counted[2]", `table.counted["c"]`))
	k.survive("a", "c")
	Equal(t, "b exists", k.HasTable("b"), false)
}

func TestTwoResourcesCannotClaimOneTable(t *testing.T) {
	t.Parallel()
	k := newTeam(t)
	k.CreateTable(k.Orders())
	const columns = "id bigint, note string"
	k.declare(table("orders", columns), importing("table.orders", "orders"),
		resourceOf("table", "again", `"ORDERS"`, columns), importing("table.again", "orders"))
	k.run(1, apply, "Two resources claim the table $db.orders", "claimed_twice")
	k.declare(table("t", "id int"), set("all", justT))
	k.run(1, apply, "Two resources claim the table $db.t")
	Equal(t, "t exists", k.HasTable("t"), false)
}

func TestATableBecomesIcebergOnlyInAnEngine(t *testing.T) {
	t.Parallel()
	k := newTeam(t)
	k.applies(table("t", "id int"), icebergTable("converted", "id int"))
	k.mark("t", "converted")
	k.declare(icebergTable("t", "id int"), icebergTable("converted", "id int"))
	k.run(1, apply, "would lose the table $db.t", "Convert the table to Iceberg in an engine", "to = metastore_iceberg_table.example")
	k.declare(icebergTable("t", "id int"), icebergTable("converted", "id int"), moved("table.t", "iceberg_table.t"))
	k.run(1, apply, "Convert it in an engine first")

	// Each move finds the column that an engine has added, and holds it.
	k.addColumn("converted", "hot int")
	const allow = "allow_breaking_changes = true"
	k.declare(table("t", "id int"), table("converted", "id int", allow), moved("iceberg_table.converted", "table.converted"))
	k.run(1, plan+" -refresh=false", "Plan without -refresh=false")
	k.run(0, apply, `Someone else added column "hot"`)
	k.applies(table("t", "id int"), icebergTable("converted", "id int", allow), moved("table.converted", "iceberg_table.converted"))
	k.applies(table("t", "id int"), set("one", []string{"converted (id int) USING iceberg"}, `allow_breaking_changes = ["converted"]`),
		moved("iceberg_table.converted", "table_set.one"))
	k.declare(table("t", "id int"), icebergTable("converted", "id int, hot int"), moved("table_set.one", "iceberg_table.converted"))
	k.run(0, apply, "0 added, 0 changed, 0 destroyed")
	k.survive("t", "converted")
	k.hasColumns("converted", "id int, hot int")
}

func TestAForcedDatabaseCannotTakeDeclaredTablesWithIt(t *testing.T) {
	t.Parallel()
	k := &team{Lake: New(t), Terminal: NewTerminal(t).WithoutInit(), t: t}
	database := func(name string) string {
		return `resource "metastore_database" "shop" {` + "\nname = \"" + name + "\"\nforce_destroy = true\n}\n"
	}
	inside := strings.Replace(table("t", "id int"), `"$db"`, "metastore_database.shop.name", 1)
	k.applies(database("$db"), inside)
	k.mark("t")
	k.run(1, apply+" -replace metastore_database.shop", "would lose the database $db", "still needs $db.t")
	k.declare(database("$db_new"), inside)
	k.run(1, apply, "would lose the database $db", "still needs $db.t")
	k.declare(table("t", "id int"))
	k.run(1, apply, "would lose the database $db", "removed {")
	k.survive("t")
}

func TestAnAdoptionThatIsNotKnownYetCannotFollowADrop(t *testing.T) {
	t.Parallel()
	k := newTeam(t)
	k.applies(table("t", "id int"))
	k.declare(`resource "terraform_data" "later" { input = { t = "CREATE TABLE t (id int)" } }`,
		"resource \"metastore_table_set\" \"all\" {\ndatabase = \"$db\"\ntables = terraform_data.later.output\nadopt = [\"*\"]\n}")
	k.run(1, apply, "would lose the table $db.t", "not known yet")
}

func grant(label, privileges string, more ...string) string {
	return fmt.Sprintf("resource \"metastore_grant\" %q {\ndatabase = \"$db\"\ntable = \"orders\"\nprincipal = \"ann\"\n"+
		"principal_type = \"user\"\nprivileges = [%s]\n%s\n}\n", label, privileges, strings.Join(more, "\n"))
}

func (k *team) privileges() string {
	rows, err := k.Outside.Grants(k.t.Context(), k.Name("orders"), "")
	k.Must(err)
	return strings.Join(slices.Sorted(slices.Values(attrs.Convert(rows, func(row meta.Grant) string { return row.Privilege }))), " ")
}

func TestNoRefactoringRevokesWhatIsStillDeclared(t *testing.T) {
	t.Parallel()
	k := newTeam(t)
	k.CreateTable(k.Orders())
	k.applies(grant("read", `"SELECT", "INSERT"`, createFirst))
	k.declare(grant("read", `"SELECT"`, createFirst))
	k.run(0, apply+" -replace metastore_grant.read")
	Equal(t, "the privileges", k.privileges(), "SELECT")

	k.declare(grant("relabelled", `"SELECT"`))
	k.run(1, apply, "would lose the privilege SELECT on $db.orders of user ann", "moved {")
	k.declare(grant("read", `"SELECT"`), grant("too", `"ALL"`))
	k.run(0, apply, "Warning: Two resources claim the privilege SELECT")
	k.declare(grant("too", `"ALL"`))
	k.run(1, apply, "would lose the privilege SELECT", "removed {")

	whole := "resource \"metastore_object_grants\" \"all\" {\ndatabase = \"$db\"\ntable = \"orders\"\n" + createFirst +
		"\ngrant {\nprincipal = \"ann\"\nprincipal_type = \"user\"\nprivileges = [\"SELECT\"]\n}\n}"
	k.applies(whole, removed("grant.read"), removed("grant.too"))
	k.run(0, apply+" -replace metastore_object_grants.all")
	Equal(t, "the privileges", k.privileges(), "SELECT")
}

func partitions(label, entries string, more ...string) string {
	return fmt.Sprintf("resource \"metastore_partitions\" %q {\ndatabase = \"$db\"\ntable = \"orders\"\npartitions = { %s }\n%s\n}\n",
		label, entries, strings.Join(more, "\n"))
}

func TestAPartitionCannotPassBetweenResourcesByADrop(t *testing.T) {
	t.Parallel()
	k := newTeam(t)
	k.CreateTable(k.Orders())
	k.applies(partitions("old", `"dt=1" = null`), partitions("new", `"dt=2" = null`))
	k.declare(partitions("new", `"dt=1" = null, "dt=2" = null`))
	k.run(1, apply, "would lose the partition $db.orders/dt=1")
	Equal(t, "the partitions", k.PartitionNames("orders"), []string{"dt=1", "dt=2"})
}

func TestUnknownElementsOfListsPassValidation(t *testing.T) {
	t.Parallel()
	k := newTeam(t)
	k.declare(`
variable "key" {
  type    = object({ name = string, type = string })
  default = { name = "id", type = "bigint" }
}
resource "terraform_data" "later" {
  input = {
    name   = "id"
    day    = { name = "dt", type = "string" }
    order  = { name = "id" }
    jar    = { type = "jar", uri = "file:/tmp/f.jar" }
    select = "SELECT"
  }
}
locals { later = terraform_data.later.output }
resource "metastore_table" "orders" {
  database       = "$db"
  name           = "orders"
  columns        = [var.key, { name = "note", type = "string" }]
  partition_keys = [local.later.day]
  bucket_count   = 2
  bucket_columns = [local.later.name]
  sort_columns   = [local.later.order]
  constraints    = [{ type = "primary_key", columns = [local.later.name] }]
}
resource "metastore_iceberg_table" "events" {
  database     = "$db"
  name         = "events"
  columns      = [var.key, local.later.day]
  partition_by = [local.later.name]
  sort_by      = [local.later.name]
}
resource "metastore_view" "v" {
  database = "$db"
  name     = "v"
  sql      = "SELECT CAST(1 AS bigint) AS id, '' AS dt"
  columns  = [var.key, local.later.day]
}
resource "metastore_function" "f" {
  database   = "$db"
  name       = "f"
  class_name = "x.F"
  resources  = [local.later.jar]
}
resource "metastore_grant" "read" {
  database       = "$db"
  table          = metastore_table.orders.name
  principal      = "ann"
  principal_type = "user"
  privileges     = [local.later.select]
  columns        = [local.later.name]
}`)
	k.run(0, "terraform validate")
	k.run(0, apply)
	k.run(0, plan)
	k.hasColumns("orders", "id bigint, note string")
	k.hasColumns("events", "id bigint, dt string")
}
