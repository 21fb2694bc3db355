package syncpartitions_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/command/restore"
	"terraform-provider-metastore/internal/command/syncpartitions"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/report"
	"terraform-provider-metastore/internal/test/laketest"
	"terraform-provider-metastore/internal/test/memory"
	"terraform-provider-metastore/internal/test/reporttest"
)

const folder = "s3a://vendor/feed"

// lake has the table feed, with the keys dt string and hr int.
type lake struct {
	*memory.Lake
	t         *testing.T
	managedBy string
}

func scenario(t *testing.T, name string, test func(*lake)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			l := &lake{Lake: memory.NewLake(t), t: t}
			l.create("feed", func(*meta.Table) {})
			test(l)
		})
	})
}

func (l *lake) create(name string, edit func(*meta.Table)) {
	table := meta.TableSpec{
		Database: l.DB, Name: name, Location: new("s3a://vendor/" + name), Columns: []meta.ColumnSpec{{Name: "id", Type: "int"}},
		PartitionKeys: []meta.ColumnSpec{{Name: "dt", Type: "string"}, {Name: "hr", Type: "int"}},
	}.New(laketest.User)
	edit(table)
	l.CreateTable(table)
}

func (l *lake) deliver(folders ...string) {
	for _, name := range folders {
		l.Server.Files.Put(folder+"/"+name+"/part-0", "rows")
	}
}

func (l *lake) deliverDays(count int) {
	for day := range count {
		l.deliver(fmt.Sprintf("dt=%03d/hr=0", day))
	}
}

func (l *lake) register(dt, hr, location string) {
	l.Must(l.Outside.AddPartitions(l.t.Context(), l.Table("feed"), []*meta.Partition{{Values: []string{dt, hr}, Location: location}}))
}

type options = syncpartitions.Options

func (l *lake) try(o options) (*report.Report, error) {
	o.Client = catalog.New(l.Server, catalog.Config{User: laketest.User, Files: l.Server.Files, ReadOnly: o.DryRun, ManagedBy: &l.managedBy})
	o.Databases, o.Progress = []string{l.DB}, func(string, int, int) {}
	return syncpartitions.Run(l.t.Context(), o)
}

func (l *lake) sync(o options, phrases ...string) *report.Report {
	l.t.Helper()
	r, err := l.try(o)
	l.Must(err)
	reporttest.Says(l.t, r, phrases...)
	return r
}

func (l *lake) has(partitions ...string) {
	l.t.Helper()
	if got := l.PartitionNames("feed"); len(got)+len(partitions) > 0 && !reflect.DeepEqual(got, partitions) {
		l.t.Errorf("the partitions are %q, want %q", got, partitions)
	}
}

func (l *lake) restore() {
	l.t.Helper()
	env := reconcile.Env{Client: l.Client(), Files: l.Server.Files}
	_, err := restore.Run(l.t.Context(), restore.Options{Env: env, Table: l.Name("feed"), To: l.Name("feed")})
	l.Must(err)
}

func TestAdding(t *testing.T) {
	scenario(t, "new folders, once", func(l *lake) {
		l.deliver("dt=a%3Ab/hr=1", "DT=up/hr=02", "dt=1/hr=noon", "dt=2/hr=1/min=5", "dt=3/hr=1/union_1")
		l.sync(options{DryRun: true}, "Would add 3 partitions", "DT=up/hr=02")
		l.has()
		l.sync(options{}, "Added 3 partitions", `feed/dt=1/hr=noon has the value "noon"`, "feed/dt=2/hr=1 has only folders min=", "0 errors, 2 warnings")
		l.has("dt=3/hr=1", "dt=a%3Ab/hr=1", "dt=up/hr=02")
		l.Server.Reset()
		l.sync(options{}, "Added 0 partitions")
		if writes := l.Server.Writes(); len(writes) > 0 || l.Partition("feed", "dt=up/hr=02").Location != folder+"/DT=up/hr=02" {
			l.t.Errorf("it wrote %v, or lost the folder", writes)
		}
	})
	scenario(t, "no folder is read twice", func(l *lake) {
		l.deliver("dt=1/hr=03", "dt=old/hr=1", "2026/01", "dt=2/hr=4", "dt=2/hr=04", "dt=3/hr=5", "dt=3/hr=05", "dt=4/hr=1")
		l.register("1", "03", "")
		l.register("renamed", "1", folder+"/dt=old/hr=1")
		l.register("2026", "1", folder+"/2026/01")
		l.register("2", "4", folder+"/dt=2/hr=04")
		l.register("3", "5", "")
		l.register("3", "05", "")
		l.register("4", "1", "s3a://compacted/4")
		l.sync(options{}, "Added 0 partitions", "feed/dt=2/hr=4 is the same partition as dt=2/hr=04", "0 errors, 1 warning")
	})
	scenario(t, "nor the new folder of a partition whose old one is still there", func(l *lake) {
		l.deliver("dt=1/hr=1", "dt=1_compacted/hr=1")
		l.register("1", "1", folder+"/dt=1_compacted/hr=1")
		l.sync(options{}, "Added 0 partitions")
		l.has("dt=1/hr=1")
	})
	scenario(t, "beside an engine that adds the same", func(l *lake) {
		l.deliverDays(3)
		l.Server.At("AddPartitions").Before(func() { l.register("001", "0", "s3a://engine/own") })
		l.sync(options{}, "0 errors")
		l.has("dt=000/hr=0", "dt=001/hr=0", "dt=002/hr=0")
		if got := l.Partition("feed", "dt=001/hr=0").Location; got != "s3a://engine/own" {
			l.t.Error("the engine's partition moved to", got)
		}
	})
	scenario(t, "beside an engine that spells it otherwise", func(l *lake) {
		l.deliver("dt=1/hr=03")
		l.Server.At("PartitionNames").After(func() { l.register("1", "3", folder+"/dt=1/hr=03") })
		l.sync(options{}, "0 errors")
		l.has("dt=1/hr=3")
	})
	scenario(t, "a table that moves meanwhile gets none of the old folders", func(l *lake) {
		l.deliverDays(1)
		l.Server.At("PartitionNames").After(func() { l.AlterTable("feed", func(t *meta.Table) { t.Location = "s3a://vendor/moved" }) })
		l.sync(options{}, "since its folders were listed", "1 error")
		l.has()
	})
	scenario(t, "tables that find their own files", func(l *lake) {
		l.create("acid", func(t *meta.Table) {
			t.Type, t.Properties = meta.ManagedTable, map[string]string{"transactional": "true"}
		})
		l.create("hudi", func(t *meta.Table) { t.Storage.InputFormat = "org.apache.hudi.hadoop.HoodieParquetInputFormat" })
		l.create("flat", func(t *meta.Table) { t.PartitionKeys = nil })
		l.Server.Files.Put("s3a://vendor/hudi/dt=1/hr=1/f", "rows")
		if text := reporttest.Text(l.t, l.sync(options{}, "ACID", "kept by Hudi", "Added 0"), "text"); strings.Contains(text, "flat") {
			l.t.Error(text)
		}
		l.sync(options{Names: []string{"FLAT"}}, "no partition keys")
		if _, err := l.try(options{Names: []string{"fed"}}); err == nil {
			l.t.Error("a mistyped name passes")
		}
	})
	scenario(t, "another machine's disk", func(l *lake) {
		l.create("local", func(t *meta.Table) { t.Location = "file:/data/local" })
		l.Server.Files.Put("file:/data/local/dt=1/hr=1/f", "rows")
		l.Server.Files.RemoveAll(l.Database().Location)
		l.deliverDays(1)
		l.sync(options{}, "shop.local", "is not on this machine", "files_not_checked", "Added 1 partition ")
	})
}

func TestDropping(t *testing.T) {
	drop := options{DropMissing: true}
	scenario(t, "restore brings back what was dropped", func(l *lake) {
		l.deliverDays(2)
		l.register("empty", "0", "")
		l.register("away", "0", "s3a://archive/away")
		l.register("lost", "0", "s3a://archive/lost")
		l.sync(options{})
		l.Server.Files.RemoveAll(folder + "/dt=000")
		l.Server.Files.RemoveAll("s3a://archive/lost")
		l.sync(options{}, "Added 0")
		l.sync(options{DropMissing: true, DryRun: true}, "and drop 2", "dt=lost/hr=0")
		l.sync(drop, "and dropped 2", "to undo: restore shop.feed --at 2000")
		l.has("dt=001/hr=0", "dt=away/hr=0", "dt=empty/hr=0")
		l.NothingHeld()
		l.restore()
		if len(l.PartitionNames("feed")) != 5 || l.Partition("feed", "dt=lost/hr=0").Location != "s3a://archive/lost" {
			l.t.Error(l.PartitionNames("feed"))
		}
	})
	scenario(t, "a folder that comes back gets its format, and no old statistics", func(l *lake) {
		own := l.Table("feed").Clone()
		own.Storage, _ = meta.StorageOf("orc")
		own.Properties = map[string]string{"numRows": "7", "COLUMN_STATS_ACCURATE": "true", "source": "vendor"}
		l.Must(l.Outside.AddPartitions(l.t.Context(), l.Table("feed"), []*meta.Partition{{Values: []string{"000", "0"}, Details: own}}))
		l.Server.Files.RemoveAll(folder + "/dt=000")
		l.sync(drop, "and dropped 1")
		l.deliverDays(1)
		l.sync(drop, "Added 1")
		got := l.Partition("feed", "dt=000/hr=0").Details
		if got.Storage.Format() != "orc" || got.Properties["source"] != "vendor" || got.Properties["numRows"]+got.Properties["COLUMN_STATS_ACCURATE"] != "" {
			l.t.Error(got.Storage, got.Properties)
		}
	})
	scenario(t, "a partition that points at nothing gives way to the folder of its name", func(l *lake) {
		l.deliverDays(1)
		l.register("000", "0", "s3a://archive/lost")
		l.Server.Files.RemoveAll("s3a://archive/lost")
		l.sync(drop, "Added 1 partition and dropped 1")
		l.sync(drop, "Added 0 partitions and dropped 0")
	})
	scenario(t, "but not to a folder that another partition reads", func(l *lake) {
		l.deliverDays(1)
		l.register("000", "0", "s3a://archive/lost")
		l.register("renamed", "0", folder+"/dt=000/hr=0")
		l.Server.Files.RemoveAll("s3a://archive/lost")
		l.sync(drop, "Added 0 partitions and dropped 1")
		l.has("dt=renamed/hr=0")
	})
	lose := func(l *lake) {
		l.register("lost", "0", "")
		l.Server.Files.RemoveAll(folder + "/dt=lost")
	}
	for name, c := range map[string]struct {
		prepare func(*lake)
		says    string
	}{
		"the whole table's folder is gone": {func(l *lake) { l.Server.Files.RemoveAll(folder) }, "none of the partitions in it is dropped"},
		"its listing is denied": {func(l *lake) {
			l.Server.Files.At("List").On(folder + "/dt=lost/hr=0").Always().Fail(driver.ErrNoAccessToStorage)
		}, "could not be checked"},
		"no record can be written": {func(l *lake) { l.Server.Files.At("Create").Always().Fail(errors.New("read-only")) }, "Set --undo-location"},
		"a job rewrites it before the lock is granted": {func(l *lake) {
			l.Server.At("Lock").Before(func() { l.deliver("dt=lost/hr=0") })
		}, "and dropped 0"},
		"Spark is overwriting it": {func(l *lake) { l.deliver("_temporary/0") }, "If no job is running, delete that folder"},
		"Spark starts to overwrite it before the lock is granted": {func(l *lake) {
			l.Server.At("Lock").Before(func() { l.deliver("_temporary/0") })
		}, "a job may be overwriting"},
		"a configuration manages the table": {func(l *lake) {
			l.AlterTable("feed", func(t *meta.Table) { t.Properties[meta.PropertyManagedBy] = "sales" })
		}, `--managed-by "sales"`},
	} {
		scenario(t, "it stays if "+name, func(l *lake) {
			lose(l)
			c.prepare(l)
			l.sync(drop, c.says)
			l.has("dt=lost/hr=0")
		})
	}
	scenario(t, "a running job is no fault while no folder is missing", func(l *lake) {
		l.register("away", "0", "s3a://archive/away")
		l.deliver("_temporary/0")
		l.sync(drop, "and dropped 0", "0 errors")
	})
	scenario(t, "a managed table gets new partitions from anyone, and loses them to its manager", func(l *lake) {
		lose(l)
		l.deliverDays(1)
		l.AlterTable("feed", func(t *meta.Table) { t.Properties[meta.PropertyManagedBy] = "sales" })
		l.sync(drop, "Added 1 partition and dropped 0", "taken_over")
		l.managedBy = "sales"
		l.sync(drop, "and dropped 1", "0 errors")
	})
	scenario(t, "a path without a scheme is not looked for on this disk", func(l *lake) {
		l.AlterDatabase(func(d *meta.Database) { d.Location = "hdfs://nn/shop.db" })
		l.register("bare", "0", "")
		bare := l.Partition("feed", "dt=bare/hr=0")
		bare.Location = "/feed/dt=bare/hr=0"
		l.Must(l.Outside.AlterPartitions(l.t.Context(), l.Table("feed"), []*meta.Partition{bare}))
		l.Server.Files.RemoveAll("/feed")
		l.sync(drop, "could not be checked")
		l.has("dt=bare/hr=0")
	})
}

// A run that a fault stops at some call has written what a run that is killed there would have.
func TestAFaultAtAnyCallLosesNothingAndARerunFinishes(t *testing.T) {
	faults := map[string]func(*memory.Fault){
		"failed":     func(f *memory.Fault) { f.Fail(errors.New("fault")) },
		"lost reply": func(f *memory.Fault) { f.LoseReply() },
		"outage":     func(f *memory.Fault) { f.Always().LoseRequest() },
	}
	for name, inject := range faults {
		for _, place := range []string{"server", "storage"} {
			for call, isHit := 0, true; isHit; call++ {
				scenario(t, fmt.Sprint(name, " at call ", call, " of the ", place), func(l *lake) {
					l.deliverDays(3)
					l.register("000", "0", "")
					l.register("lost", "0", "")
					l.Server.Files.RemoveAll(folder + "/dt=lost")
					calls := map[string]*memory.Calls{"server": l.Server.Calls, "storage": l.Server.Files.Calls}[place]
					fault := calls.At().Skip(call)
					inject(fault)
					r, err := l.try(options{DropMissing: true})
					isHit = fault.Hits() > 0
					calls.Reset()
					if l.Partition("feed", "dt=000/hr=0") == nil {
						l.t.Fatal("a partition with a folder is gone")
					}
					if err != nil || r.HasErrors() {
						if len(l.Locks()) > 0 {
							l.TakeLockAway()
						}
						l.sync(options{DropMissing: true}, "0 errors")
					}
					l.has("dt=000/hr=0", "dt=001/hr=0", "dt=002/hr=0")
					l.restore()
					l.has("dt=000/hr=0", "dt=001/hr=0", "dt=002/hr=0", "dt=lost/hr=0")
				})
			}
		}
	}
}
