package tablesets_test

import (
	"fmt"
	"testing"

	. "terraform-provider-metastore/internal/test/acctest"
)

const orders = "(id bigint, note string) PARTITIONED BY (dt string)"

func TestWritesShareTransactionsAndReadsComeInBulk(t *testing.T) {
	r := newRuns(t)
	for i := range 45 {
		r.Declare(fmt.Sprint("t", i), orders)
	}
	r.MustHaveFaults(r.TryApply().Faults)
	Equal(t, "transactions", r.proxy.Count("commit_txn"), 3)
	Equal(t, "locks left", len(r.Locks()), 0)
	r.proxy.Reset(nil)
	r.Refresh()
	Equal(t, "calls", r.proxy.Methods(), []string{"set_ugi", "get_table_objects_by_name_req"})
	Equal(t, "tables", len(r.State.Tables), 45)
}

func TestForeignKeysNeedNoOrder(t *testing.T) {
	r := newRuns(t)
	const key = "(id int, other int, PRIMARY KEY (id) DISABLE, FOREIGN KEY (other) REFERENCES %s (id) DISABLE)"
	r.Declare("a", fmt.Sprintf(key, "b"))
	r.Declare("b", fmt.Sprintf(key, "a"))
	r.Apply()
	constraints, err := r.Outside.Constraints(t.Context(), r.Name("a"))
	r.Must(err)
	Equal(t, "constraints", len(constraints), 2)

	set := r.Set()
	result, err := set.Apply(t.Context(), set.PlanDestroy(r.State))
	r.Must(err)
	r.MustHaveFaults(result.Faults)
	r.ServerHas()
}
