package engines_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
)

var byDay = columns("partition_keys", "dt string")

func refusedAtPlan(config string, phrases ...string) resource.TestStep {
	return resource.TestStep{Config: config, PlanOnly: true, ExpectError: Says(phrases...)}
}

func TestBreakingColumnChangesWaitToBeAllowed(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	const before = "id bigint; due date; note string; city string"
	changes := []struct{ table, columns, message, code string }{
		{"renamed", "id bigint; due date; memo string; city string", `Column "note" is renamed to "memo"`, "column_renamed"},
		{"dropped", "id bigint; note string; city string", `Column "due" is dropped`, "column_dropped"},
		{"swapped", "id bigint; due date; city string; note string", `Columns "city", "note" change places`, "column_reordered"},
		{"narrowed", "id int; due date; note string; city string", `Column "id" is narrowed from bigint to int`, "column_narrowed"},
	}
	var original, allowed string
	for _, c := range changes {
		original += table(c.table, before, byDay)
		allowed += table(c.table, c.columns, byDay, allow)
	}
	steps := []resource.TestStep{{Config: lake.Config(original)}}
	for _, c := range changes {
		config := strings.Replace(original, table(c.table, before, byDay), table(c.table, c.columns, byDay), 1)
		steps = append(steps, refusedAtPlan(lake.Config(config), c.message, "old file", "allow_breaking_changes", c.code))
	}
	Run(t, append(steps, resource.TestStep{
		Config: lake.Config(allowed),
		Check: Then(func() {
			for _, c := range changes {
				Equal(t, c.table, lake.Table(c.table).Columns, parseColumns(c.columns))
			}
		}),
	})...)
}

func TestRenameAndMoveLeaveAnExternalTablesFiles(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	archive := meta.NewName(lake.DB+"_archive", "sales")
	lake.Must(lake.Outside.CreateDatabase(t.Context(), meta.DatabaseSpec{Name: archive.Database}.New(User)))
	renamed := table("orders:sales", "id bigint", byDay)
	var original *meta.Table
	var survives func() bool
	isOriginal := func(name meta.Name) resource.TestCheckFunc {
		return Then(func() {
			now, err := lake.Outside.Table(t.Context(), name)
			lake.Must(err)
			Equal(t, "location", now.Location, original.Location)
			Equal(t, "creation time", now.CreateTime, original.CreateTime)
			Equal(t, "the file survives", survives(), true)
			Equal(t, "the old name exists", lake.HasTable("orders"), false)
		})
	}
	inPlace := BeforeApply(plancheck.ExpectResourceAction("metastore_table.orders", plancheck.ResourceActionUpdate))
	Run(t,
		resource.TestStep{
			Config: lake.Config(table("orders", "id bigint", byDay)),
			Check:  Then(func() { original, survives = lake.Table("orders"), lake.PutFile("orders") }),
		},
		resource.TestStep{Config: lake.Config(renamed), ConfigPlanChecks: inPlace, Check: isOriginal(lake.Name("sales"))},
		resource.TestStep{Config: lake.Config(strings.Replace(renamed, "$db", archive.Database, 1)), ConfigPlanChecks: inPlace, Check: isOriginal(archive)},
	)
}

func TestRenameThatMovesFilesWaitsToBeAllowed(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	const managed = "external = false"
	var staysInPlace func() bool
	Run(t,
		resource.TestStep{
			Config: lake.Config(table("orders", "id bigint", managed)),
			Check:  Then(func() { staysInPlace = lake.PutFile("orders") }),
		},
		refusedAtPlan(lake.Config(table("orders:sales", "id bigint", managed)), "move its files from", "/orders", "rename_moves_files"),
		resource.TestStep{
			Config: lake.Config(table("orders:sales", "id bigint", managed, allow)),
			Check: Then(func() {
				folder := strings.TrimPrefix(lake.Table("sales").Location, "file:")
				Equal(t, "folder", filepath.Base(folder), "sales")
				Equal(t, "the file is in the old folder", staysInPlace(), false)
				_, err := os.Stat(filepath.Join(folder, "part-0"))
				lake.Must(err)
			}),
		},
	)
}

func TestNewPartitionKeyReplacesOnlyWithForceDestroy(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	byMonth := columns("partition_keys", "month string")
	Run(t,
		resource.TestStep{Config: lake.Config(table("orders", "id bigint", byDay))},
		refusedAtPlan(lake.Config(table("orders", "id bigint", byMonth, allow)), "(dt string) to (month string)", "force_destroy", "partition_keys_changed"),
		resource.TestStep{Config: lake.Config(table("orders", "id bigint", byDay, force))},
		resource.TestStep{
			Config:           lake.Config(table("orders", "id bigint", byMonth, force)),
			ConfigPlanChecks: BeforeApply(plancheck.ExpectResourceAction("metastore_table.orders", plancheck.ResourceActionReplace)),
			Check:            Then(func() { Equal(t, "keys", lake.Table("orders").PartitionKeys, parseColumns("month string")) }),
		},
	)
}

func TestStorageChangesWaitToBeAllowed(t *testing.T) {
	t.Parallel()
	lake := New(t).WithDatabase()
	folder := t.TempDir()
	changed := `format = "text"
location = "` + folder + `"
bucket_count = 4
bucket_columns = ["id"]
serde_properties = { "field.delim" = "," }
properties = { "external.table.purge" = "true" }`
	steps := []resource.TestStep{{Config: lake.Config(table("orders", "id bigint"))}}
	refused := refusedAtPlan(lake.Config(table("orders", "id bigint", changed)))
	refused.ExpectError = regexp.MustCompile(`(?s)(\[(format_changed|location_changed|bucketing_changed|parsing_changed|purge_enabled)\].*){5}`)
	Run(t, append(steps, refused, resource.TestStep{
		Config: lake.Config(table("orders", "id bigint", changed, allow)),
		Check: Then(func() {
			stored := lake.Table("orders")
			Equal(t, "format", stored.Storage.Format(), "text")
			Equal(t, "location", stored.Location, "file:"+folder)
			Equal(t, "buckets", stored.Bucketing.String(), "4 buckets by id")
		}),
	})...)
}
