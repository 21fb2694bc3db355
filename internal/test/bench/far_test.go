//go:build bench

package bench_test

import (
	"fmt"
	"time"
)

// distance is what a call from a CI runner takes on its way.
const distance = 40 * time.Millisecond

const grantsConfig = `
resource "metastore_grant" "readers" {
  count          = 100
  principal      = "reader${count.index}"
  principal_type = "user"
  database       = %q
  table          = "orders"
  privileges     = ["SELECT"]
}
`

func (s *suite) grantsRow() {
	lake := s.newLake()
	lake.CreateTable(lake.Orders())
	dir := s.configured(s.product, fmt.Sprintf(grantsConfig, lake.DB))
	apply := s.watchFrom(distance, s.apply(dir))
	s.report("Apply 100 grants on one table, 40 ms away", apply, "", "at most 400 calls", apply.calls <= 400)
	plan := s.watchFrom(distance, s.plan(dir, s.product))
	s.report("No-change plan of those", plan, "", "at most 15 calls", plan.calls <= 15)
}

func (s *suite) databasesRow() {
	for i := range 40 {
		s.fill(s.newLakeNamed(fmt.Sprintf("small_%02d", i)), 5, connections)
	}
	export := s.watchFrom(distance, s.command("export", "--database", "small_*", "--out", "."))
	s.report("Export of 40 databases of 5 tables, 40 ms away", export,
		fmt.Sprintf("%.1f calls in flight", export.inFlight()), "at least 4", export.inFlight() >= 4)
}
