package glue_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/gluetest"
)

func TestAMultiDialectViewIsRefusedAndSkipped(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	gluetest.Moto(t, "CreateDatabase", `{"DatabaseInput": {"Name": %q}}`, a.db)
	gluetest.Moto(t, "CreateTable", `{"DatabaseName": %q, "TableInput": {"Name": "v", "TableType": "VIRTUAL_VIEW", "ViewOriginalText": "SELECT 1",
		"StorageDescriptor": {"Columns": [{"Name": "id", "Type": "int"}]}, "ViewDefinition": {"IsProtected": true,
		"Representations": [{"Dialect": "ATHENA", "DialectVersion": "3", "ViewOriginalText": "SELECT 1"}]}}}`, a.db)
	const reason = "a query for each engine"
	Run(t, resource.TestStep{
		Config: a.config("import {\nto = metastore_view.v\nid = \"$db.v\"\n}",
			declare("view", "v", "v", "sql = \"SELECT 2\"\ncolumns = [{ name = \"id\", type = \"int\" }]")),
		ExpectError: Says(reason),
	})
	says(t, command(t, 0, "export", "--glue-endpoint", a.URL, "--database", a.db, "--out", t.TempDir()), "Skipped view "+a.db+".v", reason)
	a.has("the updates", len(a.Calls("Update")), 0)
}
