package provider_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
	"terraform-provider-metastore/internal/test/inprocess"
	"terraform-provider-metastore/internal/test/laketest"
	"terraform-provider-metastore/internal/test/resttest"
)

// taggedColumns lists what the data source finds in shop, from a folder of its own.
func (p *project) taggedColumns() string {
	p.t.Helper()
	tf := inprocess.New(p.t, p.Server).Declare(`data "metastore_tagged_columns" "all" { databases = ["shop"] }
		output "all" { value = join(" ", concat(
			[for c in data.metastore_tagged_columns.all.columns : "${c.table}.${length(c.fields) > 0 ? c.fields[0] : c.column}:${c.tag}=${c.value}"],
			data.metastore_tagged_columns.all.hidden)) }`)
	tf.TryApply().MustSay(p.t)
	return fmt.Sprint(tf.Output("all"))
}

// taggedTable declares the table users, as a resource of the noun or as a statement with the clause. Its second column has the tag.
type taggedTable struct{ noun, clause string }

var taggedTables = []taggedTable{
	{noun: "table"}, {noun: "iceberg_table"}, {noun: "delta_table"},
	{clause: "STORED AS ORC"}, {clause: "USING iceberg"}, {clause: "USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name')"},
}

// declared leaves out the tag if the value is empty. A renamed column was password before.
func (tt taggedTable) declared(column, value string, allowed ...string) string {
	renames := column != "password" && tt.noun != "table" && !strings.HasPrefix(tt.clause, "STORED")
	if tt.noun == "" {
		text := fmt.Sprintf("CREATE TABLE users (id int, %s string) %s;", column, tt.clause)
		if renames {
			text += "ALTER TABLE users RENAME COLUMN password TO " + column + ";"
		}
		if value != "" {
			text += fmt.Sprintf("ALTER TABLE users ALTER COLUMN %s SET TAGS ('secret' = '%s');", column, value)
		}
		entries := attrs.Convert(allowed, func(entry string) string { return `"users:` + entry + `"` })
		return fmt.Sprintf("resource \"metastore_table_set\" \"shop\" {\ndatabase = \"shop\"\ntables = { users = %q }\nallow_changes = [%s]\n}",
			text, strings.Join(entries, ", "))
	}
	parts := []string{
		`database = "shop"`, `name = "users"`, "exclusive_properties = true",
		fmt.Sprintf(`columns = [{ name = "id", type = "int" }, { name = %q, type = "string" }]`, column),
		"allow_changes = [" + strings.Join(attrs.Convert(allowed, func(entry string) string { return `"` + entry + `"` }), ", ") + "]",
	}
	if renames {
		parts = append(parts, fmt.Sprintf("renamed_columns = { password = %q }", column))
	}
	if tt.noun == "delta_table" {
		parts = append(parts, `properties = { "delta.columnMapping.mode" = "name" }`)
	}
	if value != "" {
		parts = append(parts, fmt.Sprintf("column_tags = { %s = { secret = %q } }", strings.ToUpper(column), value))
	}
	return fmt.Sprintf("resource \"metastore_%s\" \"users\" {\n%s\n}", tt.noun, strings.Join(parts, "\n"))
}

func TestATagLeavesOnlyWithAnEntry(t *testing.T) {
	for _, tt := range taggedTables {
		subScenario(t, tt.noun+tt.clause, func(p *project) {
			p.declare(tt.declared("password", "a")).applies()
			p.plansNothing()
			p.equal("tagged", p.taggedColumns(), "users.password:secret=a")
			p.declare(tt.declared("password", "b")).refuses().says("gets another value", `tag_removed:password"`)
			p.declare(tt.declared("password", "")).refuses().says("is removed from column password", `tag_removed:password"`)
			p.declare(tt.declared("word", "", "column_renamed:password", "column_renamed:word")).refuses().says("If it is renamed", `tag_removed:password"`)
			p.declare(tt.declared("word", "a", "column_renamed:password", "column_renamed:word")).applies().lacks("tag_removed")
			p.equal("renamed", p.taggedColumns(), "users.word:secret=a")

			for _, style := range []string{"hcl", "sql"} {
				exported, _, _ := p.export(style)
				exported.plansNothing()
			}
			p.declare(tt.declared("word", "", "tag_removed:word")).applies().says(`remove the tag "secret" from column word`).lacks("No change in this plan needs")
			p.plansNothing()
			p.equal("removed", p.taggedColumns(), "")
		})
	}
}

func TestTagsComeBackFromAnUndoRecord(t *testing.T) {
	scenario(t, func(p *project) {
		p.declare(taggedTables[0].declared("password", "a")).applies()
		p.AlterTable("users", func(t *meta.Table) { tags.Entry{Column: "id", Tag: "token", Value: "x"}.WriteTo(&t.Properties) })
		p.plansNothing()
		p.applies(inprocess.Destroy)
		p.applies()
		p.equal("tagged", p.taggedColumns(), "users.id:token=x users.password:secret=a")
	})
}

func TestDriftOfATagIsPutBackWithoutAnEntry(t *testing.T) {
	for _, tt := range []taggedTable{taggedTables[0], taggedTables[3]} {
		subScenario(t, tt.noun+tt.clause, func(p *project) {
			p.declare(tt.declared("password", "a")).applies()
			const key = "metastore.column_tag.password:secret"
			for _, edit := range []func(t *meta.Table){
				func(t *meta.Table) { delete(t.Properties, key) },
				func(t *meta.Table) { t.Properties[key] = "b" },
			} {
				p.AlterTable("users", edit)
				p.applies(inprocess.RefreshOnly)
				p.applies()
				p.equal("the tag", p.Table("users").Properties[key], "a")
			}
			p.declare(tt.declared("password", "b")).refuses().says("tag_removed:password")
		})
	}
}

func TestAnEnginesRenameOfAnIcebergColumnKeepsItsTags(t *testing.T) {
	for _, tt := range []taggedTable{taggedTables[1], taggedTables[4]} {
		subScenario(t, tt.noun+tt.clause, func(p *project) {
			p.declare(tt.declared("password", "a")).applies()
			// As Trino does, this changes the entry's columns and not its copy of the schema.
			p.CommitIceberg("users", func(m laketest.Metadata) {
				m["schemas"].([]any)[0].(map[string]any)["fields"].([]any)[1].(map[string]any)["name"] = "word"
			})
			p.AlterTable("users", func(t *meta.Table) { t.Columns[1].Name = "word" })
			p.equal("after the rename", p.taggedColumns(), "users.word:secret=a")
			for range 2 {
				p.applies().says("Someone else")
				p.equal("while it is held", p.taggedColumns(), "users.word:secret=a")
			}
			p.declare(tt.declared("word", "a")).applies()
			p.plansNothing()
			p.declare(tt.declared("word", "b", "tag_removed:word")).applies()
			p.equal("after a commit", p.taggedColumns(), "users.word:secret=b")
			p.equal("the old key", p.Table("users").Properties["metastore.column_tag.password:secret"], "")
		})
	}
}

func TestAViewStopsATagOnlyWithAnEntry(t *testing.T) {
	const query = "SELECT md5(password) AS h, password AS p FROM users"
	resource := func(noun, rest string) func(string, string) string {
		return func(column, entry string) string {
			return fmt.Sprintf("resource %q \"v\" {\ndatabase = \"shop\"\nname = \"v\"\n%s\nuntagged_columns = { %s = [\"SECRET\"] }\nallow_changes = [%q]\n}",
				noun, rest, column, entry)
		}
	}
	for name, view := range map[string]func(column, entry string) string{
		"view": resource("metastore_view", fmt.Sprintf("sql = %q", query)),
		"iceberg": resource("metastore_iceberg_view",
			fmt.Sprintf("sql = { trino = %q }\ncolumns = [{ name = \"h\", type = \"string\" }, { name = \"p\", type = \"string\" }]", query)),
		"set": func(column, entry string) string {
			return fmt.Sprintf("resource \"metastore_table_set\" \"v\" {\ndatabase = \"shop\"\ntables = {}\nviews = { v = %q }\nallow_changes = [%q]\n}",
				"CREATE VIEW v AS "+query+"; ALTER VIEW v ALTER COLUMN "+column+" UNSET TAGS ('SECRET')", "v:"+entry)
		},
	} {
		subScenario(t, name, func(p *project) {
			table := taggedTables[0].declared("password", "a")
			p.declare(table).applies()
			p.declare(table, view("typo", "tag_removed:typo")).refuses().says("there is no column typo")
			p.declare(table, view("h", "other")).refuses().says("does not inherit", `tag_removed:h"`)
			p.declare(table, view("h", "tag_removed:h")).applies()
			p.plansNothing()
			p.equal("tagged", p.taggedColumns(), "users.password:secret=a v.p:secret=a")
			if name == "iceberg" {
				return
			}
			p.AlterTable("v", func(t *meta.Table) { t.Properties["metastore.column_untag.P:secret"] = "yes" })
			p.equal("lifted from outside", p.taggedColumns(), "users.password:secret=a")
			p.applies().says(`let column p inherit the tag "secret" again`)
			p.equal("put back", p.taggedColumns(), "users.password:secret=a v.p:secret=a")

			p.declare(table, view("h", "other")).applies()
			p.AlterTable("v", func(t *meta.Table) {
				maps.DeleteFunc(t.Properties, func(key, _ string) bool { return strings.HasPrefix(key, "metastore.column_untag.") })
			})
			p.refuses().says("does not inherit", `tag_removed:h"`)
			p.equal("masked again from outside", p.taggedColumns(), "users.password:secret=a v.h:secret=a v.p:secret=a")
		})
	}
}

func TestOurRenameOfAHiveColumnMovesItsUndeclaredTagsToo(t *testing.T) {
	scenario(t, func(p *project) {
		p.declare(taggedTables[0].declared("password", "")).applies()
		p.AlterTable("users", func(t *meta.Table) { t.SetProperty("metastore.column_tag.Password:secret", "a") })
		p.declare(taggedTables[0].declared("word", "", "column_renamed:password", "column_renamed:word")).applies()
		p.equal("tagged", p.taggedColumns(), "users.word:secret=a")
	})
}

func TestTagsInARESTCatalog(t *testing.T) {
	t.Parallel()
	server, tf := resttest.New(t, resttest.Reference), inprocess.NewWith(t, t.Context(), "")
	tf.Declare(fmt.Sprintf("provider \"metastore\" {\niceberg_rest { uri = %q }\n}", server.URI), `
		resource "metastore_database" "shop" {
		  name = "shop"
		  tags = { zone = "eu" }
		}
		resource "metastore_iceberg_table" "users" {
		  database    = metastore_database.shop.name
		  name        = "users"
		  columns     = [{ name = "Cards", type = "array<struct<pan: string, kind: string>>" }]
		  column_tags = { "cards.pan" = { pii = "card" } }
		}
		resource "metastore_iceberg_view" "v" {
		  database = metastore_iceberg_table.users.database
		  name     = "v"
		  sql      = { spark = "SELECT cards[0].kind AS a FROM users", trino = "SELECT cards[1].pan AS a FROM users" }
		  columns  = [{ name = "a", type = "string" }]
		}
		data "metastore_tagged_columns" "all" { databases = [metastore_iceberg_view.v.database] }
		output "all" { value = [for c in data.metastore_tagged_columns.all.columns : "${c.id}:${c.tag}<${join(",", c.inherited_from)}"] }`)
	tf.Apply()
	tf.Apply()
	if got, want := fmt.Sprint(tf.Output("all")), "[shop.users.cards:pii< shop.users.cards:zone<shop shop.v.a:pii<shop.users.cards.pan shop.v.a:zone<shop]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
