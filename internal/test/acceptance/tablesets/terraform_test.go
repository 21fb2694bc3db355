package tablesets_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

const address = "metastore_table_set.logs"

// hcl is the set with the tables declared so far, and more settings.
func (r *runs) hcl(settings ...string) string {
	var tables strings.Builder
	for _, entry := range r.Declared.Tables {
		fmt.Fprintf(&tables, "    %s = %q\n", entry.Key, entry.Text)
	}
	return r.Config(`resource "metastore_table_set" "logs" {`, `database = "$db"`, "tables = {", tables.String(), "}", strings.Join(settings, "\n"), "}\n")
}

func TestAnImportLetsGoOfWhatIsNotDeclared(t *testing.T) {
	r := newRuns(t)
	r.CreateOutside("orders")
	r.CreateOutside("theirs")
	r.AlterTable("orders", func(t *meta.Table) { t.Properties["tier"] = "gold" })
	r.Declare("orders", orders)
	block := "import {\n  to = " + address + "\n  id = \"$db\"\n}\n"
	if !testenv.IsTofu() { // OpenTofu has resource identity only from 1.12.
		block = r.Examples("resources/metastore_table_set/import-by-identity.tf")
	}
	Run(t, resource.TestStep{
		Config: r.hcl() + r.Expand(block), ConfigPlanChecks: BeforeApply(Updates(address+".tables.orders", address+".tables.theirs", address+".views")),
		Check: Then(r.wroteNothing),
	})
	r.ServerHas("theirs")
}

func TestTheExample(t *testing.T) {
	r := newRuns(t)
	const folder = "resources/metastore_table_set"
	config := strings.ReplaceAll(r.Examples(folder+"/resource.tf"), "${path.module}", InRepository(t, "examples", folder))
	r.CreateOutside("tmp_1")
	Run(t, resource.TestStep{Config: r.Config(config), Check: Then(func() { r.ServerHas("clicks", "searches", "tmp_1") })})
}
