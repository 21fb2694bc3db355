package tablesets_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

var followed = []string{"altered", "keyed", "quiet", "renamed", "reborn", "swapped"}

// The cases take turns on a server of their own. On Derby, changes made at the same time can share an event number,
// and a log like that proves nothing. Hive 4 has no log here, so its shared server will do.
func TestRefreshFromEvents(t *testing.T) {
	t.Parallel()
	server := testenv.SharedMetastore(t)
	if !testenv.IsHive4(server.Line) {
		server = testenv.NewMetastore(t, testenv.MetastoreOptions{Notifications: true})
	}
	Equal(t, "the server has a log", server.Notifications, !testenv.IsHive4(server.Line))
	t.Run("finds what a full read finds", func(t *testing.T) { findsWhatAFullReadFinds(t, following(t, server)) })
	t.Run("follows the log after an apply", func(t *testing.T) { followsTheLogAfterAnApply(t, following(t, server)) })
}

func following(t *testing.T, server *testenv.Metastore) *runs {
	t.Helper()
	r := runsOn(t, server)
	r.FollowsEvents, r.Settings = true, `refresh = "events"`
	for _, name := range followed {
		r.Declare(name, orders+" COMMENT '"+name+"'")
	}
	r.Declare("keyed", "(id int, CONSTRAINT $db_pk PRIMARY KEY (id) DISABLE)")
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

func (r *runs) rename(from, to string) {
	r.AlterTable(from, func(t *meta.Table) { t.Name = to })
}

func findsWhatAFullReadFinds(t *testing.T, r *runs) {
	r.MustHaveFaults(r.TryApply().Faults)
	r.State = r.Set().AdvanceCursor(t.Context(), r.State)

	r.AddPartitions("quiet", "dt=1")
	r.AlterTable("altered", func(t *meta.Table) { t.Comment = "theirs" })
	r.rename("swapped", "elsewhere")
	r.rename("renamed", "swapped")
	r.Must(r.Outside.DropTable(t.Context(), r.Name("reborn"), false))
	r.CreateOutside("reborn")
	r.Must(r.Outside.DropConstraint(t.Context(), driver.TableConstraint{
		Table: r.Name("keyed"), Constraint: meta.Constraint{Type: meta.PrimaryKey, Name: r.DB + "_pk"},
	}))

	full := r.Set()
	full.FollowEvents = false
	want, err := full.Refresh(t.Context(), r.State)
	r.Must(err)
	reads := r.watchReads(nil)
	r.Refresh()
	Equal(t, "the tables", r.State.Tables, want.Tables)
	for _, name := range followed {
		Equal(t, name+" drifted", r.State.Tables[name].Text != r.Declared.Tables[name].Text, name != "quiet")
	}
	if r.Server.Notifications {
		r.Must(r.State.FullReadReason)
		Equal(t, "the tables read", reads(), []string{"altered", "keyed", "reborn", "renamed", "swapped"})
	} else {
		Equal(t, "there is no log", errors.Is(r.State.FullReadReason, driver.ErrNoLog), true)
		Equal(t, "the tables read", reads(), slices.Sorted(slices.Values(followed)))
	}
}

// A plan saves no state, so the apply must leave a version that is past its own events.
func followsTheLogAfterAnApply(t *testing.T, r *runs) {
	delete(r.Declared.Tables, "keyed")
	var reads func() []string
	Run(t, resource.TestStep{Config: r.hcl(), Check: Then(func() {
		reads = r.watchReads(nil)
	})}, resource.TestStep{
		PreConfig: func() {
			Equal(t, "no table was read", len(reads()) == 0, r.Server.Notifications)
			r.AlterTable("altered", func(t *meta.Table) { t.Comment = "theirs" })
		},
		Config: r.hcl(), ConfigPlanChecks: BeforeApply(Updates(address + ".tables.altered")),
	})
}
