package views_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/config/release"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
)

const (
	revenue = "CREATE VIEW revenue (day, amount COMMENT 'With tax') TBLPROPERTIES ('tier' = 'gold') AS SELECT placed, " +
		"sum(total) FROM orders GROUP BY 1"
	bestDays = "CREATE VIEW best_days AS SELECT * FROM revenue WHERE amount > 1000"
	everyday = "id bigint, total decimal(12,2), placed date"
)

// set has the table orders. Each of the parts is a CREATE VIEW, or a setting.
func set(columns string, parts ...string) string {
	var views, settings []string
	for _, part := range parts {
		if words := strings.Fields(part); strings.EqualFold(words[0], "CREATE") {
			views = append(views, fmt.Sprintf("%s = %q", words[2], part))
		} else {
			settings = append(settings, part)
		}
	}
	if views != nil {
		settings = append(settings, "views = {\n"+strings.Join(views, "\n")+"\n}")
	}
	return fmt.Sprintf("resource \"metastore_table_set\" \"shop\" {\ndatabase = \"$db\"\n"+
		"tables = { orders = \"CREATE TABLE orders (%s) STORED AS PARQUET\" }\n%s\n}", columns, strings.Join(settings, "\n"))
}

func TestASetsViewsFollowItsTablesOrFailThePlan(t *testing.T) {
	u := newUser(t)
	u.declare(set(everyday, revenue, bestDays))
	u.Exits(0, apply)
	u.hasColumns("revenue", "day date; amount decimal(22,2) With tax")
	u.hasColumns("best_days", "day date; amount decimal(22,2)")
	Equal(t, "the output that Spark looks for", u.Table("revenue").Properties["view.query.out.col.1"], "sum(total)")
	u.declare(set(everyday, strings.ToLower(bestDays)+";\n", revenue))
	u.Exits(0, plan)

	u.withReport("SELECT amount FROM hive.$db.best_days", "amount decimal(22,2)")
	const wider = "id bigint, total decimal(14,2), placed date"
	u.declare(set(wider, revenue, bestDays))
	u.sees(0, apply, `best_days: widen column "amount" from decimal(22,2) to decimal(24,2)`, "breaks the view $db_bi.report")
	u.hasColumns("best_days", "day date; amount decimal(24,2)")

	const less, allow = "id bigint, total decimal(14,2)", `allow_breaking_changes = ["orders"]`
	u.declare(set(less, revenue, bestDays, allow))
	u.sees(1, plan, "breaks the view $db.revenue: the column placed does not exist", `"orders:view_broken:revenue"`)
	u.declare(set(less, revenue, bestDays, allow, `allow_changes = ["orders:view_broken:revenue", "best_days:view_broken"]`))
	if output := u.sees(hasChanges, plan, "breaks the view $db.revenue"); strings.Contains(output, "nothing") {
		t.Errorf("an entry is said to allow nothing:\n%s", output)
	}
	u.declare(set(less, "CREATE VIEW revenue AS SELECT sum(total) AS amount FROM orders", bestDays, allow))
	u.sees(0, apply, `best_days: drop column "day"`)
	u.hasColumns("best_days", "amount decimal(24,2)")
	Equal(t, "a property that is no longer declared", u.Table("revenue").Properties["tier"], "")

	u.Exits(0, "terraform destroy -auto-approve")
	Equal(t, "what is left", u.HasTable("revenue") || u.HasTable("best_days"), false)
}

func TestASetsViewsDriftAndLeave(t *testing.T) {
	u := newUser(t)
	const exclusive = "exclusive = true"
	u.createView(u.Name("stray"), meta.DialectSpark, "SELECT 1 AS one", "one int")
	u.createView(u.Name("theirs"), meta.DialectHive, "SELECT 2 AS two", "two int")
	u.declare(set(everyday, exclusive))
	u.Exits(0, apply+" && "+plan)
	u.declare(set(everyday, exclusive, "views = {}"))
	u.sees(hasChanges, apply+" && "+plan, "nothing declares these: stray, theirs")

	const theirs = "CREATE VIEW theirs AS SELECT id FROM orders"
	u.declare(set(everyday, exclusive, revenue, bestDays, theirs))
	u.sees(1, apply, "exist already", `add "theirs" to adopt`)
	u.declare(set(everyday, exclusive, revenue, bestDays, theirs, `adopt = ["theirs"]`, `drop = ["stray"]`))
	u.sees(0, apply, "adopted: theirs", "stray: drop the view", "theirs: change dialect from hive to spark")
	u.hasColumns("theirs", "id bigint")
	Equal(t, "the undeclared view is there", u.HasTable("stray"), false)

	u.AlterTable("revenue", func(v *meta.Table) { v.Properties["tier"], v.Properties["other"] = "tin", "kept" })
	u.AlterTable("best_days", func(v *meta.Table) { v.ViewExpandedText = "SELECT * FROM revenue" })
	u.Must(u.Outside.DropTable(t.Context(), u.Name("theirs"), false))
	u.createView(u.Name("theirs"), meta.DialectTrino, `SELECT '\' AS id`, "id string")
	u.sees(0, apply+" && "+plan, "best_days: change the query", "theirs: change dialect from trino to spark")
	Equal(t, "properties", u.Table("revenue").Properties["tier"]+" "+u.Table("revenue").Properties["other"], "gold kept")
	Equal(t, "the query", u.Table("best_days").ViewExpandedText, "SELECT * FROM revenue WHERE amount > 1000")

	u.declare(set(everyday, revenue))
	u.sees(1, plan, "no longer in tables or views: best_days, theirs")
	u.declare(set(everyday, bestDays, `drop = ["revenue"]`, `release = ["theirs"]`))
	u.sees(1, plan, "breaks the view $db.best_days")
	u.declare(set(everyday, revenue, `drop = ["best_days"]`, `release = ["theirs"]`))
	u.Exits(0, apply)
	Equal(t, "which are there", fmt.Sprint(u.HasTable("best_days"), u.HasTable("theirs")), "false true")
}

func TestASetRefusesViewsThatCannotBeWritten(t *testing.T) {
	u := newUser(t)
	for _, c := range []struct {
		config string
		says   string
	}{
		{set(everyday, "CREATE VIEW a AS SELECT * FROM b", "CREATE VIEW b AS TABLE a"), "a reads b, which reads a"},
		{set(everyday, "CREATE VIEW a AS SELECT nope FROM orders"), "the column nope does not exist"},
		{set(everyday, revenue) + "\n" + view("revenue", "SELECT 1 AS one"), "claimed_twice"},
	} {
		u.declare(c.config)
		u.sees(1, plan, c.says)
	}
	u.declare(set(everyday, revenue, "CREATE VIEW late AS SELECT * FROM revenue, nowhere.t"))
	u.sees(1, apply, "Cannot create view $db.late")
	Equal(t, "what a failed first apply leaves", u.HasTable("revenue") || u.HasTable("orders"), false)
}

func TestASetsViewsAreExportedAndImported(t *testing.T) {
	u := newUser(t)
	u.declare(u.Examples("guides/views/main.tf"))
	u.Exits(0, apply)
	u.createView(u.Name("masked"), meta.DialectSpark, "SELECT mask(id) AS id FROM orders", "id string")
	u.createView(u.Name("on_masked"), meta.DialectSpark, "SELECT id FROM masked", "id string")

	exported := user{u.Lake, NewTerminal(t), u.proxy, t}
	exported.Exits(0, fmt.Sprintf("%s export --uris %s --user %s --database %s --style sql --out .", release.Program, u.URI, User, u.DB))
	inFolder := "cd " + u.DB + " && "
	Equal(t, "the views in the set", exported.Exits(0, inFolder+"ls views"), "best_days.sql\nrevenue.sql\n")
	exported.sees(0, inFolder+"terraform init && terraform plan", "0 to add, 0 to change, 0 to destroy")

	// A configuration from before sets had views imports without a change, and its destroy leaves them.
	older := user{u.Lake, NewTerminal(t), u.proxy, t}
	older.declare(set(everyday), "import {\nto = metastore_table_set.shop\nid = \"$db\"\n}")
	older.sees(0, "terraform init && "+apply+" && "+plan, "1 imported, 0 added, 0 changed")
	older.Exits(0, "terraform destroy -auto-approve")
	Equal(t, "which are there", fmt.Sprint(u.HasTable("orders"), u.HasTable("revenue")), "false true")
}
