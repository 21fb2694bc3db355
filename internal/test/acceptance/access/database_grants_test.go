package access_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/rangertest"
)

func TestDatabaseGrants(t *testing.T) {
	t.Parallel()
	lake := acctest.New(t).WithDatabase()
	ann := meta.Principal{Type: "user", Name: lake.DB + "/ann@LAKE"}
	create := func(name string) {
		table := lake.Orders()
		table.Name = name
		lake.CreateTable(table)
	}
	expect := func(want ...string) {
		t.Helper()
		rows, err := lake.Outside.GrantsTo(t.Context(), ann)
		lake.Must(err)
		got := attrs.Convert(rows, func(row meta.Grant) string { return row.Object.Object + " " + row.Privilege })
		acctest.Equal(t, "the rows", access.Set(got), access.Set(want))
	}
	for _, name := range []string{"orders", "dim_day", "salaries"} {
		create(name)
	}
	theirs := meta.Grant{Principal: ann, Object: lake.Name("salaries"), Privilege: "SELECT", Grantor: ann}
	lake.Must(lake.Outside.Grant(t.Context(), []meta.Grant{theirs}))
	grants := strings.NewReplacer(`"analyst"`, strconv.Quote(ann.Name), `"role"`, `"user"`, `"shop"`, `"$db"`).
		Replace(examples(t, "resources/metastore_database_grants"))
	narrowed := strings.NewReplacer(`"orders*|dim_*"`, `"DIM_*"`+"\ntriggers = { table = metastore_table.new.id }", `["SELECT"]`, `["select", "insert"]`).
		Replace(grants) + `resource "metastore_table" "new" {
  database      = "$db"
  name          = "dim_new"
  columns       = [{ name = "id", type = "int" }]
  force_destroy = true
}`
	var heard warnings
	heard.run(t,
		resource.TestStep{Config: lake.Config(strings.Replace(grants, "orders*", "orders%", 1)), PlanOnly: true, ExpectError: acctest.Says("not a pattern")},
		resource.TestStep{
			Config: lake.Config(grants), ConfigPlanChecks: acctest.BeforeApply(heard.say(t, "will be granted", "dim_day", "orders")),
			Check: acctest.Then(func() { expect("dim_day SELECT", "orders SELECT", "salaries SELECT") }),
		},
		imports("metastore_database_grants.analysts", "user/"+ann.Name+"/"+lake.DB+".orders*|dim_*"),
		resource.TestStep{
			PreConfig: func() {
				create("orders_2026")
				theirs.Object = lake.Name("dim_day")
				lake.Must(lake.Outside.Revoke(t.Context(), []meta.Grant{theirs}, false))
			},
			Config: lake.Config(grants), ConfigPlanChecks: acctest.BeforeApply(acctest.Updates("metastore_database_grants.analysts.missing")),
			Check: acctest.Then(func() {
				expect("dim_day SELECT", "orders SELECT", "orders_2026 SELECT", "salaries SELECT")
				out := export(t, 0, "--database-grants", "--database", lake.DB, "--uris", lake.Server.URI)
				says(t, out.file(lake.DB, "grants.tf"), "metastore_database_grants", ann.Name, `privileges = ["SELECT"]`)
			}),
		},
		resource.TestStep{
			Config: lake.Config(narrowed), ConfigPlanChecks: acctest.BeforeApply(heard.say(t, "will be revoked", "orders_2026")),
			Check: acctest.Then(func() {
				expect("dim_day INSERT", "dim_day SELECT", "dim_new INSERT", "dim_new SELECT", "salaries SELECT")
			}),
		},
		resource.TestStep{
			Config: lake.Config(fmt.Sprintf(`resource "metastore_grant" "one" {
  principal      = %q
  principal_type = "user"
  database       = "$db"
  table          = "dim_day"
  privileges     = ["SELECT"]
}`, ann.Name)),
			PlanOnly: true, ExpectError: acctest.Says("would lose the privilege SELECT", "claimed_and_lost"),
		},
		resource.TestStep{Config: lake.Config(narrowed)},
	)
	expect("salaries SELECT")
}

// The password comes from a resource that is about to be replaced, so it is unknown in the second plan.
func TestAnUnknownSettingHoldsUpOnlyWhatNeedsIt(t *testing.T) {
	t.Parallel()
	lake := acctest.New(t)
	admin := rangertest.Start(t, nil, nil)
	config := func(round int, uri, password, resources string) string {
		return lake.Expand(fmt.Sprintf(`
resource "terraform_data" "late" {
  input            = { uri = %q, password = %q }
  triggers_replace = %d
}
provider "metastore" {
  uris = [%s]
  ranger {
    url      = %q
    username = %q
    password = %s
  }
}
`, lake.Server.URI, rangertest.Password, round, uri, admin.URL, rangertest.Username, password) + resources)
	}
	const late, database, role = "terraform_data.late.output.", `data "metastore_databases" "all" {}`, `data "metastore_ranger_roles" "all" {}`
	uri, password := strconv.Quote(lake.Server.URI), strconv.Quote(rangertest.Password)
	const managed = `resource "metastore_database" "kept" { name = "$db" }`
	acctest.Run(t,
		resource.TestStep{Config: config(1, uri, late+"password", managed)},
		resource.TestStep{Config: config(2, uri, late+"password", managed+"\n"+database)},
		resource.TestStep{Config: config(3, late+"uri", password, managed), ExpectError: acctest.Says("settings for uris", "only after an apply")},
		resource.TestStep{Config: config(3, uri, late+"password", role), ExpectError: acctest.Says("settings for ranger", "only after an apply")},
		resource.TestStep{Config: config(3, uri, password, `resource "metastore_ranger_role" "kept" { name = "kept" }`)},
		resource.TestStep{Config: config(4, late+"uri", password, `resource "metastore_ranger_role" "kept" { name = "kept" }`)},
	)
}
