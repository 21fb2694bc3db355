// Package soak_test has eight writers change, drop and restore the same few tables at once, through faults, and counts lost updates.
package soak_test

import (
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"terraform-provider-metastore/internal/catalog/lock"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/laketest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	changes = flag.Int64("changes", 80, "how many changes the writers make between them")
	seed    = flag.Uint64("seed", 1, "seeds the faults and each writer's choice of tables")
)

const providers = 7

const (
	partitionedTable = "orders"
	plainTable       = "items"
	icebergTable     = "events"
	deltaTable       = "clicks"
)

var (
	tables     = []string{partitionedTable, plainTable, icebergTable, deltaTable}
	partitions = []string{"dt=1", "dt=2", "dt=3"}
)

// run is one soak. Each writer counts up in a parameter of its own on each table. Since an alter replaces the whole
// table, one that is based on a stale read sets other writers' counters back: that is a lost update.
type run struct {
	*Lake
	t     *testing.T
	delta *deltaLog
	// drops is nil in a run without drops.
	drops map[string]*dropState

	made, failed, lost, faults, restored, appended atomic.Int64
}

func newRun(t *testing.T, server *testenv.Metastore) *run {
	r := &run{Lake: On(t, server).WithDatabase(), t: t}
	for _, name := range []string{partitionedTable, plainTable, icebergTable} {
		table := r.Orders()
		if table.Name = name; name == icebergTable {
			table.Properties["table_type"], table.Properties[meta.PropertyMetadataLocation] = "ICEBERG", "0"
		}
		r.CreateTable(table)
	}
	r.AddPartitions(partitionedTable, partitions...)
	r.delta = openDeltaLog(r.CreateSparkDelta(deltaTable, laketest.NewDeltaLog("id long")))
	return r
}

// soak has the providers take turns at the modes.
func (r *run) soak(done func(*run) bool, modes ...lock.Mode) {
	t := r.t
	writers := []*writer{r.engineWriter(providers)}
	for n := range providers {
		writers = append(writers, r.providerWriter(n, modes[n%len(modes)]))
	}
	start := time.Now()
	var running sync.WaitGroup
	for _, w := range writers {
		running.Go(func() {
			for !done(r) && !t.Failed() {
				w.change(tables[w.choices.IntN(len(tables))])
			}
		})
	}
	running.Wait()
	// Reading the whole log again shows a commit that was overwritten after it was read.
	r.delta = openDeltaLog(r.DeltaFolder(deltaTable))
	for _, w := range writers {
		for _, table := range tables {
			w.audit(table)
		}
		if len(w.counters) == 0 {
			t.Errorf("writer %d never ran", w.number)
		}
	}
	if stored := int64(r.delta.files); stored != r.appended.Load() {
		t.Errorf("the Delta log has %d of the %d files that were appended", stored, r.appended.Load())
	}
	t.Log(r, "in", time.Since(start).Round(time.Second))
	r.NothingHeld()
}

func (r *run) String() string {
	return fmt.Sprintf("Hive %s on %s, seed %d: %d changes, %d Delta commits, %d drops and restores, %d faults, %d failed changes, %d lost updates",
		r.Server.Line, r.Server.Database, *seed, r.made.Load(), r.delta.commits, r.restored.Load(), r.faults.Load(), r.failed.Load(), r.lost.Load())
}

// Failures count too, so that a run ends in which nothing succeeds.
func allMade(r *run) bool { return r.made.Load() >= *changes || r.failed.Load() > 5**changes }

// The proxies turn compare-and-swap off in both runs, so that nothing but the locks can pass the first.
func TestSoak(t *testing.T) {
	server := testenv.SharedMetastore(t)
	t.Run("locks lose no update", func(t *testing.T) {
		r := newRun(t, server).withDrops()
		r.soak(allMade, lock.InTransaction, lock.Alone)
		if r.lost.Load() > 0 || r.made.Load() < *changes || r.faults.Load() == 0 || r.restored.Load() == 0 {
			t.Error(r)
		}
	})
	t.Run("without locks updates are lost", func(t *testing.T) {
		// It goes on until it has lost an update, which a short run may be too lucky to do.
		r := newRun(t, server)
		r.soak(func(r *run) bool {
			return r.lost.Load() > 0 && r.made.Load() >= *changes/10 || r.made.Load()+r.failed.Load() > 20**changes
		}, lock.None)
		if r.lost.Load() == 0 {
			t.Error("the check found nothing, so it proves nothing: ", r)
		}
	})
}
