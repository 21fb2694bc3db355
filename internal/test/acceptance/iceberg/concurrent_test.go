//go:build iceberg

package iceberg_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestFiftyChangesBesideAnAppenderLoseNoSnapshot(t *testing.T) {
	t.Run("with locks", func(t *testing.T) { changeBesideAppender(t, true) })
	// Only this line's compare-and-swap works.
	if testenv.IsHive4(testenv.SelectedLine()) {
		t.Run("without locks", func(t *testing.T) { changeBesideAppender(t, false) })
	}
}

func changeBesideAppender(t *testing.T, locks bool) {
	t.Helper()
	const changes = 50
	lake := New(t).WithDatabase()
	if !locks {
		lake.Settings = `locking { mode = "none" }`
	}
	columns, renames := []string{"id bigint"}, ""
	properties := map[string]string{"engine.hive.lock-enabled": fmt.Sprint(locks), "commit.retry.num-retries": "50", "write.metadata.previous-versions-max": "100000"}
	config := func() string {
		var entries []string
		for _, key := range slices.Sorted(maps.Keys(properties)) {
			entries = append(entries, fmt.Sprintf("%q = %q", key, properties[key]))
		}
		return lake.Config(table("orders", strings.Join(columns, "; "), "properties = {"+strings.Join(entries, ", ")+"}", renames, allow, force))
	}
	var appender *testenv.IcebergAppender
	steps := []resource.TestStep{{Config: config(), Check: Then(func() { appender = testenv.NewIcebergAppender(t, lake.DB, "orders") })}}
	// Every change appends or alters the last column, so that Hive's check of the copy by position never stops the Java client.
	for i := range changes {
		switch last := len(columns) - 1; i % 5 {
		case 0:
			columns = append(columns, fmt.Sprintf("c%d int", i))
		case 1:
			columns[last] = fmt.Sprintf("c%d bigint", i-1)
		case 2:
			columns[last], renames = fmt.Sprintf("r%d bigint", i), fmt.Sprintf(`renamed_columns = { c%d = "r%d" }`, i-2, i)
		case 3:
			properties[fmt.Sprint("p", i)] = "set"
		default:
			properties["step"] = fmt.Sprint(i)
		}
		steps = append(steps, resource.TestStep{Config: config(), ConfigPlanChecks: BeforeApply(Meanwhile(func() { appender.AwaitCommit() }))})
	}
	steps[changes].Check = Then(func() {
		appender.AwaitCommit()
		committed, found := appender.Finish()
		d := stored(lake, "orders")
		t.Logf("%d changes beside %d appends", changes, committed)
		Equal(t, "the data files", found, committed)
		Equal(t, "the snapshots", len(d.list("snapshots")), committed)
		Equal(t, "the commits", len(d.list("metadata-log")), committed+changes)
		Equal(t, "the schemas", len(d.list("schemas")), 1+changes*3/5)
		Equal(t, "the properties, with the codec", len(d.properties()), len(properties)+1)
	})
	Run(t, steps...)
}
