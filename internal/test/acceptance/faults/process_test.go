//go:build faults

package faults_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"terraform-provider-metastore/internal/catalog/lock"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

// project is a folder in which real Terraform runs the provider as a process of its own.
type project struct {
	*Lake
	*Terminal
	t     *testing.T
	proxy *faultproxy.Proxy
}

func newProject(t *testing.T, server *testenv.Metastore, mode lock.Mode, tables int) project {
	p := project{On(t, server).WithDatabase(), NewTerminal(t), t, faultproxy.Start(t, server.Addr)}
	p.Write("main.tf", Requirement+p.Expand(fmt.Sprintf(`
provider "metastore" {
  uris    = [%q]
  user    = "$db"
  timeout = "5m"
  locking { mode = %q }
}
resource "metastore_table" "each" {
  count    = %d
  database = "$db"
  name     = "t${count.index}"
  columns  = [%s]
}`, p.proxy.URI, mode, tables, id)))
	p.Exits(0, "terraform init")
	return p
}

// command runs in a process group of its own, as it would in a terminal.
func (p project) command(args ...string) (*exec.Cmd, *bytes.Buffer) {
	cmd, output := p.Command("exec terraform "+strings.Join(args, " ")), new(bytes.Buffer)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = output, output, &syscall.SysProcAttr{Setpgid: true}
	return cmd, output
}

func (p project) succeeds(args ...string) string {
	p.t.Helper()
	return p.Exits(0, "terraform "+strings.Join(args, " "))
}

// signalAt sends a signal to Terraform and the provider while the first call of a method awaits its reply.
func (p project) signalAt(method string, signal syscall.Signal) string {
	cmd, output := p.command("apply", "-auto-approve")
	started, ended := make(chan struct{}), make(chan struct{})
	p.proxy.Reset(faultproxy.On(method, 1, faultproxy.Action{BeforeReply: func() {
		<-started
		_ = syscall.Kill(-cmd.Process.Pid, signal)
		<-ended
	}}))
	p.Must(cmd.Start())
	close(started)
	err := cmd.Wait()
	close(ended)
	if p.proxy.Reset(nil); err == nil {
		p.t.Fatalf("the apply went through:\n%s", output)
	}
	return output.String()
}

func TestRealProcesses(t *testing.T) {
	server := testenv.NewMetastore(t, testenv.MetastoreOptions{
		Config: map[string]string{"hive.txn.timeout": "15s", "metastore.txn.timeout": "15s"},
		// What Derby has committed must outlast a crash.
		JVMArgs: []string{"-Dderby.system.durability=full"},
	})
	for _, mode := range []lock.Mode{lock.InTransaction, lock.Alone} {
		for _, state := range []string{"holding", "awaiting"} {
			for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
				t.Run(fmt.Sprint(signal, " while ", state, " in mode ", mode), func(t *testing.T) {
					testSignal(t, newProject(t, server, mode, 1), signal, state == "awaiting")
				})
			}
		}
	}
	t.Run("the metastore restarts", func(t *testing.T) { testRestart(t, newProject(t, server, lock.InTransaction, 20)) })
}

func testSignal(t *testing.T, p project, signal syscall.Signal, awaiting bool) {
	method, release := "heartbeat", func() {}
	if awaiting {
		method, release = pollMethod(p.Lake), p.HoldLock("t0")
	}
	output := p.signalAt(method, signal)
	release()
	Equal(t, "whether the table exists", p.HasTable("t0"), false)
	if signal == syscall.SIGINT {
		says(t, output, "Cannot create table", "nterrupted", "was written")
		p.NothingHeld()
	} else if len(p.Locks()) == 0 {
		t.Error("the kill left no lock to reclaim")
	}
	output = p.succeeds("apply", "-auto-approve")
	Equal(t, "whether the next apply frees a lock", strings.Contains(output, "Freed 1 lock"), signal == syscall.SIGKILL)
	Equal(t, "whether the table exists then", p.HasTable("t0"), true)
	p.NothingHeld()
}

// testRestart kills the server once it has made the fifth table, whose reply is lost, with nine more writes under way.
func testRestart(t *testing.T, p project) {
	restarted := make(chan error, 1)
	p.proxy.Reset(faultproxy.On("create_table", 5, faultproxy.Action{Fault: faultproxy.LoseReply, BeforeReply: func() {
		p.Server.Kill()
		go func() { restarted <- p.Server.Restart(t.Context()) }()
	}}))
	cmd, output := p.command("apply", "-auto-approve")
	if err := cmd.Run(); err != nil {
		says(t, output.String(), "Cannot create table")
	}
	t.Logf("writes that failed: %d", strings.Count(output.String(), "Error: "))
	if p.proxy.Count("create_table") < 5 {
		t.Fatalf("the server was never killed:\n%s", output)
	}
	p.Must(<-restarted)
	p.proxy.Reset(nil)
	p.NothingHeld()
	count := func() int {
		names, err := p.Outside.TableNames(t.Context(), p.DB)
		p.Must(err)
		return len(names)
	}
	Equal(t, "tables in state", strings.Count(p.succeeds("state", "list"), "metastore_table.each["), count())
	p.succeeds("apply", "-auto-approve")
	Equal(t, "tables after the next apply", count(), 20)
	p.succeeds("plan", "-detailed-exitcode")
}
