package tableset_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile/tableset"
	"terraform-provider-metastore/internal/test/memory"
)

const orders = "(id bigint, note string) PARTITIONED BY (dt string)"

func TestWritesShareTransactionsAndReadsComeInBulk(t *testing.T) {
	r := newRuns(t)
	for i := range 45 {
		r.Declare(fmt.Sprint("t", i), orders)
	}
	r.MustHaveFaults(r.TryApply().Faults)
	r.equal("transactions", r.Server.Count("CommitTransaction"), 3)
	r.equal("locks left", len(r.Locks()), 0)
	r.Server.Reset()
	r.Refresh()
	r.equal("calls", []int{r.Server.Count(), r.Server.Count("Tables")}, []int{1, 1})
	r.equal("tables", len(r.State.Tables), 45)
}

func TestForeignKeysNeedNoOrder(t *testing.T) {
	r := newRuns(t)
	const key = "(id int, other int, PRIMARY KEY (id) DISABLE, FOREIGN KEY (other) REFERENCES %s (id) DISABLE)"
	r.Declare("a", fmt.Sprintf(key, "b"))
	r.Declare("b", fmt.Sprintf(key, "a"))
	r.Apply()
	constraints, err := r.Outside.Constraints(t.Context(), r.Name("a"))
	r.Must(err)
	r.equal("constraints", len(constraints), 2)

	set := r.Set()
	result, err := set.Apply(t.Context(), set.PlanDestroy(r.State))
	r.Must(err)
	r.MustHaveFaults(result.Faults)
	r.ServerHas()
}

func TestManyNewTablesTakeFewerLocks(t *testing.T) {
	r := newRuns(t)
	for i := range 130 {
		r.Declare(fmt.Sprint("t", i), orders)
	}
	r.MustHaveFaults(r.TryApply().Faults)
	r.equal("transactions", r.Server.Count("CommitTransaction"), 4)
	r.equal("locks left", len(r.Locks()), 0)
	r.ServerHas(slices.Sorted(maps.Keys(r.Declared.Tables))...)
}

func TestOnlyWhatIsDeclaredIsTouched(t *testing.T) {
	r := newRuns(t)
	r.Declare("orders", orders+" ROW FORMAT DELIMITED COLLECTION ITEMS TERMINATED BY '|' TBLPROPERTIES ('tier' = 'gold', 'team' = 'shop')")
	r.Declare("other", "(id int)")
	r.Apply()
	r.AlterTable("orders", func(t *meta.Table) { t.Properties["theirs"], t.Columns[0].Comment = "1", "Theirs" })
	r.Refresh()
	r.equal("changes", r.Set().Plan(r.State, r.Declared).ChangesTables(), false)

	r.Declare("orders", "(id bigint, note string, qty int) PARTITIONED BY (dt string) ROW FORMAT DELIMITED TBLPROPERTIES ('tier' = 'gold')")
	r.Declare("other", "( ID integer ) -- respelled")
	r.equal("respelled", r.Judge().Respelled, []string{"other"})
	r.Declared.AllowBreaking = tableset.NewNames("orders")
	written := r.Server.At("AlterTable").On("shop.other").Fail(denied)
	r.Apply()
	table := r.Table("orders")
	r.equal("writes to the respelled table", written.Hits(), 0)
	r.equal("what is left", []string{table.Properties["theirs"], table.Properties["team"], table.Columns[0].Comment, table.Columns[2].Name},
		[]string{"1", "", "Theirs", "qty"})
	r.equal("serde properties", table.SerdeProperties, map[string]string{"serialization.format": "1"})
}

func TestGuardsHoldAtPlanAndAtApply(t *testing.T) {
	r := newRuns(t)
	for _, name := range []string{"narrowed", "rekeyed", "partitioned"} {
		r.Declare(name, orders)
	}
	r.Apply()
	r.AddPartitions("partitioned", "dt=1")
	survives := r.PutFile("partitioned")

	r.Declare("narrowed", "(id int, note string) PARTITIONED BY (dt string)")
	r.Declare("rekeyed", "(id bigint, note string) PARTITIONED BY (day date)")
	delete(r.Declared.Tables, "partitioned")
	r.equal("unclaimed", r.Set().Plan(r.State, r.Declared).Unclaimed, []string{"partitioned"})
	r.Declared.Drop = tableset.NewNames("Partitioned")
	r.Server.Reset()
	verdict := r.Judge()
	r.wroteNothing()
	r.MustHaveFaults(verdict.Errors, "narrowed ... column_narrowed", "rekeyed ... partition_keys_changed")
	r.MustHaveFaults(verdict.Warnings, "partitioned ... has partitions")
	r.MustHaveFaults(r.TryApply().Faults, "partitioned ... needs_force")
	r.wroteNothing()
	r.Declared.ForceDestroy = tableset.NewNames("partitioned")
	r.MustHaveFaults(r.TryApply().Faults, "narrowed ... column_narrowed", "rekeyed ... partition_keys_changed")
	r.equal("the type", r.Table("narrowed").Columns[0].Type, "bigint")

	r.Declared.AllowBreaking, r.Declared.ForceDestroy = tableset.NewNames("narrowed"), tableset.NewNames("rekeyed", "partitioned")
	r.equal("replaced", r.Judge().Replaced, []string{"rekeyed"})
	r.Apply()
	r.ServerHas("narrowed", "rekeyed")
	r.equal("the result", []any{r.Table("narrowed").Columns[0].Type, r.Table("rekeyed").PartitionKeys[0].Name, survives()}, []any{"int", "day", true})
}

func TestAPartialFailureIsRecorded(t *testing.T) {
	r := newRuns(t)
	for _, name := range []string{"fine", "stale", "recalled"} {
		r.Declare(name, "(id int) COMMENT 'one'")
	}
	r.Apply()
	before := maps.Clone(r.State.Tables)
	for _, name := range []string{"fine", "stale", "recalled", "new", "unlucky"} {
		r.Declare(name, "(id int) COMMENT 'two'")
	}
	r.AlterTable("stale", func(t *meta.Table) { t.Comment = "theirs" })
	r.Server.At("CreateTable").On("shop.unlucky").Fail(denied)
	r.Server.At("AlterTable").On("shop.recalled").LoseReply()
	r.MustHaveFaults(r.TryApply().Faults, "unlucky", "stale ... someone else changed comment")
	r.ServerHas("fine", "new", "recalled", "stale")
	r.equal("the state's keys", slices.Sorted(maps.Keys(r.State.Tables)), []string{"fine", "new", "recalled", "stale"})
	r.equal("the stale statement", r.State.Tables["stale"].Text, before["stale"].Text)
	r.equal("the applied statement", r.State.Tables["recalled"].Text, r.Declared.Tables["recalled"].Text)
	r.equal("their comment", r.Table("stale").Comment, "theirs")

	r.Server.Reset()
	r.Refresh()
	r.Apply()
}

func TestATableJoinsASetOnlyWhenAsked(t *testing.T) {
	r := newRuns(t)
	r.CreateOutside("theirs")
	r.AlterTable("theirs", func(t *meta.Table) { t.Properties["tier"] = "gold" })
	r.Declare("ours", orders)
	r.Declare("theirs", orders+" COMMENT 'Now ours'")
	r.equal("taken", r.Judge().Taken, []string{"theirs"})
	r.MustHaveFaults(r.TryApply().Faults, "theirs: already exists")
	r.wroteNothing()

	r.Declared.Adopt = tableset.NewNames("the*")
	r.equal("adopted", r.Judge().Adopted, []string{"theirs"})
	r.Apply()
	r.equal("the table", []string{r.Table("theirs").Comment, r.Table("theirs").Properties["tier"]}, []string{"Now ours", "gold"})
}

func TestAnOutageIsNoDeletion(t *testing.T) {
	r := newRuns(t)
	r.Declare("kept", orders)
	r.Declare("gone", orders)
	r.Apply()
	r.Must(r.Outside.DropTable(t.Context(), r.Name("gone"), false))
	r.Refresh()
	r.equal("the state's keys", slices.Sorted(maps.Keys(r.State.Tables)), []string{"kept"})

	r.Server.At("Table").Always().Fail(denied)
	// The server still answers other calls, so the table stays in state and the plan fails.
	state, err := r.Set().Refresh(t.Context(), r.State)
	r.Must(err)
	r.equal("the state's keys", slices.Sorted(maps.Keys(state.Tables)), []string{"kept"})
	r.MustHaveFaults(r.Set().Plan(state, r.Declared).Faults, "kept ... Permission denied")
}

func TestUsingCreatesATableOfSparks(t *testing.T) {
	r := newRuns(t)
	r.Declare("events", "(Id bigint, dt string) USING csv OPTIONS (header true) PARTITIONED BY (dt) CLUSTERED BY (id) INTO 2 BUCKETS")
	r.Apply()
	stored := r.Table("events")
	r.equal("the datasource", engine.Datasource(stored), "csv")
	r.equal("Hive's buckets", stored.Bucketing.String(), "")
	r.equal("the path", stored.SerdeProperties["path"], r.Database().Location+"/events")
}

func TestAnOutageEndsAnApply(t *testing.T) {
	r := newRuns(t)
	for i := range 500 { // more than the first four locks take
		r.Declare(fmt.Sprint("t", i), orders)
	}
	r.Server.At("OpenTransaction").Before(func() { r.Server.At().Always().Fail(memory.ErrDown) })
	result := r.TryApply()
	r.equal("faults and tables", []int{len(result.Faults), len(result.State.Tables)}, []int{500, 0})
	r.MustHaveFaults(result.Faults[499:], "the server stopped answering")
}

// A metastore whose backing database is down refuses every call.
func TestAnOutageUnderALockEndsItsWrites(t *testing.T) {
	r := newRuns(t)
	for i := range 400 {
		r.Declare(fmt.Sprint("t", i), orders)
	}
	r.Server.At("CreateTable").Before(func() {
		r.Server.At().When(func(call memory.Call) bool { return call.Method != "Heartbeat" && call.Method != "CommitTransaction" }).Always().Fail(denied)
	})
	r.Server.At("CreateTable").Always().Fail(denied)
	result := r.TryApply()
	untried := slices.DeleteFunc(slices.Clone(result.Faults), func(f tableset.Fault) bool {
		return !strings.Contains(f.Error(), "the server stopped answering")
	})
	if len(result.Faults) != 400 || len(untried) < 80 {
		t.Errorf("%d tables failed and %d were not tried, want 400 and at least the rest of one lock", len(result.Faults), len(untried))
	}
	if creates := r.Server.Count("CreateTable"); creates > 4*20 {
		t.Errorf("%d creates were sent, want at most one step of each of the four locks", creates)
	}
	r.equal("locks left", len(r.Locks()), 0)
}
