//go:build unix

package guards_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

// commit does what an engine's commit does to an Iceberg table: a new metadata file, and a swap of the pointer.
func (p project) commit(name string) {
	p.AlterTable(name, func(t *meta.Table) {
		old := t.Properties[meta.PropertyMetadataLocation]
		content, err := os.ReadFile(strings.TrimPrefix(old, "file:"))
		p.Must(err)
		next := filepath.Dir(old) + "/00001-engine.metadata.json"
		p.Must(os.WriteFile(strings.TrimPrefix(next, "file:"), content, 0o600))
		t.Properties[meta.PropertyMetadataLocation], t.Properties["previous_metadata_location"] = next, old
	})
}

func TestTheUndoOfAFirstApplySparesWhatEnginesWroteTo(t *testing.T) {
	p := newProject(t)
	const plain, iceberg = " (id int) STORED AS PARQUET", " (id int) STORED BY ICEBERG"
	tables := []string{
		"committed" + iceberg, "counted" + plain, "filled" + plain, "parted (id int) PARTITIONED BY (dt string) STORED AS PARQUET",
		"idle" + plain, "idle_ice" + iceberg,
		// Foreign keys are added last, once every table is there.
		"refused (id int, FOREIGN KEY (id) REFERENCES idle (id) DISABLE) STORED AS PARQUET",
	}
	p.declare(set("", tables...))
	engines := sync.OnceFunc(func() {
		p.commit("committed")
		p.AlterTable("counted", func(t *meta.Table) { t.Properties["numRows"] = "7" })
		p.PutFile("filled")
		p.AddPartitions("parted", "dt=1")
	})
	// The server refuses the key, since idle has no primary key.
	p.proxy.Reset(onCall("add_foreign_key", p.DB, faultproxy.Action{BeforeRequest: engines}))
	p.run(1, apply).hasErrors(2).says("committed", "an engine has committed to it", "adopt")
	Equal(t, "the tables left", slices.Sorted(slices.Values(p.tableNames())), []string{"committed", "counted", "filled", "parted"})

	pointer := p.Table("committed").Properties[meta.PropertyMetadataLocation]
	p.declare(set(`adopt = ["committed", "counted", "filled", "parted"]`, tables[:len(tables)-1]...))
	p.run(0, apply)
	Equal(t, "the engine's commit", p.Table("committed").Properties[meta.PropertyMetadataLocation], pointer)
}

func TestTheUndoOfOneCreateSparesWhatEnginesWroteTo(t *testing.T) {
	p := newProject(t)
	p.declare(object("table", "orders", idColumn, `partition_keys = [{ name = "dt", type = "string" }]`,
		`constraints = [{ type = "foreign_key", columns = ["id"], referenced_table = "$db.none", referenced_columns = ["id"] }]`))
	p.proxy.Reset(onCall("add_foreign_key", p.DB, faultproxy.Action{BeforeRequest: func() { p.AddPartitions("orders", "dt=1") }}))
	p.run(1, apply).says("an engine has given it partitions", "import {")
	Equal(t, "the partitions", p.PartitionNames("orders"), []string{"dt=1"})
}

func TestTheUndoOfNewPartitionsSparesWhatEnginesWroteTo(t *testing.T) {
	p := newProject(t)
	p.CreateTable(p.Orders())
	// They are added 100 to a call.
	p.declare(`resource "metastore_partitions" "days" {
  database   = "$db"
  table      = "orders"
  partitions = { for day in range(101) : format("dt=%03d", day) => null }
}`)
	p.proxy.Reset(onCall("add_partitions", "\x03100", faultproxy.Action{Fault: faultproxy.Refuse, BeforeRequest: func() {
		written := p.Partition("orders", "dt=007")
		written.Details.Properties["numRows"] = "7"
		p.Must(p.Outside.AlterPartitions(t.Context(), p.Table("orders"), []*meta.Partition{written}))
	}}))
	p.run(1, apply).says("An engine has written to dt=007", "import {")
	Equal(t, "the partitions", p.PartitionNames("orders"), []string{"dt=007"})
}

func TestAConstraintThatCannotBeAddedBack(t *testing.T) {
	p := newProject(t)
	p.declare(object("table", "orders", idColumn))
	p.run(0, apply)
	p.Must(p.Outside.AddConstraint(t.Context(), driver.TableConstraint{
		Table: p.Name("orders"), Constraint: meta.Constraint{Type: meta.PrimaryKey, Name: p.DB + "_pk", Columns: []string{"id"}},
	}))
	p.declare(object("table", "orders", `columns = [{ name = "id", type = "int", comment = "Key" }]`))
	lost := false
	p.proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
		switch {
		case strings.HasPrefix(call.Method, "alter_table") && !lost:
			lost = true
			return faultproxy.Action{Fault: faultproxy.Refuse, Message: "The table has been modified. The parameter value for key 'x' is different"}
		case call.Method == "add_primary_key":
			return faultproxy.Action{Fault: faultproxy.Refuse}
		}
		return faultproxy.Action{}
	})
	p.run(1, apply).says("could not be undone", "primary_key(id) named $db_pk to $db.orders")
}

func TestASlowCascade(t *testing.T) {
	p := newProject(t)
	declare := func(column, timeout string) {
		timeouts := fmt.Sprintf("timeouts {\nupdate = %q\n}", timeout)
		p.declare(set(timeouts, "lines (id int"+strings.Repeat(", "+column+" int", min(len(column), 1))+") STORED AS PARQUET"),
			object("table", "orders", `partition_keys = [{ name = "dt", type = "string" }]`, timeouts,
				fmt.Sprintf(`columns = [for name in compact(["id", %q]) : { name = name, type = "int" }]`, column)))
	}
	declare("", "10m")
	p.run(0, apply)
	p.Settings = `timeout = "3s"`

	// The requests reach the server only after the provider has given up, and one at a time: Derby can fail one of two.
	turn := make(chan struct{}, 1)
	strand := onCall("alter_table", p.DB, faultproxy.Action{
		Fault: faultproxy.StrandRequest, BeforeRequest: func() { <-turn }, BeforeReply: func() { turn <- struct{}{} },
	})
	p.proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
		// 2.3 on Derby fails every compare-and-swap. The provider learns that, and sends the write that can land.
		if p.Server.Line == testenv.Line23 && call.Mentions("expected_parameter_key") {
			return faultproxy.Action{}
		}
		return strand(call)
	})
	declare("qty", "8s")
	printed, _ := p.Command(apply).CombinedOutput()
	turn <- struct{}{}
	p.printed(string(printed)).hasErrors(2).says("unknown", "may still be running", "timeouts").lacks("has not happened")
	p.proxy.Drain()
	Equal(t, "the columns once the write has landed", len(p.Table("orders").Columns), 2)

	// Twice the provider's timeout, and then some: neither the call nor the watch after it would last that long.
	p.proxy.Reset(onCall("alter_table", p.DB, faultproxy.Action{Fault: faultproxy.DelayRequest, Delay: 7 * time.Second}))
	p.Write("main.tf", strings.NewReplacer(`"8s"`, `"10m"`, `"qty"]`, `"qty", "note"]`, "qty int", "qty int, note int").Replace(p.Read("main.tf")))
	p.run(0, apply)
	Equal(t, "the columns", []int{len(p.Table("orders").Columns), len(p.Table("lines").Columns)}, []int{3, 3})
}

func TestThePlanWarnsOfACascadeToManyPartitions(t *testing.T) {
	p := newProject(t)
	declare := func(columns, cascade string) {
		p.declare(set("cascade = "+cascade, "orders ("+columns+") PARTITIONED BY (dt string) STORED AS PARQUET"))
	}
	declare("id int", "true")
	p.run(0, apply)
	// Real partitions would take the server many seconds to add. The proxy lengthens the list of their names instead.
	p.AddPartitions("orders", "dt=1")
	p.proxy.Reset(onCall("partition_names", p.DB, faultproxy.Action{EditReply: func(reply []byte) []byte {
		const name = "\x00\x00\x00\x04dt=1"
		return bytes.Replace(reply, []byte("\x00\x00\x00\x01"+name), []byte("\x00\x00\x4e\x20"+strings.Repeat(name, 20000)), 1)
	}}))
	declare("id int, qty int", "true")
	p.run(2, plan).says("copied to 20000 partitions", "timeouts", "[many_partitions]")
	declare("id int, qty int", "false")
	p.run(2, plan).lacks("many_partitions")
}

func TestACreateThatGotLostIsSentAgain(t *testing.T) {
	p := newProject(t)
	p.Settings = `timeout = "3s"`
	p.declare(object("table", "plain", idColumn), object("iceberg_table", "ice", idColumn),
		object("view", "recent", idColumn, `sql = "SELECT 1 AS id"`), set("", "member (id int) STORED AS PARQUET"))
	lost := map[string]bool{}
	p.proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
		for _, name := range []string{"plain", "ice", "recent", "member"} {
			if strings.HasPrefix(call.Method, "create_table") && call.Mentions(string(rune(len(name)))+name) && !lost[name] {
				lost[name] = true
				return faultproxy.Action{Fault: faultproxy.LoseRequest}
			}
		}
		return faultproxy.Action{}
	})
	p.run(0, apply)
	p.proxy.Reset(nil)
	Equal(t, "the lost creates and the tables", []int{len(lost), len(p.tableNames())}, []int{4, 4})
}

func TestACreateThatOnlyCameLateIsNotMadeTwice(t *testing.T) {
	p := newProject(t)
	sentAgain, landed := make(chan struct{}), make(chan struct{})
	p.proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
		switch {
		case !strings.HasPrefix(call.Method, "create_table"):
			return faultproxy.Action{}
		case call.Nth == 1:
			return faultproxy.Action{Fault: faultproxy.StrandRequest, BeforeRequest: func() { <-sentAgain }, BeforeReply: func() { close(landed) }}
		}
		return faultproxy.Action{BeforeRequest: func() {
			close(sentAgain)
			<-landed
		}}
	})
	through := On(t, &testenv.Metastore{URI: p.URI})
	_, err := catalog.New(through.Outside, catalog.Config{User: User}).CreateTable(t.Context(), p.Orders().Adopt(nil))
	p.Must(err)
	Equal(t, "the tables", p.tableNames(), []string{"orders"})
}

func manyTables(count int) (tables []string) {
	for i := range count {
		tables = append(tables, fmt.Sprintf("t%02d (id int) STORED AS PARQUET", i))
	}
	return tables
}

// signalAt applies, and signals Terraform and the provider while the nth call of an operation awaits its reply.
func (p project) signalAt(operation string, nth int, signal syscall.Signal) output {
	command, printed := p.Command("exec "+apply), &watchedBuffer{phrase: "Gracefully shutting down", seen: make(chan struct{})}
	command.Stdout, command.Stderr, command.SysProcAttr = printed, printed, &syscall.SysProcAttr{Setpgid: true}
	started, ended := make(chan struct{}), make(chan struct{})
	kill := sync.OnceFunc(func() {
		<-started
		_ = syscall.Kill(-command.Process.Pid, signal)
		select {
		case <-printed.seen:
			time.Sleep(time.Second) // Terraform tells the provider just after it has said so.
		case <-ended:
		}
	})
	p.proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
		if strings.HasPrefix(call.Method, operation) && call.Nth >= nth {
			return faultproxy.Action{BeforeReply: kill}
		}
		return faultproxy.Action{}
	})
	p.Must(command.Start())
	close(started)
	err := command.Wait()
	close(ended)
	p.proxy.Drain()
	if p.proxy.Reset(nil); err == nil {
		p.t.Fatalf("the apply went through:\n%s", &printed.text)
	}
	return p.printed(printed.text.String())
}

// watchedBuffer closes seen once the phrase has been written.
type watchedBuffer struct {
	text   bytes.Buffer
	phrase string
	seen   chan struct{}
}

func (b *watchedBuffer) Write(more []byte) (int, error) {
	b.text.Write(more)
	if b.phrase != "" && strings.Contains(b.text.String(), b.phrase) {
		b.phrase = ""
		close(b.seen)
	}
	return len(more), nil
}

func TestAnInterruptedSetSaysHowFarItGot(t *testing.T) {
	p := newProject(t)
	p.declare(set("", manyTables(15)...))
	p.signalAt("create_table", 3, syscall.SIGINT).hasErrors(1).says("interrupted", "3 of 15", "none of the tables that it created remain")
	Equal(t, "the number of tables", len(p.tableNames()), 0)

	p.declare(set("", manyTables(1)...))
	p.run(0, apply)
	p.declare(set("", manyTables(15)...))
	p.signalAt("create_table", 3, syscall.SIGINT).hasErrors(1).says("interrupted", "t04, t05", "3 of 14").lacks("context canceled")
	Equal(t, "the number of tables", len(p.tableNames()), 4)
	p.run(0, apply)
	Equal(t, "the locks left", len(p.Locks()), 0)
}

func TestAnApplyRightAfterAKill(t *testing.T) {
	p := newProject(t)
	t.Cleanup(p.abortTransactions)
	p.Settings = "locking {\nwait = \"1s\"\n}"
	p.declare(set("", manyTables(15)...))
	p.signalAt("create_table", 3, syscall.SIGKILL)
	p.run(1, apply).hasErrors(1).says("t00, t01, t02", "adopt")
	p.declare(set(`adopt = ["*"]`, manyTables(15)...))
	p.run(1, apply).hasErrors(1).says("the provider frees its own locks", "5m0s: in ", "adopt").lacks("ABORT TRANSACTIONS")
}

func (p project) abortTransactions() {
	ctx := context.WithoutCancel(p.t.Context())
	locks, err := p.Outside.LocksIn(ctx, p.DB)
	p.Must(err)
	for _, l := range locks[:min(len(locks), 1)] {
		p.Must(p.Outside.AbortTransaction(ctx, l.Transaction))
	}
}
