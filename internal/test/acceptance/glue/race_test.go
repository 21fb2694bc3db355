package glue_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/gluetest"
)

// Two states manage one table, each with a property of its own. Both applies read the same version before either writes.
func TestTwoWritersRacingOnOneTableLoseNoUpdate(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	gluetest.Moto(t, "CreateDatabase", `{"DatabaseInput": {"Name": %q}}`, a.db)
	gluetest.Moto(t, "CreateTable", `{"DatabaseName": %q, "TableInput": {"Name": "orders", "Description": "Glue's own",
		"StorageDescriptor": {"Location": "s3://lake/orders", "Columns": [{"Name": "id", "Type": "int"}]}}}`, a.db)
	bothHaveRead := make(chan struct{})
	a.Reset(func(call gluetest.Call) gluetest.Fault {
		if call.Operation == "UpdateTable" && call.Number == 2 {
			close(bothHaveRead)
		} else if call.Operation == "UpdateTable" {
			select {
			case <-bothHaveRead:
			case <-time.After(5 * time.Minute):
			}
		}
		return gluetest.Fault{}
	})
	var writers sync.WaitGroup
	for _, team := range []string{"red", "blue"} {
		writers.Go(func() {
			t.Run(team, func(t *testing.T) {
				Run(t, resource.TestStep{
					Config: a.config(declare("table", "orders", "orders", fmt.Sprintf("columns = [{ name = \"id\", type = \"int\" }]\nproperties = { %s = \"here\" }", team)),
						"import {\nto = metastore_table.orders\nid = \"$db.orders\"\n}"),
				}, resource.TestStep{
					Config: a.config("removed {\nfrom = metastore_table.orders\nlifecycle { destroy = false }\n}"),
				})
			})
		})
	}
	writers.Wait()
	table := a.table("orders")
	a.has("the properties", table["Parameters"], map[string]any{"red": "here", "blue": "here"})
	a.has("the description", table["Description"], "Glue's own")
	var versions []any
	for _, call := range a.Calls("UpdateTable") {
		versions = append(versions, call.Request["VersionId"])
	}
	a.has("the versions that the writes expected", versions, []any{"1", "1", "2"})
}
