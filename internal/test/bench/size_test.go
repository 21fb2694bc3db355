//go:build bench

package bench_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const wideConfig = `
resource "metastore_table" "wide" {
  database = %q
  name     = "wide"
  format   = "parquet"
  columns  = [for at in setproduct(range(%d), range(1000)) : { name = "c${at[0]}_${at[1]}", type = "string" }]
}
`

// columnsRow takes the plugin framework's share from the floor, which has the same schemas.
func (s *suite) columnsRow() {
	var first time.Duration
	for _, count := range []int{1000, 2000, 4000} {
		config := fmt.Sprintf(wideConfig, s.newLake().DB, count/1000)
		product, floor := s.configured(s.product, config), s.configured(s.floor, config)
		s.run(s.apply(product), s.server.URI)
		s.must(os.Link(filepath.Join(product, "terraform.tfstate"), filepath.Join(floor, "terraform.tfstate")))
		plan, bare := s.watch(s.plan(product, s.product)), s.watch(s.plan(floor, s.floor))
		ours := plan.processor - bare.processor
		first = cmp.Or(first, plan.processor)
		s.report(fmt.Sprintf("No-change plan, a table of %d HCL columns", count), plan,
			fmt.Sprintf("%.2f s of processor time; the floor has %.2f s", plan.processor.Seconds(), bare.processor.Seconds()),
			"what is above the floor grows with the columns", ours <= first*time.Duration(count/1000))
	}
}

// lakeRow compares a lake of a hundred databases with a tenth of it.
func (s *suite) lakeRow() {
	for i := range 100 {
		s.fill(s.newLakeNamed(fmt.Sprintf("lake_%02d", i)), s.count, connections)
	}
	for _, args := range [][]string{
		{"export", "--out", ".", "--style", "sql", "--constraints=false"}, {"diff", "--to-uris", s.proxy.URI, "--ignore-constraints"},
	} {
		small := s.watch(s.command(append(args, "--database", "lake_0*")...))
		large := s.watch(s.command(append(args, "--database", "lake_*")...))
		times := ratio(large.time, small.time)
		s.report(fmt.Sprintf("`%s` of %d tables in 100 databases", args[0], 100*s.count), large,
			fmt.Sprintf("%.1f times that of %d", times, 10*s.count), "at most 12 times; under 500 MB", times <= 12 && large.megabytes < 500)
	}
}
