package reconcile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
)

var allowAll = attrs.Values{"allow_breaking_changes": true}

func TestDriftInColumnsIsHeldAndEveryOtherChangeIsMade(t *testing.T) {
	const base = "id int; note string"
	for name, c := range map[string]struct{ before, outside, config, want, held string }{
		"added":             {base, base + "; hot int", base, base + "; hot int", "column_dropped:hot"},
		"added, we append":  {base, base + "; hot int", base + "; qty date", base + "; hot int; qty date", "column_dropped:hot"},
		"added, we widen":   {base, base + "; hot int", "id bigint; note string", "id bigint; note string; hot int", "column_dropped:hot"},
		"added, we drop":    {base, base + "; hot int", "id int", "id int; hot int", "column_dropped:hot"},
		"added, we rename":  {base, base + "; hot int", "id int; memo string", "id int; memo string; hot int", "column_dropped:hot"},
		"added, we declare": {base, base + "; hot int", base + "; hot int", base + "; hot int", ""},
		"one of two declared": {
			base, base + "; a int; b int", base + "; a int", base + "; a int; b int", "column_dropped:b",
		},
		"widened":             {base, "id bigint; note string", base + "; qty date", "id bigint; note string; qty date", "column_narrowed:id"},
		"widened, we drop":    {"note string; id int", "note string; id bigint", "note string", "note string", ""},
		"renamed":             {"id int; note string -- Ours", "id int; memo string", "id int; note string -- Ours", "id int; memo string", "column_renamed:memo"},
		"reordered":           {base, "note string; id int", base + "; qty date", "note string; id int; qty date", "column_reordered"},
		"removed from inside": {base, "note string", base, "note string", "column_reordered:id"},
		"removed at the end":  {base, "id int", base, base, ""},
		"narrowed":            {base, "id smallint; note string", base, base, ""},
		"narrowed and added":  {base, "id smallint; note string; hot int", base, base + "; hot int", "column_dropped:hot"},
		"nested": {
			"a array<struct<x:int>>", "a array<struct<x:int,hot:int>>", "a array<struct<x:int,y:date>>",
			"a array<struct<x:int,hot:int,y:date>>", "column_dropped:a.element.hot",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := created(declared(c.before, allowAll))
			w.setColumns(c.outside)
			for round := range 3 {
				w.refresh(t)
				if held := w.apply(t, declared(c.config, allowAll)); held != c.held || w.columnList() != c.want {
					t.Fatalf("apply %d left %q and holds %q; want %q and %q", round+1, w.columnList(), held, c.want, c.held)
				}
			}
		})
	}
}

func TestAHoldEndsWhenItIsAllowedOrUndone(t *testing.T) {
	config := declared("id int", attrs.Values{"location": "/lake/a", "allow_breaking_changes": true, "comment": "Ours"})
	w := created(config)
	w.setColumns("id int; hot int")
	w.server.Location, w.server.Comment = "/lake/b", "Theirs"
	if held := w.apply(t, config); held != "column_dropped:hot location_changed" || w.server.Location != "/lake/b" || w.server.Comment != "Ours" {
		t.Fatalf("holds %q, and left %+v", held, w.server)
	}
	config.Set("allow_changes", []string{"column_dropped:hot"})
	if held := w.apply(t, config); held != "location_changed" || w.columnList() != "id int" {
		t.Fatalf("holds %q, and left %q", held, w.columnList())
	}
	w.server.Location = "/lake/a"
	config.Set("location", "/lake/c")
	if held := w.apply(t, config); held != "" || w.server.Location != "/lake/c" {
		t.Fatalf("after the move was undone, an edit holds %q and left %q", held, w.server.Location)
	}
}

func TestOutsidePartitionKeysNeverReplaceATable(t *testing.T) {
	config := declared("id int", attrs.Values{"partition_keys": columns("dt string"), "force_destroy": true})
	w := created(config)
	w.server.PartitionKeys = []meta.Column{{Name: "day", Type: "date"}}
	plan, verdict := w.plan(t, config)
	if verdict.Replace != nil || verdict.Err() != nil || !slices.Equal(plan.Strings("held_drift"), []string{"partition_keys_changed"}) {
		t.Errorf("the plan holds %v, with the verdict %+v", plan["held_drift"], verdict)
	}
}

// Whatever both sides append or widen, in whatever order, no apply takes back what the other side did.
func TestNoApplyUndoesWhatWasAddedOutside(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ours := []string{"c0 int"}
		w := created(declared(ours[0], allowAll))
		for step := range rapid.IntRange(1, 12).Draw(t, "steps") {
			switch rapid.SampledFrom([]string{"they add", "they widen", "we add", "refresh", "apply"}).Draw(t, "step") {
			case "they add":
				w.server.Columns = append(w.server.Columns, meta.Column{Name: fmt.Sprint("theirs", step), Type: "int"})
			case "they widen":
				w.server.Columns[rapid.IntRange(0, len(w.server.Columns)-1).Draw(t, "column")].Type = "bigint"
			case "we add":
				ours = append(ours, fmt.Sprint("ours", step, " int"))
			case "refresh":
				w.refresh(t)
			case "apply":
				before := w.columnList()
				w.apply(t, declared(strings.Join(ours, "; "), allowAll))
				if !strings.HasPrefix(w.columnList(), before) {
					t.Fatalf("the columns went from %q to %q", before, w.columnList())
				}
				for _, column := range ours {
					if meta.FindColumn(w.server.Columns, strings.Fields(column)[0]) < 0 {
						t.Fatalf("%q lacks the declared %s", w.columnList(), column)
					}
				}
			}
		}
	})
}

// The files follow the server, as after a pull, and a plan that is empty applies nothing.
func TestNoOutsideEditOfColumnsFailsAPlan(t *testing.T) {
	names := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c", "d"}), 1, 4, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		draw := func() string { return strings.Join(names.Draw(t, "columns"), " int; ") + " int" }
		ours := draw()
		w := created(declared(ours, nil))
		for range rapid.IntRange(1, 8).Draw(t, "rounds") {
			theirs := draw()
			w.setColumns(theirs)
			if _, verdict := w.plan(t, declared(ours, nil)); verdict.Err() != nil {
				t.Fatalf("with %q declared and %q on the server: %v", ours, theirs, verdict.Err())
			}
			ours = theirs
		}
	})
}

func TestAnUndoneHotFixDoesNotHoldALaterEdit(t *testing.T) {
	w := created(declared("id int; note string", allowAll))
	for _, outside := range []string{"id int; hot int; note string", "id int; note string"} {
		w.setColumns(outside)
		w.refresh(t)
	}
	const later = "id int; hot int; note string"
	if held := w.apply(t, declared(later, allowAll)); held != "" || w.columnList() != later {
		t.Errorf("holds %q, and left %q", held, w.columnList())
	}
}

func TestUndoingAHotFixThatWasDeclaredIsHeld(t *testing.T) {
	at := func(location string) attrs.Object {
		return declared("id int", attrs.Values{"location": location, "allow_breaking_changes": true})
	}
	w := created(at("/lake/a"))
	w.server.Location = "/lake/b"
	w.refresh(t)
	w.server.Location = "/lake/a"
	for range 2 {
		if held := w.apply(t, at("/lake/b")); held != "location_changed" || w.server.Location != "/lake/a" {
			t.Fatalf("holds %q, and left %q", held, w.server.Location)
		}
	}
}
