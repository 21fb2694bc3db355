package tableset_test

import (
	"slices"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile/tableset"
	"terraform-provider-metastore/internal/test/memory"
)

var followed = []string{"altered", "keyed", "quiet", "renamed", "reborn", "swapped"}

func (r *runs) rename(from, to string) {
	r.AlterTable(from, func(t *meta.Table) { t.Name = to })
}

func TestEventsFindWhatAFullReadFinds(t *testing.T) {
	r := following(t)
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
	reads := r.watchReads()
	r.Refresh()
	r.equal("the tables", r.State.Tables, want.Tables)
	for _, name := range followed {
		r.equal(name+" drifted", r.State.Tables[name].Text != r.Declared.Tables[name].Text, name != "quiet")
	}
	r.Must(r.State.FullReadReason)
	r.equal("the tables read", reads(), []string{"altered", "keyed", "reborn", "renamed", "swapped"})
}

func following(t *testing.T) *runs {
	r := runsOn(t, memory.Options{Events: true})
	r.FollowsEvents = true
	for _, name := range followed {
		r.Declare(name, orders+" COMMENT '"+name+"'")
	}
	r.Declare("keyed", "(id int, CONSTRAINT shop_pk PRIMARY KEY (id) DISABLE)")
	return r
}

// watchReads returns a function that lists the tables read since.
func (r *runs) watchReads() func() []string {
	r.Server.Reset()
	return func() (read []string) {
		for _, call := range r.Server.Made() {
			switch call.Method {
			case "Tables":
				read = append(read, call.Names...)
			case "Table":
				read = append(read, strings.TrimPrefix(call.Subject, "shop."))
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(read)))
	}
}

func TestEveryTableIsReadIfTheLogProvesNothing(t *testing.T) {
	for name, spoil := range map[string]func(*runs){
		"another server":         func(r *runs) { r.State.Cursor.Version.Log = "other" },
		"another history":        func(r *runs) { r.State.Cursor.Version.Digest = "other" },
		"a log that went back":   func(r *runs) { r.State.Cursor.Version.Event += 1 << 30 },
		"events that expired":    func(r *runs) { r.Server.ExpireEvents() },
		"a denial":               func(r *runs) { r.Server.At("Events").Always().Fail(denied) },
		"an unreadable listener": func(r *runs) { r.Server.At("LogID").Always().Fail(denied) },
		"events turned off":      func(r *runs) { r.FollowsEvents = false },
	} {
		r := following(t)
		r.Apply()
		r.equal("whether the state has a version", r.State.Cursor.Version.Event > 0, true)
		reads := r.watchReads()
		spoil(r)
		r.Refresh()
		r.equal("after "+name+", the number of tables read", len(reads()), len(followed))
		if !r.FollowsEvents {
			r.equal("the cursor once events are off", r.State.Cursor, tableset.Cursor{})
		}
	}
}
