package tableset_test

import (
	"reflect"
	"testing"

	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/test/memory"
	"terraform-provider-metastore/internal/test/settest"
)

// runs is a set on the metastore in memory.
type runs struct {
	*memory.Lake
	*settest.Driver
	t *testing.T
}

func newRuns(t *testing.T) *runs { return runsOn(t, memory.Options{}) }

func runsOn(t *testing.T, options memory.Options) *runs {
	r := &runs{Lake: memory.On(t, memory.New(options)).WithDatabase(), t: t}
	r.Driver = settest.New(t, &r.Lake.Lake, func() reconcile.Env { return reconcile.Env{Client: r.Client(), Files: r.Server.Files} })
	return r
}

var denied = memory.Refusal("Permission denied")

func (r *runs) equal(what string, got, want any) {
	r.t.Helper()
	if !reflect.DeepEqual(got, want) {
		r.t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func (r *runs) wroteNothing() {
	r.t.Helper()
	r.equal("the writes and locks", len(r.Server.Writes())+r.Server.Count("Lock", "OpenTransaction"), 0)
}
