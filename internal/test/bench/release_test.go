//go:build bench

package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"terraform-provider-metastore/internal/test/acctest"
)

// firstRelease is the commit of 0.1.0. The floor grows with the schemas, so only an old release shows what they cost.
const firstRelease = "1128d4d"

func (s *suite) releaseRow() {
	const runs = 3
	count := s.count / 2
	source, archive := s.b.TempDir(), filepath.Join(s.b.TempDir(), "release.tar")
	s.run(command{dir: acctest.InRepository(s.b), argv: []string{"git", "archive", "--output", archive, firstRelease}}, "")
	s.run(command{dir: source, argv: []string{"tar", "-xf", archive}}, "")
	released := s.buildIn(source, ".")

	config := tableResources(s.newLake(), count)
	before, now := s.configured(released, config), s.configured(s.product, config)
	s.run(s.cli(before, released, "apply", "-auto-approve"), s.server.URI)
	state, err := os.ReadFile(filepath.Join(before, "terraform.tfstate"))
	s.must(err)
	s.must(os.WriteFile(filepath.Join(now, "terraform.tfstate"), state, 0o600))
	s.run(s.cli(now, s.product, "apply", "-refresh-only", "-auto-approve"), s.server.URI)

	// The two take turns, so that a busy minute slows both.
	var timesBefore, timesNow []time.Duration
	for range runs {
		timesBefore = append(timesBefore, s.time(s.plan(before, released), 1))
		timesNow = append(timesNow, s.time(s.plan(now, s.product), 1))
	}
	slices.Sort(timesBefore)
	slices.Sort(timesNow)
	times := ratio(timesNow[runs/2], timesBefore[runs/2])
	s.report(fmt.Sprintf("No-change plan, %d `metastore_table`", count), cost{time: timesNow[runs/2]},
		fmt.Sprintf("%.2f times release 0.1.0", times), "at most 1.1 times", times <= 1.1)
}

// tableResources is a configuration that every release accepts.
func tableResources(lake *acctest.Lake, count int) string {
	var columns, config strings.Builder
	for c := range columnCount {
		fmt.Fprintf(&columns, "    { name = \"column_%02d\", type = %q },\n", c, columnTypes[c%len(columnTypes)])
	}
	for i := range count {
		fmt.Fprintf(&config, `resource "metastore_table" %[1]q {
  database   = %[2]q
  name       = %[1]q
  format     = "parquet"
  properties = { tier = "gold" }
  columns = [
%[3]s  ]
}
`, tableName(i), lake.DB, &columns)
	}
	return config.String()
}
