// Package settest runs a table set as Terraform would, at a fraction of the cost. It works alike on a real server and on
// the one in memory.
package settest

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/reconcile/tableset"
	"terraform-provider-metastore/internal/test/laketest"
)

// Driver holds a set's configuration and its state between the steps of a test.
type Driver struct {
	Declared      tableset.Config
	State         tableset.State
	FollowsEvents bool

	t      testing.TB
	lake   *laketest.Lake
	newEnv func() reconcile.Env
}

// New starts with an empty set in the lake's database. Each step calls newEnv for a new client, as a new process would have.
func New(t testing.TB, lake *laketest.Lake, newEnv func() reconcile.Env) *Driver {
	declared := tableset.Config{Settings: tableset.Settings{Database: lake.DB, Cascade: true}, Tables: map[string]tableset.Entry{}}
	return &Driver{Declared: declared, t: t, lake: lake, newEnv: newEnv}
}

// Set has a new client.
func (d *Driver) Set() tableset.Set {
	return tableset.Set{Env: d.newEnv(), FollowEvents: d.FollowsEvents}
}

// Declare gives a table the statement `CREATE TABLE name rest`, in which $db is the lake's database.
func (d *Driver) Declare(name, rest string) {
	d.Declared.Tables[name] = tableset.Entry{Key: name, Text: "CREATE TABLE " + name + " " + strings.ReplaceAll(rest, "$db", d.lake.DB)}
}

// Refresh reads the server into the state.
func (d *Driver) Refresh() {
	d.t.Helper()
	var err error
	d.State, err = d.Set().Refresh(d.t.Context(), d.State)
	d.lake.Must(err)
}

// Judge is a plan without a refresh.
func (d *Driver) Judge() tableset.Verdict {
	set := d.Set()
	return set.Judge(d.t.Context(), set.Plan(d.State, d.Declared))
}

// TryApply keeps the new state, also if some tables failed.
func (d *Driver) TryApply() *tableset.Result {
	d.t.Helper()
	set := d.Set()
	result, err := set.Apply(d.t.Context(), set.Plan(d.State, d.Declared))
	d.lake.Must(err)
	d.State = result.State
	return result
}

// Apply expects success, and then an empty plan.
func (d *Driver) Apply() {
	d.t.Helper()
	d.MustHaveFaults(d.TryApply().Faults)
	d.Refresh()
	for name, entry := range d.Declared.Tables {
		if got := d.State.Tables[name].Text; got != entry.Text {
			d.t.Errorf("the refreshed statement is %q, want %q", got, entry.Text)
		}
	}
}

// MustHaveFaults expects one fault for each phrase, in order. In a phrase, " ... " stands for any text.
func (d *Driver) MustHaveFaults(got []tableset.Fault, phrases ...string) {
	d.t.Helper()
	if !slices.EqualFunc(got, phrases, func(f tableset.Fault, phrase string) bool {
		return regexp.MustCompile("(?s)" + strings.ReplaceAll(regexp.QuoteMeta(phrase), ` \.\.\. `, ".*")).MatchString(f.Error())
	}) {
		d.t.Fatalf("the faults are %q, want %q", got, phrases)
	}
}

// ServerHas expects exactly these tables in the database.
func (d *Driver) ServerHas(want ...string) {
	d.t.Helper()
	names, err := d.lake.Outside.TableNames(d.t.Context(), d.lake.DB)
	d.lake.Must(err)
	if slices.Sort(names); !slices.Equal(names, want) {
		d.t.Errorf("the server has the tables %v, want %v", names, want)
	}
}

// CreateOutside creates a table that the set does not declare.
func (d *Driver) CreateOutside(name string) {
	d.t.Helper()
	table := d.lake.Orders()
	table.Name = name
	d.lake.CreateTable(table)
}
