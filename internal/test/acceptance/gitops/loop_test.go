package gitops_test

import (
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/acctest"
)

func smallLake() map[string]string {
	return map[string]string{
		"main.tf": acctest.Requirement + `
variable "token" {
  default   = "hush-first"
  sensitive = true
}

resource "metastore_database" "shop" {
  name = "$db"
}

resource "metastore_table" "orders" {
  database = metastore_database.shop.name
  name     = "orders"
  columns = [
    { name = "id", type = "int" },
    { name = "note", type = "string" },
  ]
  properties = { token = var.token }
}

resource "metastore_table_set" "shop" {
  database = metastore_database.shop.name
  tables   = { for f in fileset("tables", "*.sql") : trimsuffix(f, ".sql") => file("tables/${f}") }
}
`,
		"tables/visits.sql": "CREATE TABLE visits (\n  id INT -- key\n) STORED AS ORC;\n",
		"tables/events.sql": "CREATE TABLE events (\n  id INT, -- key\n  old STRING\n) USING iceberg;\n",
	}
}

func (s *shell) addColumn(table, name string) {
	s.t.Helper()
	s.AlterTable(table, func(t *meta.Table) {
		t.Columns = append(t.Columns, meta.Column{Name: name, Type: "string", Comment: "A hot-fix"})
	})
}

func (s *shell) createStray(name string) {
	s.t.Helper()
	table := s.Orders()
	table.Name = name
	s.CreateTable(table)
}

func TestReview(t *testing.T) {
	t.Parallel()
	s := newShell(t, smallLake())
	view, err := engine.EncodeView(&meta.View{
		Database: s.DB, Name: "notes", Dialect: meta.DialectHive, SQL: s.Expand("SELECT note FROM $db.orders"),
		Columns: []meta.Column{{Name: "note", Type: "string"}},
	}, nil)
	s.Must(err)
	s.CreateTable(view)
	s.createStray("taken")
	s.addColumn("visits", "campaign")

	s.Write("metastore-rules.hcl", "rule \"described\" {\n  on = \"column\"\n  condition = column.comment != null\n}\n")
	s.replace("main.tf", "{ name = \"note\", type = \"string\" },\n  ]", "{ name = \"qty\", type = \"int\" },\n  ]\n  allow_breaking_changes = true")
	s.replace("tables/events.sql", "old STRING", "old STRING,\n  kind STRING COMMENT 'What happened'")
	s.Write("tables/taken.sql", "CREATE TABLE taken (id INT COMMENT 'Key') STORED AS ORC")
	s.Write("more.tf", `resource "metastore_grant" "typo" {
  principal      = "ann"
  principal_type = "user"
  database       = metastore_database.shop.name
  table          = "ordres"
  privileges     = ["SELECT"]
}`)
	s.run(0, "export TF_VAR_token=hush-second; "+savePlan)
	s.run(2, "$provider review plan.json", "!hush",
		"allowed by allow_breaking_changes", "$db.events: update table", "kind string",
		"Held drift\n  $db.visits", "column_dropped:campaign", "!$db.visits: update", "user ann\n    gains SELECT on $db.ordres",
		"main.tf:21:5: error: $db.orders.qty: It breaks the rule described", "!$db.orders.id",
		"tables/taken.sql:1:8: error: $db.taken: It exists already", "more.tf:1:1: error: metastore_grant.typo: The table $db.ordres does not exist",
		"error: $db.notes:", "[view_broken]")
	s.run(2, "$provider review --offline --format markdown - < plan.json", "!hush", "No server was given", "!view_broken", "kind string")
	s.run(1, "$provider review tfplan", "binary form", "terraform show -json tfplan")
	s.run(1, "terraform show -json > state.json; $provider pull state.json", "a state")
}

func TestPullAfterAnApplyHasPassedTheDriftBy(t *testing.T) {
	t.Parallel()
	s := newShell(t, smallLake())
	s.addColumn("orders", "campaign")
	s.addColumn("visits", "campaign")
	s.createStray("stray")
	s.run(0, "terraform apply -auto-approve; "+savePlan)

	s.replace("tables/visits.sql", "-- key", "-- the key")
	s.run(1, "$provider pull plan.json visits", "has changed since the plan")

	s.replace("tables/visits.sql", "id INT", "id BIGINT")
	s.run(0, savePlan+"; $provider pull --undeclared --comments plan.json", "Changed 3 files")
	acctest.Equal(t, "the statement", s.Read("tables/visits.sql"),
		"CREATE TABLE visits (\n  id BIGINT, -- the key\n  `campaign` string COMMENT 'A hot-fix'\n) STORED AS ORC;\n")
	if text := s.Read("main.tf"); !strings.Contains(text, `{ name = "campaign", type = "string", comment = "A hot-fix" },`) {
		t.Errorf("the new column is missing:\n%s", text)
	}
	s.run(0, "terraform fmt -check -diff; terraform apply -auto-approve; "+emptyPlan+"; $provider lint tables")
	acctest.Equal(t, "the columns", s.Table("visits").Columns,
		[]meta.Column{{Name: "id", Type: "bigint"}, {Name: "campaign", Type: "string", Comment: "A hot-fix"}})
}
