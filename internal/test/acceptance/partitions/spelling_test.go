package partitions_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
)

func TestTheSpellingsOfANumberAreOnePartition(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	table := lake.Orders()
	table.PartitionKeys = []meta.Column{{Name: "m", Type: "int"}}
	lake.CreateTable(table)
	lake.AddPartitions("orders", "m=3", "m=04")
	has := func(want ...string) resource.TestCheckFunc {
		return Then(func() { Equal(t, "the partitions", lake.PartitionNames("orders"), want) })
	}
	Run(t, resource.TestStep{
		Config: lake.Config(declared(`"m=03" = null`, "")), ExpectError: Says("exists", "m=03"),
	}, resource.TestStep{
		Config: lake.Config(declared(`"m=05" = null`, "")), Check: has("m=04", "m=3", "m=5"),
	}, resource.TestStep{
		Config: lake.Config(declared(`"m=05" = null, "m=5" = null`, "")), ExpectError: Says("the same partition"),
	}, resource.TestStep{
		PreConfig: func() {
			Equal(t, "the declared folder", strings.HasSuffix(lake.Partition("orders", "m=5").Location, "/m=05"), true)
		},
		Config: lake.Config(declared(`"m=03" = null, "m=4" = null, "m=05" = null`, "")), Check: has("m=04", "m=3", "m=5"),
	}, resource.TestStep{
		Config: lake.Config(declared(`"m=3" = null`, "")), Check: has("m=3"),
	})
}
