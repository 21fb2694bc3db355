package glue_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/gluetest"
)

// declare has no reference to another resource, so that one plan reports every resource's error.
func declare(kind, label, name, body string) string {
	return fmt.Sprintf("resource \"metastore_%s\" %q {\ndatabase = \"$db\"\nname = %q\n%s\n}\n", kind, label, name, body)
}

func TestWhatGlueLacksFailsAtPlan(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	gluetest.Moto(t, "CreateDatabase", `{"DatabaseInput": {"Name": %q}}`, a.db)
	const id = `columns = [{ name = "id", type = "int" }]` + "\n"
	named := func(suffix string) string {
		return declare("table", "t", "t"+suffix, id) + declare("view", "v", "v"+suffix, id+`sql = "SELECT 1"`) +
			declare("function", "f", "f"+suffix, `class_name = "a.B"`) +
			declare("iceberg_table", "i", "i"+suffix, id+fmt.Sprintf("force_destroy = true\nlocation = \"file:%s\"", "$folder"))
	}
	lacking := declare("table", "long", "long", `columns = [{ name = "id", type = "int", comment = "`+strings.Repeat("é", 256)+`" }]`) +
		declare("table", "keyed", "keyed", id+`constraints = [{ type = "primary_key", columns = ["id"] }]`) +
		declare("table", "acid", "acid", id+"external = false\nproperties = { transactional = \"true\" }") +
		declare("table", "purged", "purged", id+"external = false\ndelete_data = true") + `
resource "metastore_database" "owned" {
  name  = "$db_owned"
  owner = "ann"
}
resource "metastore_table_set" "s" {
  database = "$db"
  tables   = { lines = "CREATE TABLE lines (note string COMMENT 'a\nb')" }
}
resource "metastore_role" "r" { name = "analyst" }
resource "metastore_catalog" "c" {
  name     = "other"
  location = "s3://other"
}`
	folder := strings.NewReplacer("$folder", t.TempDir())
	var refusal string
	record := func(err error) error {
		refusal += err.Error()
		return nil
	}
	RunPast(t, record,
		resource.TestStep{Config: a.config(folder.Replace(named("")))},
		resource.TestStep{PreConfig: func() { a.Reset(nil) }, Config: a.config(folder.Replace(named("2")), lacking), PlanOnly: true},
		resource.TestStep{PreConfig: func() { Equal(t, "writes", len(a.Calls("")), len(a.Calls("Get"))) }, Config: a.config()},
	)
	for _, name := range []string{"t", "v", "f", "i"} {
		says(t, refusal, fmt.Sprintf("Glue cannot rename %[1]s.%[2]s to %[1]s.%[2]s2", a.db, name))
	}
	says(t, refusal, "comment of column id has 256 characters, and Glue holds 255", "Glue has no constraints", "cannot hold a Hive ACID table",
		"never deletes files", "Glue database has no owner", "comment of column note has a line break", "roles and grants are not supported",
		"catalogs are not supported")
}
