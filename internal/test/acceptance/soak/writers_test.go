package soak_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"strconv"
	"time"

	"terraform-provider-metastore/internal/backend/hms"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/lock"
	"terraform-provider-metastore/internal/model/delta"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/storage/filestore"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

// faultRate is the share of a provider's calls that go wrong.
const faultRate = 0.02

var faults = []faultproxy.Fault{
	faultproxy.LoseRequest, faultproxy.LoseReply, faultproxy.CutRequest, faultproxy.CutReply,
	faultproxy.DelayRequest, faultproxy.DelayReply, faultproxy.Refuse,
}

var files = filestore.New(filestore.Settings{})

type writer struct {
	*run
	number  int
	choices *mathrand.Rand
	key     func(table string) string
	set     func(ctx context.Context, table meta.Name, key, value string) error
	// newClient is nil for the engine, which drops nothing.
	newClient func() *catalog.Client
	// counters has, for each table, the last value that is known to have been stored.
	counters map[string]int
}

func (r *run) newWriter(number int, rate float64) (*writer, *hms.Client) {
	dice := mathrand.New(mathrand.NewPCG(*seed, uint64(2*number)))
	proxy := faultproxy.Start(r.t, r.Server.Addr)
	proxy.Reset(func(call faultproxy.Call) (action faultproxy.Action) {
		// A server without compare-and-swap ignores its keys, as any server does a key of another name.
		action.Request = bytes.ReplaceAll(call.Request, []byte("expected_parameter_"), []byte("unheeded_parameter_"))
		if dice.Float64() < rate {
			r.faults.Add(1)
			action.Fault, action.Delay = faults[dice.IntN(len(faults))], 100*time.Millisecond
		}
		return action
	})
	client, err := hms.New(Settings(r.t, proxy.URI))
	r.Must(err)
	r.t.Cleanup(client.Close)
	return &writer{
		run: r, number: number, choices: mathrand.New(mathrand.NewPCG(*seed, uint64(2*number+1))), counters: map[string]int{},
		key: func(string) string { return fmt.Sprint("writer", number) },
	}, client
}

func (r *run) providerWriter(number int, mode lock.Mode) *writer {
	w, backend := r.newWriter(number, faultRate)
	w.newClient = func() *catalog.Client {
		// No request here arrives after its connection has ended, so a short watch for one is enough.
		return catalog.New(backend, catalog.Config{User: r.DB, LockMode: mode, LostReplyWait: 100 * time.Millisecond, Files: files})
	}
	client := w.newClient()
	w.set = func(ctx context.Context, table meta.Name, key, value string) (err error) {
		properties := map[string]string{key: value}
		if table.Object == deltaTable {
			planned := delta.Spec{Database: table.Database, Name: table.Object, Properties: properties}
			_, err = client.Delta(files).Update(ctx, catalog.DeltaUpdate{From: table, To: table, Edit: meta.Diff(nil, planned.Fields(), meta.PrivateState{})})
			return err
		}
		planned := meta.TableSpec{Database: table.Database, Name: table.Object, Properties: properties}
		_, err = client.UpdateTable(ctx, catalog.TableUpdate{From: table, To: table, Edit: meta.Diff(nil, planned.Fields(), meta.PrivateState{})})
		return err
	}
	return w
}

// engineWriter commits as Iceberg's MetastoreLock does: one exclusive lock on the table, outside any transaction,
// polled until it is granted and believed then. It commits to the Delta table as Spark does, with no lock. It shares
// no such code with the provider.
func (r *run) engineWriter(number int) *writer {
	w, server := r.newWriter(number, 0)
	w.key = func(table string) string {
		if table == icebergTable {
			return meta.PropertyMetadataLocation
		}
		return "engine"
	}
	w.set = func(ctx context.Context, table meta.Name, key, value string) (err error) {
		if table.Object == deltaTable {
			if err := r.delta.appendFile(); err != nil {
				return err
			}
			r.appended.Add(1)
			return r.delta.setProperty(key, value)
		}
		lock, err := r.icebergLock(ctx, server, table)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, server.Unlock(ctx, lock)) }()
		before, err := server.Table(ctx, table)
		if err != nil {
			return err
		}
		after := before.Clone()
		after.Properties[key] = value
		return server.AlterTable(ctx, before, after, driver.AlterOptions{})
	}
	return w
}

func (r *run) icebergLock(ctx context.Context, server *hms.Client, table meta.Name) (int64, error) {
	request := driver.LockRequest{
		Targets: []driver.LockTarget{{Name: table, Exclusive: true}}, User: "spark", Host: "worker", Agent: "Iceberg-" + rand.Text(),
	}
	lock, acquired, err := server.Lock(ctx, request)
	for err == nil && !acquired {
		time.Sleep(50 * time.Millisecond)
		// On Derby, Hive 4.0 deadlocks when check_lock meets another client's call, so there the writer asks anew.
		if r.Server.Database != testenv.Derby || !testenv.IsHive4(r.Server.Line) {
			acquired, err = server.CheckLock(ctx, lock)
		} else if err = server.Unlock(ctx, lock); err == nil {
			lock, acquired, err = server.Lock(ctx, request)
		}
	}
	return lock, err
}

func (w *writer) change(table string) {
	if w.dropAndRestore(table) {
		return
	}
	stored, found := w.audit(table)
	if !found {
		return
	}
	if err := w.set(w.t.Context(), w.Name(table), w.key(table), strconv.Itoa(stored+1)); err != nil {
		w.failed.Add(1)
		return
	}
	w.made.Add(1)
	w.counters[table] = stored + 1
}

// audit reads the writer's counter from the server, past the proxy. It may be ahead, after a change that failed in its
// read-back, and must never be behind. Only a table that is being dropped or restored may be missing.
func (w *writer) audit(table string) (value int, found bool) {
	wasAway := w.watchDrops(table)
	properties, err := w.storedProperties(table)
	if err != nil {
		if !wasAway() {
			w.t.Error(err)
		}
		return 0, false
	}
	value, _ = strconv.Atoi(properties[w.key(table)])
	if value < w.counters[table] {
		w.lost.Add(1)
	}
	w.counters[table] = value
	return value, true
}

func (r *run) storedProperties(table string) (map[string]string, error) {
	if table == deltaTable {
		return r.delta.properties()
	}
	stored, err := r.Outside.Table(r.t.Context(), r.Name(table))
	if err != nil {
		return nil, err
	}
	return stored.Properties, nil
}
