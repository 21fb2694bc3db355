package tablesets_test

import (
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestASetDeclaresOwners(t *testing.T) {
	r := newRuns(t)
	r.Declare("orders", orders+"; ALTER TABLE orders SET OWNER USER `ann@x`")
	r.Apply()
	r.AlterTable("orders", func(table *meta.Table) { table.Owner = "bob" })
	r.Refresh()
	Equal(t, "the drift", strings.HasSuffix(r.State.Tables["orders"].Text, "USER `bob`"), true)
	r.Declare("orders", orders+"; ALTER TABLE orders SET OWNER ROLE sales")
	if r.Server.Line == testenv.Line23 {
		r.MustHaveFaults(r.Judge().Errors, "only users")
		return
	}
	r.Apply()
	Equal(t, "the owner", r.Table("orders").OwnerType+" "+r.Table("orders").Owner, "role sales")
}
