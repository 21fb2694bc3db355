package tablesets_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-metastore/internal/backend"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/reconcile/tableset"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

const orders = "(id bigint, note string) PARTITIONED BY (dt string)"

func TestWritesShareTransactionsAndReadsComeInBulk(t *testing.T) {
	r := newRuns(t)
	for i := range 45 {
		r.declare(fmt.Sprint("t", i), orders)
	}
	r.faults(r.try().Faults)
	Equal(t, "transactions", r.proxy.Count("commit_txn"), 3)
	Equal(t, "locks left", len(r.Locks()), 0)
	r.proxy.Reset(nil)
	r.refresh()
	Equal(t, "calls", r.proxy.Methods(), []string{"set_ugi", "get_table_objects_by_name_req"})
	Equal(t, "tables", len(r.state.Tables), 45)
}

func TestManyNewTablesTakeFewerLocks(t *testing.T) {
	r := newRuns(t)
	for i := range 130 {
		r.declare(fmt.Sprint("t", i), orders)
	}
	r.faults(r.try().Faults)
	Equal(t, "transactions", r.proxy.Count("commit_txn"), 4)
	Equal(t, "locks left", len(r.Locks()), 0)
	r.serverHas(slices.Sorted(maps.Keys(r.config.Tables))...)
}

func TestOnlyWhatIsDeclaredIsTouched(t *testing.T) {
	r := newRuns(t)
	r.declare("orders", orders+" ROW FORMAT DELIMITED COLLECTION ITEMS TERMINATED BY '|' TBLPROPERTIES ('tier' = 'gold', 'team' = 'shop')")
	r.declare("other", "(id int)")
	r.apply()
	r.AlterTable("orders", func(t *meta.Table) { t.Properties["theirs"], t.Columns[0].Comment = "1", "Theirs" })
	r.refresh()
	Equal(t, "changes", r.set().Plan(r.state, r.config).ChangesTables(), false)

	r.declare("orders", "(id bigint, note string, qty int) PARTITIONED BY (dt string) ROW FORMAT DELIMITED TBLPROPERTIES ('tier' = 'gold')")
	r.declare("other", "( ID integer ) -- respelled")
	Equal(t, "respelled", r.judge().Respelled, []string{"other"})
	r.config.AllowBreaking = tableset.NewNames("orders")
	var written []string
	r.proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
		if strings.HasPrefix(call.Method, "alter") && call.Mentions("other") {
			written = append(written, call.Method)
		}
		return faultproxy.Action{}
	})
	r.apply()
	table := r.Table("orders")
	Equal(t, "writes to the respelled table", written, nil)
	Equal(t, "what is left", []string{table.Properties["theirs"], table.Properties["team"], table.Columns[0].Comment, table.Columns[2].Name},
		[]string{"1", "", "Theirs", "qty"})
	Equal(t, "serde properties", table.SerdeProperties, map[string]string{"serialization.format": "1"})
}

func TestGuardsHoldAtPlanAndAtApply(t *testing.T) {
	r := newRuns(t)
	for _, name := range []string{"narrowed", "rekeyed", "partitioned"} {
		r.declare(name, orders)
	}
	r.apply()
	r.AddPartitions("partitioned", "dt=1")
	survives := r.PutFile("partitioned")

	r.declare("narrowed", "(id int, note string) PARTITIONED BY (dt string)")
	r.declare("rekeyed", "(id bigint, note string) PARTITIONED BY (day date)")
	delete(r.config.Tables, "partitioned")
	Equal(t, "unclaimed", r.set().Plan(r.state, r.config).Unclaimed, []string{"partitioned"})
	r.config.Drop = tableset.NewNames("Partitioned")
	r.proxy.Reset(nil)
	verdict := r.judge()
	r.wroteNothing()
	r.faults(verdict.Errors, "narrowed ... column_narrowed", "rekeyed ... partition_keys_changed")
	r.faults(verdict.Warnings, "partitioned ... has partitions")
	r.faults(r.try().Faults, "partitioned ... needs_force", "narrowed ... column_narrowed", "rekeyed ... partition_keys_changed")
	Equal(t, "the type", r.Table("narrowed").Columns[0].Type, "bigint")

	r.config.AllowBreaking, r.config.ForceDestroy = tableset.NewNames("narrowed"), tableset.NewNames("rekeyed", "partitioned")
	Equal(t, "replaced", r.judge().Replaced, []string{"rekeyed"})
	r.apply()
	r.serverHas("narrowed", "rekeyed")
	Equal(t, "the result", []any{r.Table("narrowed").Columns[0].Type, r.Table("rekeyed").PartitionKeys[0].Name, survives()}, []any{"int", "day", true})
}

func TestAPartialFailureIsRecorded(t *testing.T) {
	r := newRuns(t)
	for _, name := range []string{"fine", "stale", "recalled"} {
		r.declare(name, "(id int) COMMENT 'one'")
	}
	r.apply()
	before := maps.Clone(r.state.Tables)
	for _, name := range []string{"fine", "stale", "recalled", "new", "unlucky"} {
		r.declare(name, "(id int) COMMENT 'two'")
	}
	r.AlterTable("stale", func(t *meta.Table) { t.Comment = "theirs" })
	r.proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
		switch writes := strings.HasPrefix(call.Method, "create_table") || strings.HasPrefix(call.Method, "alter_table"); {
		case writes && call.Mentions("unlucky"):
			return faultproxy.Action{Fault: faultproxy.Refuse}
		case writes && call.Mentions("recalled"):
			return faultproxy.Action{Fault: faultproxy.LoseReply}
		}
		return faultproxy.Action{}
	})
	r.faults(r.try().Faults, "unlucky", "stale ... someone else changed comment")
	r.serverHas("fine", "new", "recalled", "stale")
	Equal(t, "the state's keys", slices.Sorted(maps.Keys(r.state.Tables)), []string{"fine", "new", "recalled", "stale"})
	Equal(t, "the stale statement", r.state.Tables["stale"].Text, before["stale"].Text)
	Equal(t, "the applied statement", r.state.Tables["recalled"].Text, r.config.Tables["recalled"].Text)
	Equal(t, "their comment", r.Table("stale").Comment, "theirs")

	r.proxy.Reset(nil)
	r.refresh()
	r.apply()
}

func TestForeignKeysNeedNoOrder(t *testing.T) {
	r := newRuns(t)
	const key = "(id int, other int, PRIMARY KEY (id) DISABLE, FOREIGN KEY (other) REFERENCES %s (id) DISABLE)"
	r.declare("a", fmt.Sprintf(key, "b"))
	r.declare("b", fmt.Sprintf(key, "a"))
	r.apply()
	constraints, err := r.Outside.Constraints(t.Context(), r.Name("a"))
	r.Must(err)
	Equal(t, "constraints", len(constraints), 2)

	set := r.set()
	result, err := set.Apply(t.Context(), set.PlanDestroy(r.state))
	r.Must(err)
	r.faults(result.Faults)
	r.serverHas()
}

func TestATableJoinsASetOnlyWhenAsked(t *testing.T) {
	r := newRuns(t)
	r.createOutside("theirs")
	r.AlterTable("theirs", func(t *meta.Table) { t.Properties["tier"] = "gold" })
	r.declare("ours", orders)
	r.declare("theirs", orders+" COMMENT 'Now ours'")
	Equal(t, "taken", r.judge().Taken, []string{"theirs"})
	r.faults(r.try().Faults, "theirs: already exists")
	r.wroteNothing()

	r.config.Adopt = tableset.NewNames("the*")
	Equal(t, "adopted", r.judge().Adopted, []string{"theirs"})
	r.apply()
	Equal(t, "the table", []string{r.Table("theirs").Comment, r.Table("theirs").Properties["tier"]}, []string{"Now ours", "gold"})
}

func TestAnOutageIsNoDeletion(t *testing.T) {
	r := newRuns(t)
	r.declare("kept", orders)
	r.declare("gone", orders)
	r.apply()
	r.Must(r.Outside.DropTable(t.Context(), r.Name("gone"), false))
	r.refresh()
	Equal(t, "the state's keys", slices.Sorted(maps.Keys(r.state.Tables)), []string{"kept"})

	r.proxy.Reset(faultproxy.Always("get_table_req", faultproxy.Action{Fault: faultproxy.Refuse}))
	// The server still answers other calls, so the table stays in state and the plan fails.
	state, err := r.set().Refresh(t.Context(), r.state)
	r.Must(err)
	Equal(t, "the state's keys", slices.Sorted(maps.Keys(state.Tables)), []string{"kept"})
	r.faults(r.set().Plan(state, r.config).Faults, "kept ... get_table_req")
}

func TestUsingCreatesATableOfSparks(t *testing.T) {
	r := newRuns(t)
	r.declare("events", "(Id bigint, dt string) USING csv OPTIONS (header true) PARTITIONED BY (dt) CLUSTERED BY (id) INTO 2 BUCKETS")
	r.apply()
	stored := r.Table("events")
	Equal(t, "the datasource", engine.Datasource(stored), "csv")
	Equal(t, "Hive's buckets", stored.Bucketing.String(), "")
	Equal(t, "the path", stored.SerdeProperties["path"], r.Database().Location+"/events")
}

func TestAnOutageEndsAnApply(t *testing.T) {
	r := newRuns(t)
	for i := range 500 { // more than the first four locks take
		r.declare(fmt.Sprint("t", i), orders)
	}
	settings := Settings(t, r.URI)
	settings.Timeout = 2 * time.Second
	client, err := backend.Open(settings, catalog.Config{})
	r.Must(err)
	defer client.Close()
	down := false
	r.proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
		if down = down || call.Method == "open_txns"; down {
			return faultproxy.Action{Fault: faultproxy.LoseRequest}
		}
		return faultproxy.Action{}
	})
	set := tableset.Set{Lake: reconcile.Lake{Client: client}}
	result, err := set.Apply(t.Context(), set.Plan(r.state, r.config))
	r.Must(err)
	Equal(t, "faults and tables", []int{len(result.Faults), len(result.State.Tables)}, []int{500, 0})
	r.faults(result.Faults[499:], "the server stopped answering")
}

// A metastore whose backing database is down refuses every call.
func TestAnOutageUnderALockEndsItsWrites(t *testing.T) {
	r := newRuns(t)
	for i := range 400 {
		r.declare(fmt.Sprint("t", i), orders)
	}
	creates := 0
	r.proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
		if strings.HasPrefix(call.Method, "create_table") {
			creates++
		}
		if creates > 0 && !slices.Contains([]string{"heartbeat", "commit_txn"}, call.Method) {
			return faultproxy.Action{Fault: faultproxy.Refuse}
		}
		return faultproxy.Action{}
	})
	result := r.try()
	untried := slices.DeleteFunc(slices.Clone(result.Faults), func(f tableset.Fault) bool {
		return !strings.Contains(f.Error(), "the server stopped answering")
	})
	if len(result.Faults) != 400 || len(untried) < 80 {
		t.Errorf("%d tables failed and %d were not tried, want 400 and at least the rest of one lock", len(result.Faults), len(untried))
	}
	r.proxy.Reset(nil)
	if creates > 4*20 {
		t.Errorf("%d creates were sent, want at most one step of each of the four locks", creates)
	}
	Equal(t, "locks left", len(r.Locks()), 0)
}
