package tablesets_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	. "terraform-provider-metastore/internal/acctest"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/meta"
	"terraform-provider-metastore/internal/tableset"
	"terraform-provider-metastore/internal/testenv/faultproxy"
)

var followed = []string{"altered", "keyed", "quiet", "renamed", "reborn", "swapped"}

func following(t *testing.T) *runs {
	t.Helper()
	r := newRuns(t)
	r.events, r.Settings = true, `refresh = "events"`
	for _, name := range followed {
		r.declare(name, orders+" COMMENT '"+name+"'")
	}
	r.declare("keyed", "(id int, CONSTRAINT $db_pk PRIMARY KEY (id) DISABLE)")
	return r
}

// watchReads returns a function that lists the tables read since.
func (r *runs) watchReads(also faultproxy.Rule) func() []string {
	read := map[string]bool{}
	r.proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
		for _, name := range followed {
			if strings.HasPrefix(call.Method, "get_table") && call.Mentions(name) {
				read[name] = true
			}
		}
		if also == nil {
			return faultproxy.Action{}
		}
		return also(call)
	})
	return func() []string {
		r.proxy.Drain()
		return slices.Sorted(maps.Keys(read))
	}
}

// logWasSpoilt reports what these servers allow while other tests write: a late change under a number already in use.
func (r *runs) logWasSpoilt(version catalog.Version) bool {
	events, err := r.Outside.Events(r.t.Context(), version.Event-1, 100)
	r.Must(err)
	events = slices.DeleteFunc(events, func(e catalog.Event) bool { return e.ID != version.Event })
	return len(events) > len(strings.Fields(version.Digest))
}

func (r *runs) rename(from, to string) {
	r.AlterTable(from, func(t *meta.Table) { t.Name = to })
}

func TestEventsFindWhatAFullReadFinds(t *testing.T) {
	r := following(t)
	r.faults(r.try().Faults)
	r.state = r.set().Settle(t.Context(), r.state)

	r.AddPartitions("quiet", "dt=1")
	r.AlterTable("altered", func(t *meta.Table) { t.Comment = "theirs" })
	r.rename("swapped", "elsewhere")
	r.rename("renamed", "swapped")
	r.Must(r.Outside.DropTable(t.Context(), r.Name("reborn"), false))
	r.createOutside("reborn")
	r.Must(r.Outside.DropConstraint(t.Context(), catalog.TableConstraint{
		Table: r.Name("keyed"), Constraint: meta.Constraint{Type: meta.PrimaryKey, Name: r.DB + "_pk"},
	}))

	full := r.set()
	full.FollowEvents = false
	want, err := full.Refresh(t.Context(), r.state)
	r.Must(err)
	reads, before := r.watchReads(nil), r.state.Cursor.Version
	r.refresh()
	Equal(t, "the tables", r.state.Tables, want.Tables)
	for _, name := range followed {
		Equal(t, name+" drifted", r.state.Tables[name].Text != r.config.Tables[name].Text, name != "quiet")
	}
	switch {
	case !r.Server.Notifications:
		Equal(t, "there is no log", errors.Is(r.state.Unproven, catalog.ErrNoLog), true)
		Equal(t, "the tables read", reads(), slices.Sorted(slices.Values(followed)))
	case r.logWasSpoilt(before):
		t.Log("another test's change took the number of the version in state, so every table was read")
	default:
		r.Must(r.state.Unproven)
		Equal(t, "the tables read", reads(), []string{"altered", "keyed", "reborn", "renamed", "swapped"})
	}
}

func TestALogThatProvesNothingMeansAFullRead(t *testing.T) {
	r := following(t)
	r.apply()
	applied := r.state
	Equal(t, "the state has a version", applied.Cursor.Version.Event > 0, r.Server.Notifications)
	for name, c := range map[string]struct {
		edit func(*catalog.Version)
		rule faultproxy.Rule
	}{
		"another server":         {edit: func(v *catalog.Version) { v.Log = "other" }},
		"another history":        {edit: func(v *catalog.Version) { v.Digest = "other" }},
		"a log that went back":   {edit: func(v *catalog.Version) { v.Event += 1 << 30 }},
		"an event that expired":  {edit: func(v *catalog.Version) { v.Event = 0 }},
		"a denial":               {rule: faultproxy.Always("get_next_notification", faultproxy.Action{Fault: faultproxy.Refuse})},
		"an unreadable listener": {rule: faultproxy.Always("get_config_value", faultproxy.Action{Fault: faultproxy.Refuse})},
	} {
		if r.state = applied; c.edit != nil {
			c.edit(&r.state.Cursor.Version)
		}
		reads := r.watchReads(c.rule)
		r.refresh()
		Equal(t, "after "+name+", the number of tables read", len(reads()), len(followed))
	}
	r.events, r.state = false, applied
	r.refresh()
	Equal(t, "the cursor once events are off", r.state.Cursor, tableset.Cursor{})
}

// A plan saves no state, so the apply must leave a version that is past its own events.
func TestAPlanAfterAnApplyFollowsTheLog(t *testing.T) {
	r := following(t)
	delete(r.config.Tables, "keyed")
	var reads func() []string
	var applied int64
	Run(t, resource.TestStep{Config: r.hcl(), Check: Then(func() {
		var err error
		applied, err = r.Outside.EventID(t.Context())
		r.Must(err)
		reads = r.watchReads(nil)
	})}, resource.TestStep{
		PreConfig: func() {
			if len(reads()) == 0 || !r.Server.Notifications || !r.logRepeatsNear(applied) {
				Equal(t, "no table was read", len(reads()) == 0, r.Server.Notifications)
			}
			r.AlterTable("altered", func(t *meta.Table) { t.Comment = "theirs" })
		},
		Config: r.hcl(), ConfigPlanChecks: BeforeApply(Updates(address + ".tables.altered")),
	})
}

// logRepeatsNear is logWasSpoilt for a version that only Terraform has seen.
func (r *runs) logRepeatsNear(id int64) bool {
	const reach = 50
	events, err := r.Outside.Events(r.t.Context(), id-reach, 2*reach)
	r.Must(err)
	count := len(events)
	return len(slices.CompactFunc(events, func(a, b catalog.Event) bool { return a.ID == b.ID })) < count
}
