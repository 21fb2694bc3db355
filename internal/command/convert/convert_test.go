package convert_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/lock"
	"terraform-provider-metastore/internal/command/convert"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/test/converttest"
	"terraform-provider-metastore/internal/test/laketest"
	"terraform-provider-metastore/internal/test/memory"
)

type lake struct {
	*converttest.Orders
	server *memory.Metastore
	t      *testing.T
}

func newLake(t *testing.T, line memory.Line, edits ...func(*meta.Table)) lake {
	in := memory.On(t, memory.New(memory.Options{Line: line, Warehouse: "s3a://lake/warehouse"})).WithDatabase()
	table := in.Orders()
	table.Comment, table.Owner, table.Columns[1].Comment = "Orders", "bob", "Free text"
	table.SetProperty("tier", "gold")
	for _, edit := range edits {
		edit(table)
	}
	in.CreateTable(table)
	key := meta.Constraint{Type: meta.PrimaryKey, Name: "pk", Columns: []string{"id"}}
	in.Must(in.Outside.AddConstraint(t.Context(), driver.TableConstraint{Table: in.Name("orders"), Constraint: key}))
	return lake{converttest.Fill(t, &in.Lake, in.Server.Files.Outside()), in.Server, t}
}

func unpartitioned(t *meta.Table) { t.PartitionKeys = nil }

// run returns the report as text, with the error if there is one, and whether all went well.
func (l lake) run(o convert.Options) (text string, succeeded bool) {
	client := catalog.New(l.server, catalog.Config{User: laketest.User, Files: l.server.Files, ReadOnly: o.DryRun, LockMode: lock.InTransaction})
	o.Env, o.Databases, o.Progress = reconcile.Env{Client: client, Files: l.server.Files}, []string{l.DB}, func(string, int, int) {}
	report, err := convert.Run(l.t.Context(), o)
	if err != nil {
		return err.Error(), false
	}
	var out strings.Builder
	l.Must(report.Write(&out, "text", false))
	return out.String(), !report.HasErrors()
}

func (l lake) expect(succeeds bool, o convert.Options, phrases ...string) {
	l.t.Helper()
	text, succeeded := l.run(o)
	if succeeded != succeeds || slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(text, phrase) }) {
		l.t.Fatalf("want success %v and %q:\n%s", succeeds, phrases, text)
	}
}

// leftovers are the files that are no data.
func (l lake) leftovers(part string) []string {
	return slices.DeleteFunc(l.server.Files.Under("s3a://lake"), func(file string) bool { return strings.Contains(file, "/part-") || !strings.Contains(file, part) })
}

var (
	converting = convert.Options{}
	reverting  = convert.Options{Revert: true}
	dryRun     = convert.Options{DryRun: true}
)

func TestATableKeepsWhatItHadAndComesBack(t *testing.T) {
	for _, line := range []memory.Line{memory.Hive2, memory.Hive3, memory.Hive4} {
		for name, edit := range map[string]func(*meta.Table){
			"partitioned": func(t *meta.Table) { t.SetProperty("password", "hunter22") }, "flat": unpartitioned,
			"managed": func(t *meta.Table) { t.Type, t.Properties = meta.ManagedTable, map[string]string{"tier": "gold"} },
			"small": func(t *meta.Table) {
				t.PartitionKeys, t.Columns = nil, slices.Insert(t.Columns, 0, meta.Column{Name: "n", Type: "tinyint"})
			},
		} {
			t.Run(fmt.Sprint(line, name), func(t *testing.T) {
				l := newLake(t, line, edit)
				l.expect(true, dryRun, "1 ready", "primary_key")
				if writes := slices.Concat(l.server.Writes(), l.server.Files.Writes()); len(writes) > 0 {
					t.Fatalf("the dry run wrote: %v", writes)
				}
				l.expect(true, converting, "1 converted")
				l.IsIceberg()
				entry, metadata := l.Table("orders"), fmt.Sprint(l.IcebergMetadata("orders"))
				if entry.Owner != "bob" || entry.Comment != "Orders" || entry.Purges() || (entry.Properties["password"] != "") != (name == "partitioned") {
					t.Errorf("the entry is %+v", entry)
				}
				for part, want := range map[string]bool{"tier:gold": true, "doc:Free text": true, `["id","ID"]`: true, "hunter22": false} {
					if strings.Contains(metadata, part) != want {
						t.Errorf("%s in %s", part, metadata)
					}
				}
				l.expect(true, converting, "1 passed over")
				l.expect(true, reverting, "1 reverted")
				l.IsHive()
				if files := l.leftovers(""); len(files) > 0 {
					t.Errorf("the revert has left %v", files)
				}
			})
		}
	}
}

func TestARefusalWritesNothing(t *testing.T) {
	neighbour := func(location string) func(lake) {
		return func(l lake) {
			other := l.Lake.Orders()
			other.Name, other.Location = "other", l.Table("orders").Location+location
			other.Storage, _ = meta.StorageOf("text")
			l.CreateTable(other)
		}
	}
	for phrase, spoil := range map[string]func(lake){
		"dt=a%2Fb/sub/part-1: it is in a sub-folder": func(l lake) { l.AddFile("a/b", "sub/part-1") },
		"part-1: its content is text":                func(l lake) { l.server.Files.Put(l.Table("orders").Location+"_elsewhere/part-1", "a,b\n") },
		"is in both partitions": func(l lake) {
			l.Must(l.Outside.AddPartitions(t.Context(), l.Table("orders"), []*meta.Partition{{Values: []string{"twin"}, Location: l.Table("orders").Location + "_elsewhere"}}))
		},
		"/single is a file": func(l lake) {
			file := l.Table("orders").Location + "/single"
			l.Must(l.Outside.AddPartitions(t.Context(), l.Table("orders"), []*meta.Partition{{Values: []string{"single"}, Location: file}}))
			l.server.Files.RemoveAll(file)
			l.server.Files.Put(file, "PAR1")
		},
		"its streaming job has logged":        func(l lake) { l.server.Files.Put(l.Table("orders").Location+"/_spark_metadata/0", "v1") },
		"--allow folder_shared:other":         neighbour(""),
		"The partition dt=far is in the fold": neighbour("_elsewhere"),
		"cannot be read from here":            func(l lake) { l.server.Files.At("ReadAt").Always().Fail(driver.ErrNoAccessToStorage) },
	} {
		l := newLake(t, memory.Hive4)
		spoil(l)
		l.Remember()
		l.expect(false, convert.Options{Names: []string{"orders"}}, phrase)
		l.IsHive()
		if writes := slices.Concat(l.server.Writes(), l.server.Files.Writes()); len(writes) > 0 {
			t.Errorf("%s: it wrote %v", phrase, writes)
		}
	}
}

func TestAPartitionThatPyIcebergMisreadsMustBeAllowed(t *testing.T) {
	l := newLake(t, memory.Hive4, func(t *meta.Table) { t.PartitionKeys[0].Type = "int" })
	l.Must(l.Outside.DropPartitions(t.Context(), l.Table("orders"), [][]string{{"a/b"}, {"far"}}))
	l.AddPartition("0", "")
	l.expect(false, converting, "--allow reader_misreads:pyiceberg")
	l.expect(true, convert.Options{Allowed: []string{"reader_misreads:pyiceberg"}}, "1 converted")
}

func TestOtherTablesAreReadBesideTheFooters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLake(t, memory.Hive4)
		for _, database := range []string{"east", "west"} {
			l.Must(l.Outside.CreateDatabase(t.Context(), &meta.Database{Name: database}))
			other := l.Lake.Orders()
			other.Database, other.Name, other.Location = database, "other", l.Table("orders").Location+"/_"+database
			l.Must(l.Outside.CreateTable(t.Context(), other))
		}
		// Each of these reads waits for the others, so one after another they would never end.
		var reads sync.WaitGroup
		reads.Add(3)
		meet := func() { reads.Done(); reads.Wait() }
		for _, database := range []string{"east", "west"} {
			l.server.At("Table").On(database + ".other").Before(meet)
		}
		l.server.Files.At("ReadAt").Before(meet)
		l.expect(false, dryRun, "folder_shared:east.other", "folder_shared:west.other")
	})
}

func TestWhatArrivesIsIncluded(t *testing.T) {
	arrivals := map[string]func(lake){
		"file":      func(l lake) { l.AddFile("far", "part-1") },
		"partition": func(l lake) { l.AddPartition("late", "") },
		"overwrite": func(l lake) {
			old := l.Table("orders").Location + "_elsewhere/part-0"
			l.server.Files.RemoveAll(old)
			delete(l.Files, old)
			l.AddFile("far", "part-9")
		},
		"emptied folder": func(l lake) {
			folder := l.Table("orders").Location
			l.server.Files.RemoveAll(folder)
			delete(l.Files, folder+"/dt=a%2Fb/part-0")
			l.AddFile("a/b", "part-9")
		},
	}
	for name, arrive := range arrivals {
		for _, before := range []string{"Lock", "AlterTable", "DropPartitions"} {
			t.Run(name+" before "+before, func(t *testing.T) {
				l := newLake(t, memory.Hive3)
				fault := l.server.At(before).Before(func() { arrive(l) })
				l.expect(true, converting, map[bool]string{true: "6 rows", false: "4 rows"}[name == "file" || name == "partition"])
				l.IsIceberg()
				if files := l.leftovers(".json"); fault.Hits() != 1 || len(files) != 2 {
					t.Errorf("%d hits have left %v", fault.Hits(), files)
				}
				l.expect(true, reverting)
				if got, want := len(l.PartitionNames("orders")), map[bool]int{true: 3, false: 2}[name == "partition"]; got != want {
					t.Errorf("%d partitions have come back, not %d", got, want)
				}
			})
		}
	}
}

func TestAConversionThatCannotCatchUpLeavesTheHiveTable(t *testing.T) {
	for phrase, name := range map[string]string{"Stop its writers": "part-", "it is in a sub-folder": "sub/part-"} {
		l := newLake(t, memory.Hive4)
		var count int
		l.server.At("AlterTable").Always().Before(func() { count++; l.AddFile("far", fmt.Sprint(name, count)) })
		l.expect(false, converting, phrase)
		l.IsHive()
		if files := l.leftovers(""); len(files) > 0 {
			t.Errorf("it has left %v", files)
		}
	}
}

func TestARevertSaysWhichCommitsItWouldLose(t *testing.T) {
	for phrase, commit := range map[string]func(laketest.Metadata){
		"snapshot 2 (":                  laketest.AddSnapshot,
		`a change of properties["ttl"]`: func(m laketest.Metadata) { m["properties"].(map[string]any)["ttl"] = "7" },
	} {
		l := newLake(t, memory.Hive4)
		l.expect(true, converting)
		l.CommitIceberg("orders", commit)
		l.expect(false, reverting, "would lose", phrase)
		l.IsIceberg()
	}
}

func TestARevertSeesTheCommitsOfACatalogThatSharesTheTable(t *testing.T) {
	l := newLake(t, memory.Hive4)
	l.expect(true, converting)
	first := l.Table("orders").Properties[meta.PropertyMetadataLocation]
	l.CommitIceberg("orders", laketest.AddSnapshot)
	l.AlterTable("orders", func(t *meta.Table) { t.Properties[meta.PropertyMetadataLocation] = first })
	l.expect(false, reverting, "through another catalog")
}

// TestAFaultAtEachCall has each call to the server or the storage fail, lose its reply, or be the last of a killed run.
func TestAFaultAtEachCall(t *testing.T) {
	for _, c := range []struct {
		line memory.Line
		edit func(*meta.Table)
	}{{memory.Hive2, func(*meta.Table) {}}, {memory.Hive4, func(*meta.Table) {}}, {memory.Hive3, unpartitioned}} {
		for _, o := range []convert.Options{converting, reverting} {
			for _, fault := range []string{"fail", "lose the reply", "kill"} {
				t.Run(fmt.Sprint(c.line, " revert=", o.Revert, " ", fault), func(t *testing.T) {
					t.Parallel()
					for n, isHit := int64(1), true; isHit; n++ {
						synctest.Test(t, func(t *testing.T) { isHit = newLake(t, c.line, c.edit).survive(o, fault, n) })
					}
				})
			}
		}
	}
}

// survive reports false once the run has fewer than n calls.
func (l lake) survive(o convert.Options, fault string, n int64) bool {
	if o.Revert {
		l.expect(true, converting)
	}
	var count atomic.Int64
	var hit atomic.Value
	for _, calls := range []*memory.Calls{l.server.Calls, l.server.Files.Calls} {
		due := calls.At().Always().When(func(call memory.Call) bool {
			// Between two writes, a kill leaves the same at every read, and a read has no reply worth losing.
			if fault != "fail" && !call.IsWrite() {
				return fault == "kill" && count.Load() >= n
			}
			number := count.Add(1)
			if number == n {
				hit.Store(call)
			}
			return number == n || fault == "kill" && number > n
		})
		if fault == "lose the reply" {
			due.LoseReply()
		} else {
			due.Fail(memory.ErrDown)
		}
	}
	text, succeeded := l.run(o)
	l.server.Reset()
	l.server.Files.Reset()
	defer func() {
		if l.t.Failed() {
			l.t.Logf("after call %d, %+v: %s", n, hit.Load(), text)
		}
	}()
	switch {
	case !l.HasTable("orders"):
		if succeeded || len(l.leftovers("-switch.")) == 0 {
			l.t.Fatal("the table is gone without a record")
		}
	case l.Table("orders").Properties[meta.PropertyMetadataLocation] == "":
		l.IsHive()
	default:
		l.HasAllFiles()
	}
	if !succeeded {
		time.Sleep(time.Hour) // A killed run's lock is freed once it is old.
		l.expect(true, o)
	}
	if o.Revert {
		l.IsHive()
	} else {
		l.IsIceberg()
	}
	if files := l.leftovers("-switch."); len(files) > 0 {
		l.t.Fatalf("%v could bring back an old table", files)
	}
	return count.Load() >= n
}
