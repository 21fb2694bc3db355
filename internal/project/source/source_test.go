package source_test

import (
	"slices"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/project/source"
	"terraform-provider-metastore/internal/test/plantest"
	"terraform-provider-metastore/internal/test/reporttest"
)

var folder = map[string]string{
	"main.tf": `locals {
  folder = "${path.module}/tables"
  owners = { a = "ann", b = null }
}
module "shop" {
  source = "./shop"
  tables = { for f in fileset(local.folder, "*.sql") : trimsuffix(f, ".sql") => file("${local.folder}/${f}") }
}
resource "metastore_table" "each" {
  for_each = local.owners
  owner    = each.value
  comment  = "first"
  location = data.other.thing.location
  columns = [
    { name = "id", type = "int" }, # the key
  ]
}
resource "metastore_view" "v" {
  sql = file("query.sql")
  depends_on = [metastore_table.each]
}`,
	"override.tf": "resource \"metastore_table\" \"each\" {\n  comment = upper(\"last\")\n}",
	"shop/main.tf": `variable "tables" {}
resource "metastore_table_set" "all" {
  tables = merge(var.tables, provider::metastore::statements(file("script.hql")), {
    filled = templatefile("query.sql", {})
    inline = <<-SQL
      -- first
      CREATE TABLE inline (id int)
    SQL
  })
  views = provider::metastore::definitions(file("trino.sql")).views
}`,
	"tables/orders.sql": "\ufeffCREATE TABLE orders (id int)",
	"script.hql":        "USE shop;\r\nCREATE TABLE a (id int);\r\nCREATE TABLE B (id int);",
	"trino.sql":         `CREATE VIEW "v" AS SELECT 1 AS "x"`,
	"query.sql":         "SELECT 1",
}

// declaration finds a resource in the folder.
func declaration(t *testing.T, resource plantest.Resource) (*source.Declaration, error) {
	t.Helper()
	reporttest.InFolder(t, folder)
	resource.After = plantest.Values{}
	plan := plantest.Plan(t, resource)
	return source.Open(".", plan).Declaration(plan.Resources[0])
}

func TestWhereStatementsAreWritten(t *testing.T) {
	d, err := declaration(t, plantest.Resource{Address: "module.shop.metastore_table_set.all"})
	if err != nil {
		t.Fatal(err)
	}
	origins := attrs.Merged(d.Origins("tables"), d.Origins("views"))
	for key, want := range map[string]string{
		"orders": "tables/orders.sql:1:1", "a": "script.hql:2:1", "b": "script.hql:3:1", "inline": "shop/main.tf:7:7", "v": "trino.sql:1:1",
	} {
		origin := origins[key]
		if origin == nil {
			t.Fatalf("%s has no origin", key)
		}
		if got := origin.File.Place(origin.FileOffset(strings.Index(origin.Text, "CREATE"))).String(); got != want {
			t.Errorf("%s is at %s, want %s", key, got, want)
		}
	}
	if !origins["orders"].Listed || !origins["filled"].Derived || !origins["a"].InScript || origins["a"].File.Newline() != "\r\n" {
		t.Errorf("got %+v, %+v and %+v", origins["orders"], origins["filled"], origins["a"])
	}
	if globs := d.Globs("tables"); len(globs) != 1 || !globs[0].Matches("new.sql") || globs[0].Matches("new.txt") {
		t.Errorf("got %v", globs)
	}
}

func TestValuesAndPlacesOfAnInstance(t *testing.T) {
	d, err := declaration(t, plantest.Resource{Address: "metastore_table.each", Key: "a"})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"owner": `"ann"`, "comment": `"LAST"`, "location": "(known after apply)", "columns": `[{ name = "id", type = "int" }]`,
	} {
		if got := source.Render(d.Value(d.Attributes[name].Expr)); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
	for want, path := range map[string]finding.Path{"main.tf:15:27": {"columns", 0, "type"}, "override.tf:2:3": {"comment"}, "main.tf:9:1": {"format"}} {
		if _, place := d.Locate(path); place.String() != want {
			t.Errorf("%v is at %s, want %s", path, place, want)
		}
	}
	comments := attrs.Convert(d.File.Comments(), func(c source.Comment) int { return c.About })
	if !slices.Equal(comments, []int{15}) || len(d.References()) == 0 {
		t.Errorf("the comments are about the lines %v", comments)
	}
}

func TestAQueryInAFile(t *testing.T) {
	d, err := declaration(t, plantest.Resource{Address: "metastore_view.v"})
	if err != nil || d.Origin("sql").Text != "SELECT 1" || d.Origin("comment") != nil {
		t.Errorf("got %+v, %v", d, err)
	}
	if _, err := declaration(t, plantest.Resource{Address: "metastore_view.other"}); err == nil {
		t.Error("a block that no file has was found")
	}
}
