package refactor_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
)

// styles are the ways to declare the table t, with the prefix of their entries.
var styles = map[string]struct {
	declare func(columns string, more ...string) string
	prefix  string
}{
	"table":   {func(columns string, more ...string) string { return table("t", columns, more...) }, ""},
	"iceberg": {func(columns string, more ...string) string { return icebergTable("t", columns, more...) }, ""},
	"set": {func(columns string, more ...string) string {
		return set("all", []string{"t (" + columns + ")", "other (id int)"}, more...)
	}, "t:"},
	"iceberg in a set": {func(columns string, more ...string) string {
		return set("all", []string{"t (" + columns + ") USING iceberg"}, more...)
	}, "t:"},
}

func TestAHotFixIsHeldUntilItIsDeclaredOrAllowed(t *testing.T) {
	t.Parallel()
	for name, style := range styles {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := newTeam(t)
			forgotten := "allow_breaking_changes = true"
			if style.prefix != "" {
				forgotten = `allow_breaking_changes = ["t"]`
			}
			k.applies(style.declare("id int", forgotten))
			k.mark("t")
			k.changeColumns("t", func([]string) []string { return []string{"id bigint", "hot int"} })
			entry := strconv.Quote(style.prefix + "column_dropped:hot")
			k.run(0, apply+" -refresh-only")
			k.run(0, apply)
			k.run(2, plan, "held_drift", entry, "Held drift", "made outside", `Someone else added column "hot"`, entry+" to allow_changes")

			k.applies(style.declare("id int, qty date", forgotten))
			k.hasColumns("t", "id bigint, hot int, qty date")
			k.run(2, plan, "held_drift", entry)

			k.declare(style.declare("id bigint, qty date", "allow_changes = ["+entry+"]"))
			k.run(0, apply, `drop column`)
			k.hasColumns("t", "id bigint, qty date")
			k.run(0, plan, "allows nothing", entry)
			k.survive("t")
		})
	}
}

func TestEachRefusalPrintsAnEntryThatAllowsJustThat(t *testing.T) {
	t.Parallel()
	for name, style := range styles {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := newTeam(t)
			k.applies(style.declare("id int, a int, b date"))
			a, b := strconv.Quote(style.prefix+"column_dropped:a"), strconv.Quote(style.prefix+"column_dropped:b")
			k.declare(style.declare("id int", "allow_changes = ["+a+"]"))
			k.run(1, apply, "add "+b+" to allow_changes")
			k.applies(style.declare("id int", "allow_changes = ["+a+", "+b+"]"))
			k.hasColumns("t", "id int")
		})
	}
}

func TestAHotFixSurvivesAdoptionAndReplacement(t *testing.T) {
	t.Parallel()
	k := newTeam(t)
	k.applies(table("t", "id int"))
	k.addColumn("t", "hot int")
	k.run(1, apply+" -replace metastore_table.t", "Cannot replace table $db.t", "someone else made")
	k.declare(set("all", justT, `adopt = ["t"]`, `allow_breaking_changes = ["t"]`), removed("table.t"))
	k.run(1, apply, `"t:column_dropped:hot"`)
	k.declare(resourceOf("table", "new", `"t"`, "id int", "allow_breaking_changes = true"), importing("table.new", "t"), removed("table.t"))
	k.run(1, apply, `"column_dropped:hot"`)
	k.hasColumns("t", "id int, hot int")
}

func TestAPartitionThatSomeoneMovedIsHeld(t *testing.T) {
	t.Parallel()
	k := newTeam(t)
	k.CreateTable(k.Orders())
	ours, theirs := "file:"+t.TempDir(), "file:"+t.TempDir()
	declared := `"dt=1" = "` + ours + `"`
	k.applies(partitions("days", declared, "allow_breaking_changes = true"))
	partition := k.Partition("orders", "dt=1")
	partition.Location = theirs
	k.Must(k.Outside.AlterPartitions(t.Context(), k.Table("orders"), []*meta.Partition{partition}))

	k.run(0, apply)
	k.applies(partitions("days", declared+`, "dt=2" = null`, "allow_breaking_changes = true"))
	k.run(2, plan, "Held drift", `"location_changed:dt=1"`)
	Equal(t, "the location", k.Partition("orders", "dt=1").Location, theirs)
	Equal(t, "the partitions", k.PartitionNames("orders"), []string{"dt=1", "dt=2"})
	k.applies(partitions("days", declared, `allow_changes = ["location_changed:dt=1"]`))
	Equal(t, "the location", k.Partition("orders", "dt=1").Location, ours)
}

func TestNoTableBlocksASetForGood(t *testing.T) {
	t.Parallel()
	for name, breakIt := range map[string]func(k *team){
		"recreated as plain": func(k *team) {
			k.Must(k.Outside.DropTable(k.t.Context(), k.Name("orders"), false))
			k.CreateTable(k.Orders())
		},
		"metadata lost": func(k *team) {
			k.CommitIceberg("orders", AddSnapshot)
			k.Must(os.Remove(strings.TrimPrefix(meta.CleanLocation(k.Table("orders").Properties[meta.PropertyMetadataLocation]), "file:")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := newTeam(t)
			k.applies(set("all", []string{"orders (id int) USING iceberg", "t (id int)"}))
			breakIt(k)
			k.run(1, plan, "Cannot change table $db.orders", `remove its key from tables and add "orders" to release`)
			k.applies(set("all", []string{"t (id int, more int)"}, `release = ["orders"]`))
			k.run(0, plan)
			k.hasColumns("t", "id int, more int")
			Equal(t, "orders exists", k.HasTable("orders"), true)
		})
	}
}

func TestASetReadsAMetadataFileOnlyWhenThePointerHasMoved(t *testing.T) {
	t.Parallel()
	k := newTeam(t)
	k.applies(set("all", []string{"orders (id int) USING iceberg COMMENT 'ours'"}))
	file := strings.TrimPrefix(meta.CleanLocation(k.Table("orders").Properties[meta.PropertyMetadataLocation]), "file:")
	k.Must(os.Rename(file, file+".away"))
	k.run(0, plan)
	k.Must(os.Rename(file+".away", file))

	k.CommitIceberg("orders", func(metadata Metadata) { metadata["properties"].(Metadata)["comment"] = "theirs" })
	k.run(2, plan, "theirs")
	k.run(0, apply+" -refresh-only")
	k.run(2, plan, "theirs")
	k.run(0, apply)
	Equal(t, "the comment", k.IcebergMetadata("orders")["properties"].(Metadata)["comment"], any("ours"))
}
