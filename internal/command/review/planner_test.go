package review_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-metastore/internal/command/review"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/report"
	"terraform-provider-metastore/internal/test/inprocess"
	"terraform-provider-metastore/internal/test/memory"
	"terraform-provider-metastore/internal/test/reporttest"
)

// folder is a configuration that has been applied to a metastore in memory.
type folder struct {
	*inprocess.Terraform
	lake *memory.Lake
	t    *testing.T
}

func applied(t *testing.T, parts ...string) *folder {
	t.Helper()
	lake := memory.NewLake(t)
	f := &folder{inprocess.New(t, lake.Server).Declare(parts...), lake, t}
	f.Apply()
	return f
}

func (f *folder) edit(pairs ...string) {
	f.Write("main.tf", strings.NewReplacer(pairs...).Replace(f.Read("main.tf")))
}

func (f *folder) online(plan *inprocess.Plan) *report.Report {
	f.t.Helper()
	return reviewJSON(f.t, plan.JSON(), review.Options{Folder: f.Dir, Env: reconcile.Env{Client: f.lake.Client(), Files: f.lake.Server.Files}})
}

func (f *folder) offline(plan *inprocess.Plan) *report.Report {
	f.t.Helper()
	return reviewJSON(f.t, plan.JSON(), review.Options{Folder: f.Dir})
}

// says checks the review of the next plan, with the server and without it.
func (f *folder) says(phrases ...string) {
	f.t.Helper()
	plan := f.MustPlan()
	reporttest.Says(f.t, f.online(plan), phrases...)
	reporttest.Says(f.t, f.offline(plan), phrases...)
}

const partitioned = `resource "metastore_table" "days" {
  database       = "shop"
  name           = "days"
  columns        = [{ name = "id", type = "int" }]
  partition_keys = [{ name = "dt", type = "string" }]
}
`

const partitions = `resource "metastore_partitions" "days" {
  database   = "shop"
  table      = metastore_table.days.name
  partitions = { "dt=1" = null, "dt=2" = null, "dt=3" = "file:/old" }
}
`

func TestPartitions(t *testing.T) {
	t.Parallel()
	f := applied(t, partitioned, partitions)
	f.edit(`"dt=1"`, `"dt=4"`, `"file:/old" }`, `"file:/new" }`+"\n"+`allow_changes = ["location_changed:dt=3"]`)
	f.says("Breaking changes", "drops partitions, so that queries lose their rows: dt=1;", `remove partitions."dt=1"`, `add partitions."dt=4"`,
		`location_changed:dt=3, allowed by "location_changed:dt=3" in allow_changes`, "!dt=2", "0 errors")
	f.Declare(partitioned)
	f.says("lose their rows: dt=1, dt=2, dt=3;")
}

const setWithView = `resource "metastore_table_set" "shop" {
  database = "shop"
  tables   = { trades = "CREATE TABLE trades (id int, note string) STORED AS PARQUET" }
  views    = { every = "CREATE VIEW every AS SELECT * FROM shop.trades" }
}
`

func TestAViewFollowsItsTable(t *testing.T) {
	t.Parallel()
	f := applied(t, setWithView)
	f.edit(", note string)", `)`, "  views ", `allow_changes = ["trades:column_dropped:note"]`+"\n views ")
	f.says("shop.every: update view\n    drop column \"note\"", "!view_broken", "0 errors, 1 warning")
}

func TestOnlyAnExistingTableHasOtherGrantsToLose(t *testing.T) {
	t.Parallel()
	const owned = `resource "metastore_object_grants" "days" {
  database = "shop"
  table    = metastore_table.days.name
}
`
	f := applied(t)
	f.Declare(partitioned, owned)
	f.says("!revoking")
	f.Declare(partitioned).Apply()
	f.Declare(partitioned, owned)
	f.says("the revoking of any other grants on shop.days")
}

func TestANewColumnReachesThoseWhoRead(t *testing.T) {
	t.Parallel()
	withColumns := func(list string) values {
		return set(values{"views": values{"every": "CREATE VIEW every AS SELECT * FROM shop.trades"}}, "trades ("+list+")")
	}
	stays := func(address string, rule values) resource {
		return resource{Address: address, Before: rule, After: rule}
	}
	reader := func(who string, more values) values {
		return attrs.Merged(values{"principal": who, "principal_type": "role", "database": "shop", "privileges": []string{"SELECT"}}, more)
	}
	found := reviewed(t, "",
		resource{Address: setAddress, Before: withColumns("id int"), After: withColumns("id int, trader_email string")},
		stays("metastore_grant.public", reader("public", values{"table": "every"})),
		stays("metastore_grant.narrow", reader("narrow", values{"table": "every", "columns": []string{"id"}})),
		stays("metastore_grant.writer", reader("writer", values{"table": "every", "privileges": []string{"INSERT"}})),
		stays("metastore_database_grants.all", reader("blanket", values{"pattern": "tr*"})),
		stays("metastore_ranger_policy.bi", values{
			"resource": []values{{"databases": []string{"sh*"}, "tables": []string{"x", "every"}, "columns": []string{"*"}}},
			"allow":    []values{{"groups": []string{"bi"}, "permissions": []string{"select"}}},
		}))
	reporttest.Says(t, found, "shop.every: update view\n    add column \"trader_email\" string", "!narrow", "!writer",
		"role public\n    gains the new column trader_email of shop.every\n", "group bi\n    gains the new column trader_email of shop.every\n",
		"role blanket\n    gains the new column trader_email of shop.trades\n")
}

func TestEntriesAreReadAsThePlannerReadsThem(t *testing.T) {
	t.Parallel()
	table := func(entry, location string, columns ...string) values {
		return values{"database": "shop", "name": "t", "location": location, "allow_changes": []string{entry},
			"columns": attrs.Convert(columns, func(name string) values {
				return values{"name": name, "type": "int", "comment": nil, "default": nil, "required": nil}
			})}
	}
	for entry, want := range map[string]struct {
		after   values
		finding string
	}{
		"location_changed:":        {table("", "/new", "id", "first one"), "location_changed warning"},
		"Column_Dropped:First One": {table("", "/old", "id"), "column_dropped warning"},
		"column_dropped:firstone":  {table("", "/old", "id"), "column_dropped"},
	} {
		want.after["allow_changes"] = []string{entry}
		before := table(entry, "/old", "id", "first one")
		reporttest.Expect(t, reviewed(t, "", resource{Address: "metastore_table.t", Before: before, After: want.after}), want.finding)
	}
}

func TestTheWholePlanDecidesWhatOneResourceOnlyWarnsOf(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const view = `resource "metastore_view" "ids" {
  database = "shop"
  name     = "ids"
  sql      = "SELECT id FROM shop.${metastore_table.days.name}"
}`
		f := applied(t, partitioned, view)
		f.edit(`name = "id", type = "int" }]`, `name = "n", type = "string" }]`+"\nallow_breaking_changes = true")
		f.says("error: shop.ids: The change to shop.days breaks the view shop.ids", "1 error")
		f.edit("SELECT id", "SELECT n")
		f.says("0 errors")

		f.lake.CreateTable(f.lake.Orders())
		f.Declare(strings.ReplaceAll(partitioned, `name           = "days"`, `name = "orders"`))
		reporttest.Says(t, f.online(f.MustPlan()), "shop.orders: It exists already")
		f.Declare(partitioned, view, strings.ReplaceAll(partitioned, `"days"`, `"orders"`),
			strings.ReplaceAll(strings.ReplaceAll(partitioned, `"shop"`, `"shpo"`), `"days" {`, `"typo" {`))
		reporttest.Says(t, f.online(f.MustPlan()), "shop.orders: It exists already", "The database shpo does not exist", "2 errors")
	})
}

func TestADatabaseMustBeEmptiedByThePlan(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		f := applied(t, `resource "metastore_database" "own" { name = "own" }`, strings.ReplaceAll(partitioned, `"shop"`, "metastore_database.own.name"))
		f.Declare()
		plan := f.MustPlan()
		reporttest.Expect(t, f.online(plan))
		stray := f.lake.Orders()
		stray.Database = "own"
		f.lake.CreateTable(stray)
		reporttest.Expect(t, f.online(plan), "database_not_empty")
	})
}

func TestHeldDriftOfAResource(t *testing.T) {
	t.Parallel()
	f := applied(t, partitioned)
	f.lake.AlterTable("days", func(table *meta.Table) { table.Columns = append(table.Columns, meta.Column{Name: "hot", Type: "int"}) })
	f.says("Held drift\n  shop.days", "No changes. 0 errors, 0 warnings")
	f.edit(`  name           = "days"`, `name = "days"`+"\n"+`comment = "mine"`)
	f.says("Held drift\n  shop.days", "shop.days: update table", "comment", "!drop column", "0 errors, 0 warnings")
}

func TestAnImportRemovesNothing(t *testing.T) {
	t.Parallel()
	f := applied(t)
	orders := f.lake.Orders()
	orders.Columns, orders.PartitionKeys = []meta.Column{{Name: "id", Type: "int"}}, []meta.Column{{Name: "dt", Type: "string"}}
	orders.Name, orders.Properties["theirs"] = "days", "1"
	f.lake.CreateTable(orders)
	f.Declare(partitioned, "import {\n to = metastore_table.days\n id = \"shop.days\"\n}")
	f.says("shop.days: adopt table", "0 errors")
	f.edit("  columns ", "properties = { mine = \"1\" }\n columns ")
	f.says("shop.days: update table", "!remove property", "0 errors")
}

// draft is a table that random edits change, and that can be declared in each style.
type draft struct {
	columns           [][2]string
	comment, location string
}

func (d draft) edited(random *rand.Rand) draft {
	d.columns = slices.Clone(d.columns)
	types := []string{"int", "bigint", "string", "double", "decimal(9,2)", "struct<a:int>", "struct<a:int,b:string>"}
	for range random.IntN(3) {
		i, j, name := random.IntN(len(d.columns)), random.IntN(len(d.columns)), fmt.Sprint("c", random.IntN(1000))
		switch random.IntN(7) {
		case 0:
			d.columns = slices.Insert(d.columns, i+random.IntN(2), [2]string{name, types[random.IntN(len(types))]})
		case 1:
			if len(d.columns) > 1 {
				d.columns = slices.Delete(d.columns, i, i+1)
			}
		case 2:
			d.columns[i][0] = name
		case 3:
			d.columns[i][1] = types[random.IntN(len(types))]
		case 4:
			d.columns[i], d.columns[j] = d.columns[j], d.columns[i]
		case 5:
			d.comment = name
		case 6:
			d.location = name
		}
	}
	return d
}

// declare has the first two drafts as resources, and the others in a set with a view that follows one of them.
func declare(drafts []draft, isAllowed bool) (parts []string) {
	var statements []string
	for i, d := range drafts {
		spell := func(layout string) string {
			return strings.Join(attrs.Convert(d.columns, func(c [2]string) string { return fmt.Sprintf(layout, c[0], c[1]) }), ", ")
		}
		location := fmt.Sprintf("file:/warehouse/t%d/%s", i, d.location)
		if i < 2 {
			parts = append(parts, fmt.Sprintf("resource %q \"t\" {\ndatabase = \"shop\"\nname = \"t%d\"\ncomment = %q\nlocation = %q\n"+
				"columns = [%s]\nallow_breaking_changes = %t\n}",
				[]string{"metastore_table", "metastore_iceberg_table"}[i], i, d.comment, location, spell("{ name = %q, type = %q }"), isAllowed))
		} else {
			statements = append(statements, fmt.Sprintf("t%d = \"CREATE TABLE t%[1]d (%s) %s COMMENT '%s' LOCATION '%s'\"",
				i, spell("%s %s"), []string{"STORED AS ORC", "USING iceberg", "USING parquet"}[i-2], d.comment, location))
		}
	}
	allowed := map[bool]string{true: `"t2", "t3", "t4"`}[isAllowed]
	return append(parts, `resource "metastore_table_set" "shop" {
database = "shop"
allow_breaking_changes = [`+allowed+`]
views = { every = "CREATE VIEW every AS SELECT * FROM shop.t2" }
tables = {
`+strings.Join(statements, "\n")+"\n}\n}")
}

var codeInText = regexp.MustCompile(`\[([a-z_]+)\]`)

func TestReviewFindsWhatThePlanFinds(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 23))
		drafts := slices.Repeat([]draft{{columns: [][2]string{{"id", "int"}, {"note", "string"}, {"at", "struct<a:int>"}}, comment: "x", location: "x"}}, 5)
		f := applied(t, declare(drafts, false)...)
		for round := range 10 {
			edited := attrs.Convert(drafts, func(d draft) draft { return d.edited(random) })
			f.Declare(declare(edited, true)...)
			plan := f.Plan()
			if plan.Diagnostics.HasError() {
				continue
			}
			var want []string
			for _, match := range codeInText.FindAllStringSubmatch(plan.Diagnostics.String(), -1) {
				want, seen[match[1]] = append(want, match[1]), true
			}
			slices.Sort(want)
			found, said := f.online(plan), plan.Diagnostics.String()
			got := attrs.Convert(found.Findings, func(f report.Finding) string { return f.Code })
			if slices.Sort(got); found.HasErrors() || !slices.Equal(slices.Compact(got), slices.Compact(want)) ||
				slices.ContainsFunc(found.Findings, func(f report.Finding) bool { return !strings.Contains(said, f.Message) }) {
				t.Fatalf("seed %d, round %d: the plan says\n%s\nand review\n%s", seed, round, said, reporttest.Text(t, found, "text"))
			}

			// Without the allowances, the plan fails exactly for the findings that the report lists as breaking.
			breaking := slices.DeleteFunc(found.Findings, func(f report.Finding) bool { return f.Remedy.Action != finding.Allowed })
			refused := f.Declare(declare(edited, false)...).Plan().Diagnostics.Errors()
			if len(refused) != len(breaking) || slices.ContainsFunc(breaking, func(f report.Finding) bool { return !refused.Says(f.Entry()) }) {
				t.Fatalf("seed %d, round %d: the plan refuses\n%s\nand review lists %v", seed, round, refused, breaking)
			}
			if !f.Declare(declare(edited, true)...).TryApply().HasError() {
				drafts = edited
			} else {
				break
			}
		}
	}
	if len(seen) < 5 {
		t.Errorf("the edits met only the findings %v", seen)
	}
}

// sample makes up a value of a type. Each serial gives another.
func sample(kind tftypes.Type, serial int) any {
	switch kind := kind.(type) {
	case tftypes.List:
		return []any{sample(kind.ElementType, serial)}
	case tftypes.Set:
		return []any{sample(kind.ElementType, serial)}
	case tftypes.Map:
		return values{"k": sample(kind.ElementType, serial)}
	case tftypes.Object:
		members := values{}
		for name, member := range kind.AttributeTypes {
			members[name] = sample(member, serial)
		}
		return members
	}
	return map[string]any{"tftypes.String": fmt.Sprint("v", serial), "tftypes.Number": serial, "tftypes.Bool": serial%2 == 0}[kind.String()]
}

func TestEveryChangeOfEveryTypeIsInTheReport(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 23))
	for _, kind := range slices.Sorted(maps.Keys(schemas())) {
		types := schemas()[kind].Type().TerraformType(t.Context()).(tftypes.Object).AttributeTypes
		base := values{}
		for _, name := range slices.Sorted(maps.Keys(types)) {
			if attribute := schemas()[kind].Attributes[name]; attribute != nil && attribute.IsRequired() {
				base[name] = sample(types[name], 1)
			}
		}
		address := kind + ".x"
		changes := map[string]resource{"create": {After: base}, "drop": {Before: base}}
		for _, action := range []string{"forget", "delete create", "create delete", "create forget", "some later action"} {
			changes[action] = resource{Before: base, After: base, Actions: strings.Fields(action)}
		}
		changes["deposed"] = resource{Before: base, Deposed: "00000001"}
		for _, name := range slices.Sorted(maps.Keys(types)) {
			changes["change "+name] = resource{
				Before: attrs.Merged(base, values{name: sample(types[name], 2*random.IntN(9)+3)}),
				After:  attrs.Merged(base, values{name: sample(types[name], 2*random.IntN(9)+2)}),
			}
			changes["unknown "+name] = resource{Before: base, After: base, Actions: []string{"update"}, Unknown: values{name: true}}
		}
		for what, change := range changes {
			change.Address = address
			t.Run(kind+"/"+what, func(t *testing.T) {
				found := reviewed(t, "", change)
				if !slices.ContainsFunc(found.Sections, func(s report.Section) bool {
					return (s.ID == "changes" || s.ID == "held_drift") &&
						slices.ContainsFunc(s.Entries, func(e report.Entry) bool { return strings.HasPrefix(e.Address, address) })
				}) {
					t.Errorf("it is not in the report:\n%s", reporttest.Text(t, found, "text"))
				}
			})
		}
	}
}

func TestADeposedObjectIsADrop(t *testing.T) {
	t.Parallel()
	database := func(name string) values { return values{"name": name} }
	reporttest.Says(t, reviewed(t, "",
		resource{Address: "metastore_database.d", Before: database("new"), After: database("new")},
		resource{Address: "metastore_database.d", Before: database("old"), Deposed: "00000001"},
	), "old: drop database", "1 to drop. 0 errors")
}

func TestSparksPrintOfIdentifierFieldsIsAdoptedWithoutAWrite(t *testing.T) {
	t.Parallel()
	declared := func(settings, rest string) string {
		return `resource "metastore_table_set" "shop" {
  database = "shop"
  ` + settings + `
  tables = { t = "CREATE TABLE t (id int NOT NULL, ` + "`zip code`" + ` int NOT NULL, at struct<n: int NOT NULL> NOT NULL) USING iceberg ` + rest + `" }
}`
	}
	f := applied(t, declared("", "; ALTER TABLE t SET IDENTIFIER FIELDS id, `zip code`, at.n"))
	f.Forget(setAddress)
	f.lake.Server.Reset()
	f.Declare(declared(`adopt = ["t"]`, "TBLPROPERTIES ('format' = 'iceberg/parquet', 'identifier-fields' = '[at.n,zip code,id]')"))
	f.says("shop.t: adopt table", "0 errors")
	if f.Apply(); f.lake.Server.Count("AlterTable") > 0 {
		t.Error("the table was written")
	}
	f.edit("at.n,zip code,", "")
	f.says("identify rows by id instead of")
}

func TestWithoutAServerAnAdoptedTableMayBeNew(t *testing.T) {
	t.Parallel()
	found := reviewed(t, described, resource{Address: setAddress, After: set(values{"adopt": []string{"*"}}, "t (id int) USING orc")})
	reporttest.Expect(t, found, "described")
}

func TestADropThatTheApplyWillRefuse(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const shop = `resource "metastore_table_set" "shop" {
  database = "shop"
  tables   = { plain = "CREATE TABLE plain (id int) USING orc", parts = "CREATE TABLE parts (id int) PARTITIONED BY (dt string) STORED AS ORC" }
}`
		f := applied(t, shop, partitioned)
		destroy := f.MustPlan(inprocess.Destroy)
		reporttest.Expect(t, f.online(destroy))
		f.lake.AddPartitions("parts", "dt=1")
		reporttest.Says(t, f.online(destroy), "error: shop.parts: the table has partitions", "1 error")

		// Terraform plans no drop for a tainted resource, so only review can tell before the apply.
		f.lake.AlterTable("days", func(table *meta.Table) { table.Owner = "someone" })
		refreshed := f.MustPlan().Change("metastore_table.days").Before()
		tainted := resource{Address: "metastore_table.days", Before: refreshed, After: refreshed, Actions: []string{"delete", "create"}}
		reporttest.Says(t, reviewed(t, "", tainted), `to "someone" outside this configuration`, "force_destroy", "1 error")
	})
}
