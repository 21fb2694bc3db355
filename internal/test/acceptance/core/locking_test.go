package core_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestAWriteWaitsForAnotherClientsLock(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"transaction", "lock"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			lake := New(t).WithDatabase()
			config := func(wait string) string {
				lake.Settings = "locking {\nmode = \"" + mode + "\"\nwait = \"" + wait + "\"\n}"
				return lake.Config(orders(""))
			}
			release := lake.HoldLock("orders")
			var queued atomic.Bool
			releaseOnceQueued := func() {
				for ; t.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
					locks, _ := lake.Outside.Locks(t.Context())
					for _, lock := range locks {
						if lock.Name == lake.Name("orders") && lock.Ours() && !lock.Acquired {
							_, err := lake.Outside.Table(t.Context(), lock.Name)
							queued.Store(err != nil && (lock.Transaction != 0) == (mode == "transaction"))
							release()
							return
						}
					}
				}
			}
			Run(t, resource.TestStep{
				Config: config("200ms"), ExpectError: Says("ave up after waiting 200ms", "user etl on host worker-7", "nightly-load"),
			}, resource.TestStep{
				PreConfig: func() {
					Equal(t, "locks after giving up", len(lake.Locks()), 1)
					go releaseOnceQueued()
				},
				Config: config("2m"),
				Check:  Then(func() { Equal(t, "queued before writing", queued.Load() && lake.HasTable("orders"), true) }),
			})
			Equal(t, "locks left", len(lake.Locks()), 0)
		})
	}
}

func TestReadOnlyPlansButNeverWrites(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	defer lake.HoldLock("orders")()
	lake.Settings = "read_only = true"
	readOnly := lake.Config(orders(""))
	lake.Settings = `locking { mode = "none" }`
	Run(t, resource.TestStep{Config: readOnly, ExpectError: Says("Error running apply", "read_only = true")}, resource.TestStep{
		PreConfig: func() { Equal(t, "table exists", lake.HasTable("orders"), false) },
		Config:    lake.Config(orders("")),
		Check:     Then(func() { Equal(t, "written past the lock", lake.HasTable("orders"), true) }),
	})
}

func TestAServerWithoutLockTablesNamesTheSetting(t *testing.T) {
	t.Parallel()
	server := testenv.NewMetastore(t, testenv.MetastoreOptions{DerbySQL: "DROP TABLE HIVE_LOCKS;\n"})
	lake := On(t, server).WithDatabase()
	locking := lake.Config(orders(""))
	lake.Settings = `locking { mode = "none" }`
	Run(t, resource.TestStep{Config: locking, ExpectError: Says("could not take a lock", `locking { mode = "none" }`)}, resource.TestStep{
		Config: lake.Config(orders(""), `data "metastore_server" "this" {}`),
		Check:  resource.TestCheckResourceAttr("data.metastore_server.this", "supports_locks", "false"),
	})
}
