package gitops_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/acctest"
)

var (
	rounds = flag.Int("rounds", 2, "how many times to edit the lake and pull")
	seed   = flag.Uint64("seed", 1, "the seed of the edits")
)

// Each table has the same parts in another style: a comment, a location, an integer, texts, a comment on the column
// "note", and the properties "tier" and "team".
const (
	plainResource = `# Orders, since 2019.
resource "metastore_table" "plain" {
  database = metastore_database.shop.name
  name     = "plain"
  comment  = "First" # shown in the catalog
  location = "/tmp/$db/plain"
  columns = [
    # The key comes first.
    { name = "Num", type = "TINYINT" },
    { name = "note", type = "string", comment = "Free text" }, // from the form
    { name = "city", type = "String" }
  ]
  properties = {
    tier   = "gold" # reviewed each year
    "team" = "web"
  }
}
`
	moduleResource = `variable "database" {}

resource "metastore_table" "nested" {
  database = var.database
  name     = "nested"
  comment  = "First"
  location = "/tmp/$db/nested"
  columns = [
    {
      name = "num"
      type = "tinyint" /* small */
    },
    { name = "note", type = "string", comment = "Free text" },
    { name = "city", type = "string" },
  ]
  properties = { tier = "gold", team = "web" }
}
`
	statement = `-- About NAME.
create external table NAME (
  Num   TINYINT,  -- the key
  /* From the form. */
  note  STRING COMMENT "Free text",
  city  STRING    -- as typed
)
COMMENT 'First'
stored as orc
LOCATION '/tmp/$db/NAME'
TBLPROPERTIES (
  'tier' = 'gold', -- reviewed each year
  'team'='web'
);
`
	commasFirst = `CREATE EXTERNAL TABLE commas
( num TINYINT
, note STRING COMMENT 'Free text' -- from the form
, city STRING
) COMMENT 'First'
STORED AS PARQUET LOCATION '/tmp/$db/commas'
TBLPROPERTIES ('tier' = 'gold', 'team' = 'web')
`
)

func bothStyles() (files, fileOf map[string]string) {
	named := func(name string) string { return strings.ReplaceAll(statement, "NAME", name) }
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	files = map[string]string{
		"main.tf": acctest.Requirement + `
resource "metastore_database" "shop" {
  name = "$db"
}

module "nested" {
  source   = "./nested"
  database = metastore_database.shop.name
}

resource "metastore_table_set" "shop" {
  database = metastore_database.shop.name
  tables = merge(
    { for f in fileset("${path.module}/tables", "*.sql") : trimsuffix(f, ".sql") => file("${path.module}/tables/${f}") },
    provider::metastore::statements(file("script.hql")),
    {
      inline = <<-SQL
        ` + strings.ReplaceAll(strings.TrimSpace(named("inline")), "\n", "\n        ") + `
      SQL
    },
  )
}
`,
		"plain.tf":           plainResource,
		"nested/main.tf":     crlf(moduleResource + acctest.Requirement),
		"tables/windows.sql": "\ufeff" + crlf(named("windows")),
		"tables/commas.sql":  commasFirst,
		"script.hql":         "SET hive.exec.dynamic.partition=true;\n\n" + named("first") + "\n" + named("second"),
	}
	return files, map[string]string{
		"plain": "plain.tf", "nested": "nested/main.tf", "inline": "main.tf", "windows": "tables/windows.sql",
		"commas": "tables/commas.sql", "first": "script.hql", "second": "script.hql",
	}
}

var awkward = []string{"plain", `it's "quoted"`, "${var} %{if}", `back\slash`, "two\nlines", "-- # // /*", "größe 注文"}

// outsideEdit changes a table, and returns words of which each line that pull may change has one.
func outsideEdit(random *rand.Rand, t *meta.Table, serial int) []string {
	text, name := fmt.Sprint(awkward[random.IntN(len(awkward))], serial), fmt.Sprint("c", serial)
	last, note := len(t.Columns)-1, meta.FindColumn(t.Columns, "note")
	// The server refuses a change of the type at a position, so only texts move.
	position, other := 1+random.IntN(last), 1+random.IntN(last)
	old := t.Columns[position].Name
	switch random.IntN(10) {
	case 0:
		t.Comment = text
		return []string{"comment"}
	case 1:
		t.Location += name
		return []string{"location"}
	case 2:
		widths := []string{"tinyint", "smallint", "int", "bigint", "bigint"}
		t.Columns[0].Type = widths[slices.Index(widths, t.Columns[0].Type)+1]
		return []string{"int"}
	case 3:
		if note >= 0 {
			t.Columns[note].Comment = text
		}
		return []string{"note"}
	case 4:
		t.Properties["tier"], t.Properties["numRows"] = text, "5"
		return []string{"tier"}
	case 5:
		delete(t.Properties, "team")
		return []string{"team", "properties"}
	case 6:
		t.Columns[position], t.Columns[other] = t.Columns[other], t.Columns[position]
		return nil
	case 7:
		if last > 2 {
			t.Columns = slices.Delete(t.Columns, position, position+1)
		}
		return []string{old}
	case 8:
		t.Columns[position].Name = name
		return []string{old, name}
	}
	t.Columns = slices.Insert(t.Columns, position+random.IntN(2), meta.Column{Name: name, Type: "string", Comment: text})
	return []string{name}
}

// changedLines has the lines that only one text has. A comma that a list's new or lost end needs is no change.
func changedLines(before, after string) []string {
	counts := map[string]int{}
	for sign, text := range map[int]string{-1: before, 1: after} {
		for line := range strings.Lines(text) {
			counts[strings.ReplaceAll(line, ",", "")] += sign
		}
	}
	maps.DeleteFunc(counts, func(_ string, count int) bool { return count == 0 })
	return slices.Sorted(maps.Keys(counts))
}

func TestPullAfterRandomEdits(t *testing.T) {
	t.Parallel()
	files, fileOf := bothStyles()
	s, random, serial := newShell(t, files), rand.New(rand.NewPCG(*seed, 0)), 100
	for round := range *rounds {
		words := map[string][]string{}
		for name := range files {
			files[name] = s.Read(name)
		}
		for _, table := range slices.Sorted(maps.Keys(fileOf)) {
			s.AlterTable(table, func(t *meta.Table) {
				for range random.IntN(5) {
					serial++
					words[fileOf[table]] = append(words[fileOf[table]], outsideEdit(random, t, serial)...)
				}
			})
		}
		plan := savePlan
		if round%2 == 1 {
			plan = strings.Replace(plan, "plan -out", "plan -refresh-only -out", 1)
		}
		report := s.run(0, plan+"; $provider pull plan.json")
		s.run(0, emptyPlan)
		for name, before := range files {
			after := s.Read(name)
			for _, line := range changedLines(before, after) {
				if !slices.ContainsFunc(words[name], func(word string) bool { return strings.Contains(strings.ToLower(line), word) }) {
					t.Fatalf("seed %d, round %d: no edit explains the line %q of %s\n%s\n%s\n%s", *seed, round, line, name, before, after, report)
				}
			}
			if strings.Contains(before, "\r\n") && strings.Count(after, "\r\n") != strings.Count(after, "\n") {
				t.Fatalf("seed %d, round %d: %s has mixed line ends: %q", *seed, round, name, after)
			}
		}
		// The pull request with the drift is merged.
		s.run(0, "terraform apply -auto-approve", "0 added, 0 changed, 0 destroyed")
	}
}
