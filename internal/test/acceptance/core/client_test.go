package core_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform-provider-metastore/internal/backend/hms"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
)

// latin1 is a real server behind the damage that a latin1 MySQL column does, which Derby cannot be made to do.
type latin1 struct{ *hms.Client }

func (l latin1) CreateTable(ctx context.Context, table *meta.Table) error {
	table.Comment = regexp.MustCompile(`[^\x00-\xff]`).ReplaceAllString(table.Comment, "?")
	return l.Client.CreateTable(ctx, table)
}

func TestDamagedTextIsReportedAndTheCreateUndone(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	spec := lake.Orders().Adopt(nil)
	spec.Comment = new("注文 ✓")
	_, err := catalog.New(latin1{lake.Outside}, catalog.Config{User: User}).CreateTable(t.Context(), spec)
	if !Says("comment differs from what was sent", "character set", "removed again").MatchString(fmt.Sprint(err)) {
		t.Errorf("got %v", err)
	}
	Equal(t, "table exists", lake.HasTable("orders"), false)
}

func setProperty(lake *Lake, key string, memory meta.PrivateState) catalog.TableUpdate {
	planned := meta.TableSpec{Database: lake.DB, Name: "orders", Properties: map[string]string{key: "set"}}
	return catalog.TableUpdate{From: planned.FullName(), To: planned.FullName(), Edit: meta.Diff(nil, planned.Fields(), memory)}
}

func TestTheCacheHandsOutCopiesAndIsNeverTrustedInAWrite(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	lake.CreateTable(lake.Orders())
	client := catalog.New(lake.Outside, catalog.Config{User: User})
	read := func() *meta.Table {
		table, err := client.Table(t.Context(), lake.Name("orders"))
		lake.Must(err)
		return table
	}
	first := read()
	first.Columns[0].Name, first.Properties["scribble"] = "scribble", "x"
	lake.AlterTable("orders", func(table *meta.Table) { table.Properties["theirs"] = "set" })
	second := read()
	Equal(t, "cached table", []string{second.Columns[0].Name, second.Properties["scribble"], second.Properties["theirs"]}, []string{"id", "", ""})

	var writers sync.WaitGroup
	for i := range 4 {
		writers.Go(func() {
			if _, err := client.UpdateTable(t.Context(), setProperty(lake, fmt.Sprint("mine", i), meta.PrivateState{})); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	want := map[string]string{"theirs": "set", "mine0": "set", "mine1": "set", "mine2": "set", "mine3": "set"}
	Equal(t, "stored properties", lake.Table("orders").Adopt(nil).Properties, want)
	Equal(t, "cached properties", read().Adopt(nil).Properties, want)
}

func TestARecreatedTableIsNeitherChangedNorDropped(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	lake.CreateTable(lake.Orders())
	client := catalog.New(lake.Outside, catalog.Config{User: User})
	earlier := meta.PrivateState{Created: time.Now().Add(-time.Hour).Unix()}
	_, updateErr := client.UpdateTable(t.Context(), setProperty(lake, "mine", earlier))
	for _, err := range []error{updateErr, client.DropTable(t.Context(), lake.Name("orders"), catalog.DropOptions{Force: true, Memory: earlier})} {
		if _, ok := errors.AsType[*catalog.ConflictError](err); !ok {
			t.Errorf("got %v, want a conflict", err)
		}
	}
	Equal(t, "property", lake.Table("orders").Properties["mine"], "")
}

// On Hive 2.3, overlapping alters trip over each other as the server records their events.
func TestAltersOfDifferentTablesMayOverlap(t *testing.T) {
	t.Parallel()
	const tables, rounds = 8, 6
	lake := New(t).WithDatabase()
	var writers sync.WaitGroup
	for i := range tables {
		table := lake.Orders()
		table.Name, table.Comment = "t"+strconv.Itoa(i), strings.Repeat("long enough to take time ", 1000)
		lake.CreateTable(table)
		writers.Go(func() {
			for round := range rounds {
				before, err := lake.Outside.Table(t.Context(), table.FullName())
				if err == nil {
					after := before.Clone()
					after.Owner = "owner" + strconv.Itoa(round)
					err = lake.Outside.AlterTable(t.Context(), before, after, driver.AlterOptions{})
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	Equal(t, "the last owner", lake.Table("t0").Owner, "owner5")
}
