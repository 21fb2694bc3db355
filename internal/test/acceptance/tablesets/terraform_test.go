package tablesets_test

import (
	"fmt"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

const address = "metastore_table_set.logs"

// hcl is the set with the tables declared so far, and more settings.
func (r *runs) hcl(settings ...string) string {
	var tables strings.Builder
	for _, entry := range r.config.Tables {
		fmt.Fprintf(&tables, "    %s = %q\n", entry.Key, entry.Text)
	}
	return r.Config(`resource "metastore_table_set" "logs" {`, `database = "$db"`, "tables = {", tables.String(), "}", strings.Join(settings, "\n"), "}\n")
}

func TestASetsLife(t *testing.T) {
	r := newRuns(t)
	r.declare("Orders", "(\n  id bigint,\n  note string\n)\nTBLPROPERTIES ('tier' = 'gold')")
	r.declare("old", orders)
	r.declare("lent", orders)
	first := r.hcl()
	r.declare("old", "(ID BIGINT, `note` STRING, dt STRING) -- as Spark has it\r\npartitioned by (dt);")
	respelled := r.hcl()
	delete(r.config.Tables, "old")
	delete(r.config.Tables, "lent")
	Run(t, resource.TestStep{
		Config: first,
	}, resource.TestStep{
		PreConfig: func() { r.proxy.Reset(nil) },
		Config:    respelled, ConfigPlanChecks: BeforeApply(NoChanges()), Check: Then(r.wroteNothing),
	}, resource.TestStep{
		PreConfig: func() { r.AlterTable("orders", func(t *meta.Table) { t.Properties["tier"] = "tin" }) },
		Config:    first,
		ConfigPlanChecks: BeforeApply(Updates(address+".tables.Orders"), PlanCheck(func(plan *tfjson.Plan) error {
			const drifted = "CREATE TABLE Orders (\n  id bigint,\n  note string\n)\nTBLPROPERTIES ('tier' = 'tin')"
			if before := fmt.Sprint(plan.ResourceChanges[0].Change.Before); !strings.Contains(before, drifted) {
				return fmt.Errorf("the drifted statement is not in %s", before)
			}
			return nil
		})),
		Check: Then(func() { Equal(t, "tier", r.Table("orders").Properties["tier"], "gold") }),
	}, resource.TestStep{
		Config: r.hcl(`drop = ["old"]`), ExpectError: Says("no longer in tables: lent.", "drop", "release"),
	}, resource.TestStep{
		Config: r.hcl(`drop = ["old"]`, `release = ["lent"]`), Check: Then(func() { r.serverHas("lent", "orders") }),
	}, resource.TestStep{
		PreConfig: func() { r.createOutside("stray") },
		Config:    r.hcl(`exclusive = true`, `release = ["le*"]`), ExpectNonEmptyPlan: true,
		Check: resource.ComposeTestCheckFunc(
			resource.TestCheckResourceAttr(address, "undeclared.#", "1"), resource.TestCheckResourceAttr(address, "undeclared.0", "stray")),
	}, resource.TestStep{
		Config: r.hcl(`exclusive = true`, `release = ["le*"]`, `drop = ["stray"]`), Check: Then(func() { r.serverHas("lent", "orders") }),
	})
	r.serverHas("lent")
}

func TestAFailedCreateLeavesNothing(t *testing.T) {
	r := newRuns(t)
	r.createOutside("theirs")
	r.declare("copy", "\n  AS SELECT 1")
	invalid := r.hcl()
	delete(r.config.Tables, "copy")
	r.declare("fine", orders)
	r.declare("unlucky", orders)
	unlucky := r.hcl()
	r.declare("theirs", orders)
	r.proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
		if strings.HasPrefix(call.Method, "create_table") && call.Mentions("unlucky") {
			return faultproxy.Action{Fault: faultproxy.Refuse}
		}
		return faultproxy.Action{}
	})
	Run(t,
		resource.TestStep{Config: invalid, ExpectError: Says("Invalid statement for table", "copy", "line 2, column 3: AS SELECT cannot be honoured")},
		resource.TestStep{Config: unlucky, ExpectError: Says("none of the tables that it created remain", "Cannot create table", "unlucky")},
		resource.TestStep{PreConfig: func() { r.serverHas("theirs") }, Config: r.hcl(), ExpectError: Says("import {", `add "theirs" to adopt`)},
	)
	r.serverHas("theirs")
}

func TestAnImportLetsGoOfWhatIsNotDeclared(t *testing.T) {
	r := newRuns(t)
	r.createOutside("orders")
	r.createOutside("theirs")
	r.AlterTable("orders", func(t *meta.Table) { t.Properties["tier"] = "gold" })
	r.declare("orders", orders)
	block := "import {\n  to = " + address + "\n  id = \"$db\"\n}\n"
	if !testenv.IsTofu() { // OpenTofu has resource identity only from 1.12.
		block = r.Examples("resources/metastore_table_set/import-by-identity.tf")
	}
	Run(t, resource.TestStep{
		Config: r.hcl() + r.Expand(block), ConfigPlanChecks: BeforeApply(Updates(address+".tables.orders", address+".tables.theirs")),
		Check: Then(r.wroteNothing),
	})
	r.serverHas("theirs")
}

func TestValuesThatAreKnownOnlyAtTheApply(t *testing.T) {
	r := newRuns(t)
	config := func(comment string) string {
		return r.Config(`resource "terraform_data" "late" { input = { database = "$db", comment = "`+comment+`" } }`,
			`resource "metastore_table_set" "logs" {
			  database = terraform_data.late.output.database
			  tables   = { a = "CREATE TABLE a (id int) COMMENT '${terraform_data.late.output.comment}'", b = "CREATE TABLE b (id int)" }
			}`)
	}
	Run(t, resource.TestStep{Config: config("one")},
		resource.TestStep{Config: config("two"), Check: Then(func() { Equal(t, "comment", r.Table("a").Comment, "two") })})
}

func TestTheExample(t *testing.T) {
	r := newRuns(t)
	const folder = "resources/metastore_table_set"
	config := strings.ReplaceAll(r.Examples(folder+"/resource.tf"), "${path.module}", InRepository(t, "examples", folder))
	r.createOutside("tmp_1")
	Run(t, resource.TestStep{Config: r.Config(config), Check: Then(func() { r.serverHas("clicks", "searches", "tmp_1") })})
}
