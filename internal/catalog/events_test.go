package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
)

// listedLog is a server that has nothing but a log.
type listedLog struct {
	driver.Backend
	events []driver.Event
	latest int64
}

func (l *listedLog) LogID(context.Context) (string, error)  { return "log", nil }
func (l *listedLog) EventID(context.Context) (int64, error) { return l.latest, nil }

func (l *listedLog) Events(_ context.Context, after int64, limit int) ([]driver.Event, error) {
	events := slices.DeleteFunc(slices.Clone(l.events), func(e driver.Event) bool { return e.ID <= after })
	return events[:min(limit, len(events))], nil
}

func (l *listedLog) add(id int64, database string) (table string) {
	table = fmt.Sprint("t", len(l.events))
	l.events, l.latest = append(l.events, driver.Event{ID: id, Table: meta.NewName(database, table), Digest: table}), id
	return table
}

func TestALogProvesEveryChangeOrNone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		log := &listedLog{}
		log.add(7, "shop")
		client := New(log, Config{})
		since := client.ChangesSince(t.Context(), "shop", Version{}, 0).Now

		want, every := map[string]bool{}, rapid.IntRange(2, 9).Draw(t, "numbers between repeats")
		for i := range rapid.SampledFrom([]int{0, 1, 5, 998, 999, 1000, 2500}).Draw(t, "events") {
			if log.add(log.latest+1, "other"); i%every == 0 {
				want[log.add(log.latest, "shop")] = true
			}
		}
		damage := rapid.SampledFrom([]string{"none", "a number missing", "a late event"}).Draw(t, "damage")
		switch damage {
		case "a number missing":
			lost := rapid.Int64Range(since.Event, log.latest).Draw(t, "lost")
			log.events = slices.DeleteFunc(log.events, func(e driver.Event) bool { return e.ID == lost })
		case "a late event":
			log.events = slices.Insert(log.events, 0, driver.Event{ID: since.Event, Table: meta.NewName("shop", "late"), Digest: "late"})
		}
		changes := client.ChangesSince(t.Context(), "shop", since, 5000)
		if proven := changes.FullReadReason == nil; proven != (damage == "none") || proven && !maps.Equal(changes.Tables, want) {
			t.Fatalf("got %d tables and %v, want %d", len(changes.Tables), changes.FullReadReason, len(want))
		}
	})
}
