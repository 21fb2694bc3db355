package views_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/viewtest"
)

func orders(name, columns string) string {
	var list []string
	for _, c := range viewtest.Columns(columns) {
		list = append(list, fmt.Sprintf("{ name = %q, type = %q }", c.Name, c.Type))
	}
	return fmt.Sprintf(`resource "metastore_table" "orders" {
		database = "$db"
		name = %q
		columns = [%s]
		allow_breaking_changes = true
	}`, name, strings.Join(list, ", "))
}

func view(name, sql string, more ...string) string {
	return fmt.Sprintf("resource \"metastore_view\" %q {\ndatabase = \"$db\"\nname = %[1]q\nsql = %q\n%s\n}", name, sql,
		strings.Join(more, "\n"))
}

// createView makes a view from outside.
func (u user) createView(name meta.Name, dialect, sql, columns string) {
	u.t.Helper()
	table, err := engine.EncodeView(&meta.View{
		Database: name.Database, Name: name.Object, Dialect: dialect, SQL: u.Expand(sql), Columns: viewtest.Columns(columns), Owner: User,
	}, nil)
	u.Must(err)
	u.CreateTable(table)
}

// withReport makes a view of Trino's in another database.
func (u user) withReport(sql, columns string) {
	u.Must(u.Outside.CreateDatabase(u.t.Context(), meta.DatabaseSpec{Name: u.DB + "_bi"}.New(User)))
	u.createView(meta.NewName(u.DB+"_bi", "report"), meta.DialectTrino, sql, columns)
}

func TestAViewDerivesItsColumns(t *testing.T) {
	u := newUser(t)
	const afterTable, afterView = "depends_on = [metastore_table.orders]", "depends_on = [metastore_view.totals]"
	top := view("top", "SELECT * FROM totals", afterView)
	u.declare(orders("orders", "id bigint; total decimal(12,2)"), top,
		view("totals", "SELECT id, sum(total) AS spent FROM orders GROUP BY id", `dialect = "spark"`, afterTable),
		`output "type" { value = metastore_view.top.columns[1].type }`)
	output := u.sees(0, apply, "derive columns id bigint, spent decimal(22,2)", `type = "decimal(22,2)"`)
	if strings.Contains(output, "not exist") {
		t.Errorf("a table that the same run creates is said not to exist:\n%s", output)
	}
	u.hasColumns("top", "id bigint; spent decimal(22,2)")
	Equal(t, "what Hive reads", u.Table("top").ViewExpandedText, u.Expand("SELECT * FROM `$db`.totals"))

	u.declare(orders("orders", "id bigint; total decimal(12,2); qty int"), top,
		view("totals", "SELECT id, max(qty) AS most FROM orders GROUP BY id", `dialect = "spark"`, afterTable))
	u.sees(0, apply, "Changes to view $db.totals", "change the query", `drop column "spent"`, `add column "most" int`)
	u.hasColumns("totals", "id bigint; most int")
	Equal(t, "the output that Spark looks for", u.Table("totals").Properties["view.query.out.col.1"], "most")

	u.proxy.Reset(nil)
	u.Exits(0, plan)
	Equal(t, "lists of databases in a plan without changes", u.proxy.Count("get_all_databases")+u.proxy.Count("get_databases"), 0)
}

func TestAViewThatCannotBeRight(t *testing.T) {
	u := newUser(t)
	u.CreateTable(u.Orders())
	const id = `columns = [{ name = "id", type = "int" }]`
	u.declare(view("garbled", "SELEC id FORM nope", id), view("lost", "SELECT nope FROM orders", id), view("narrow",
		"SELECT id FROM orders", id))
	output := u.Exits(0, apply)
	for _, phrase := range []string{
		`$db.garbled was not analysed: line 1, column 1: expected SELECT, found "SELEC". [view_not_analysed]`,
		"In the query of $db.lost, the column nope does not exist. [view_unresolved]",
		"its column id is int, and its query gives bigint. [view_columns_differ]",
	} {
		if !Says(u.Expand(phrase)).MatchString(output) {
			t.Errorf("no warning says %q:\n%s", phrase, output)
		}
	}
	u.hasColumns("garbled", "id int")

	u.declare(view("masked", "SELECT mask_card(note) AS card FROM orders"))
	u.sees(1, plan, "The type of the column card of $db.masked cannot be derived. Put a CAST around it. Or declare the view's columns")
	u.declare(view("early", "SELECT id FROM later"))
	u.sees(1, apply, "the apply fails", "depends_on", "Cannot create view $db.early", "$db.later does not exist")
	Equal(t, "a view without columns was written", u.HasTable("early"), false)
}

func TestAChangeToATableNamesTheViewsThatItBreaks(t *testing.T) {
	u := newUser(t)
	u.declare(orders("orders", "id int; note string"))
	u.Exits(0, apply)
	u.createView(u.Name("notes"), meta.DialectSpark, "SELECT * FROM orders", "id int; note string")
	u.createView(u.Name("ids"), meta.DialectHive, "SELECT id FROM $db.orders", "id int")
	u.createView(u.Name("odd"), meta.DialectHive, "SELECT TRANSFORM (id) USING 'cat' AS x FROM $db.orders", "x string")
	u.withReport("SELECT id FROM hive.$db.notes", "id int")

	u.declare(orders("orders", "id int"), `
		data "metastore_dependents" "note" {
			database = "$db"
			name = "orders"
			column = "note"
		}
		locals { note = data.metastore_dependents.note }
		output "found" { value = join(" ", concat([for v in local.note.views : "${v.id}:${v.direct}"], local.note.not_analysed)) }`)
	output := u.sees(hasChanges, plan, "$db.notes:true $db_bi.report:false $db.odd")
	for phrase, isSaid := range map[string]bool{
		"The change to $db.orders breaks the view $db.notes: its query returns no column note. [view_broken]": true,
		"breaks the view $db_bi.report: it reads the view $db.notes":                                          true,
		"were not analysed, so they may break: $db.odd":                                                       true,
		"$db.ids": false,
	} {
		Equal(t, phrase+" in\n"+output, Says(u.Expand(phrase)).MatchString(output), isSaid)
	}
	u.declare(orders("orders", "id bigint; note string"))
	u.sees(hasChanges, plan, "breaks the view $db.ids: its column id is int, and its query gives bigint")
	u.declare(orders("purchases", "id int; note string"))
	u.sees(hasChanges, plan, "breaks the view $db.ids: the table or view $db.orders does not exist")
	u.sees(hasChanges, plan+" -destroy", "breaks the view $db.ids")
}
