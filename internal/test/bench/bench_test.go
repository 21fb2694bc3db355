//go:build bench

// Package bench_test measures the real binary, under Terraform and on a real metastore, against the project's targets.
package bench_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform-provider-metastore/internal/parallel"
	"terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

var tableCount = flag.Int("tables", 1000, "the number of tables; the scale row takes ten times as many, and the lake row a hundred times")

// connections is as many as the provider writes over.
const connections = 4

func TestMain(m *testing.M) { testenv.Main(m) }

// suite shares what several rows need, and makes it only for the rows that run.
type suite struct {
	*rig
	count     int
	filled    func() *acctest.Lake
	resources func() (product, floor string)
	floorTime func() time.Duration
	setPlan   func() cost
	results   []string
	profiles  []string
}

// BenchmarkTargets prints its results as Markdown. A missed target is reported there, and is no failure.
func BenchmarkTargets(b *testing.B) {
	s := &suite{rig: newRig(b), count: *tableCount}
	s.filled = sync.OnceValue(func() *acctest.Lake {
		lake := s.newLake()
		s.fill(lake, s.count, connections)
		return lake
	})
	s.resources = sync.OnceValues(func() (string, string) { return s.appliedResources(s.filled()) })
	s.floorTime = sync.OnceValue(func() time.Duration {
		_, dir := s.resources()
		floor := s.time(s.plan(dir, s.floor), 1)
		s.report(fmt.Sprintf("The floor: no-change plan, %d `metastore_table`", s.count), cost{time: floor}, "", "", true)
		return floor
	})
	s.setPlan = sync.OnceValue(func() cost { return s.measure(s.planOfSet(s.filled(), s.count, "full"), 3) })
	defer s.print()
	for _, row := range []struct {
		name string
		run  func()
	}{
		{"release", s.releaseRow}, {"lineage", s.lineageRow},
		{"resources", s.resourcesRow}, {"set", s.setRow}, {"events", s.eventsRow}, {"apply", s.applyRow}, {"scale", s.scaleRow},
		{"diff", s.diffRow}, {"copy", s.copyRow}, {"grants", s.grantsRow}, {"databases", s.databasesRow},
		{"iceberg-export", s.icebergExportRow}, {"iceberg-set", s.icebergSetRow}, {"delta-set", s.deltaSetRow}, {"metadata", s.metadataRow},
		{"delta-checkpoint", s.deltaCheckpointRow},
		{"columns", s.columnsRow}, {"lake", s.lakeRow}, {"undo", s.undoRow},
		{"sync-speed", s.syncSpeedRow}, {"sync-far", s.syncFarRow}, {"sync-growth", s.syncGrowthRow},
		{"convert", s.convertRow}, {"ci", s.ciRow}, {"masks", s.masksRow},
	} {
		b.Run(row.name, func(*testing.B) { row.run() })
	}
}

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }

func (s *suite) planOfSet(lake *acctest.Lake, count int, refresh string) command {
	return s.plan(s.appliedSet(lake, statements(lake, count, statement), refresh), s.product)
}

func (s *suite) resourcesRow() {
	dir, _ := s.resources()
	floor, plan := s.floorTime(), s.measure(s.plan(dir, s.product), 1)
	times := ratio(plan.time, floor)
	s.report(fmt.Sprintf("No-change plan, %d `metastore_table`", s.count), plan,
		fmt.Sprintf("%.2f times the floor", times), "at most 1.3 times; 250 calls", times <= 1.3 && plan.calls <= 250)
}

func (s *suite) reportFaster(work string, plan cost, factor float64, calls int) {
	times := ratio(s.floorTime(), plan.time)
	s.report(work, plan, fmt.Sprintf("%.1f times faster than the floor", times),
		fmt.Sprintf("at least %g times; %d calls", factor, calls), times >= factor && plan.calls <= calls)
}

func (s *suite) setRow() {
	s.reportFaster(fmt.Sprintf("No-change plan, table set of %d", s.count), s.setPlan(), 5, 30)
}

func (s *suite) eventsRow() {
	s.reportFaster("The same with `refresh = \"events\"`", s.measure(s.planOfSet(s.filled(), s.count, "events"), 5), 15, 10)
}

// applyRow makes bare calls before and after the timed apply, since the server gets faster as it warms. Neither goes through the proxy.
func (s *suite) applyRow() {
	s.filled() // warms the server
	firstApply := func() command {
		lake := s.newLake()
		return s.apply(s.newSet(lake, statements(lake, s.count, statement), "full"))
	}
	apply, bareLake := s.watch(firstApply()), s.newLake()
	serial, parallel := s.fill(s.newLake(), s.count, 1), s.fill(bareLake, s.count, connections)
	apply.time = s.time(firstApply(), 1)
	parallel = (parallel + s.fill(s.newLake(), s.count, connections)) / 2
	checked := parallel + s.readBack(bareLake)
	s.report(fmt.Sprintf("First apply, table set of %d, with locks", s.count), apply, "", "", true)
	for i, bare := range []time.Duration{serial, parallel} {
		times, target := ratio(apply.time, bare), []float64{1.3, 1.7}[i]
		s.report("Bare `create_table` calls, "+[]string{"one after another", "four at a time"}[i], cost{time: bare, calls: s.count},
			fmt.Sprintf("the apply takes %.2f times that", times), fmt.Sprintf("at most %g times", target), times <= target)
	}
	s.report("The same, and then reading the tables back", cost{time: checked},
		fmt.Sprintf("%.2f times the bare calls; the apply takes %.2f times that", ratio(checked, parallel), ratio(apply.time, checked)), "", true)
	s.addProfile("the first apply", apply)
	done, spark := s.createInSpark(apply.time * 3 / 2)
	s.report("Spark SQL, the same statements, without its start", cost{time: spark},
		fmt.Sprintf("%d of %d tables by then", done, s.count), "slower than the apply", spark > apply.time)
}

// readBack reads a lake's tables in bulk, which is the least that a check of what was stored can cost.
func (s *suite) readBack(lake *acctest.Lake) time.Duration {
	names, err := lake.Outside.TableNames(s.b.Context(), lake.DB)
	s.must(err)
	start := time.Now()
	s.must(parallel.Each(s.b.Context(), connections, slices.Collect(slices.Chunk(names, 100)), func(ctx context.Context, chunk []string) error {
		_, err := lake.Outside.Tables(ctx, lake.DB, chunk)
		return err
	}))
	return time.Since(start)
}

func (s *suite) addProfile(work string, c cost) {
	s.profiles = append(s.profiles, fmt.Sprintf("The server's time in %s: %s The provider's processor time is %.1f s.",
		work, shares(c.spent), c.processor.Seconds()))
}

// shares lists the methods that take at least a hundredth of the time, longest first.
func shares(spent map[string]time.Duration) string {
	var total time.Duration
	for _, duration := range spent {
		total += duration
	}
	var parts []string
	for _, method := range slices.SortedFunc(maps.Keys(spent), func(a, b string) int { return cmp.Compare(spent[b], spent[a]) }) {
		if share := 100 * ratio(spent[method], total); share >= 1 {
			parts = append(parts, fmt.Sprintf("`%s` %.0f%%", method, share))
		}
	}
	return strings.Join(parts, ", ") + "."
}

// createInSpark stops once it has taken long enough to lose.
func (s *suite) createInSpark(limit time.Duration) (done int, elapsed time.Duration) {
	ctx, lake := s.b.Context(), s.newLake()
	spark, err := testenv.StartSpark(ctx, s.server)
	s.must(err)
	defer spark.Stop()
	_, err = spark.SQL(ctx, "USE "+lake.DB)
	s.must(err)
	start := time.Now()
	for ; done < s.count && time.Since(start) < limit; done++ {
		_, err := spark.SQL(ctx, statement(lake, done))
		s.must(err)
	}
	return done, time.Since(start)
}

func (s *suite) scaleRow() {
	export := func(lake *acctest.Lake) cost {
		return s.watch(s.export(lake, s.b.TempDir(), "--style", "sql", "--constraints=false"))
	}
	smallPlan, smallExport := s.setPlan(), export(s.filled())
	s.report(fmt.Sprintf("Export of %d", s.count), smallExport, "", "", true)
	lake, count := s.newLake(), 10*s.count
	s.fill(lake, count, connections)
	report := func(work string, large, small cost) {
		times := ratio(large.time, small.time)
		s.report(fmt.Sprintf(work, count), large, fmt.Sprintf("%.1f times that of %d", times, s.count),
			"at most 12 times; under 500 MB", times <= 12 && large.megabytes < 500)
	}
	report("Export of %d", export(lake), smallExport)
	report("No-change plan, table set of %d", s.watch(s.planOfSet(lake, count, "full")), smallPlan)
}

func (s *suite) report(work string, c cost, result, target string, met bool) {
	unlessZero := func(format string, value int) string {
		if value == 0 {
			return ""
		}
		return fmt.Sprintf(format, value)
	}
	verdict := map[bool]string{true: "yes", false: "**no**"}[met]
	if target == "" {
		verdict = ""
	}
	cells := []string{work, fmt.Sprintf("%.2f s", c.time.Seconds()), unlessZero("%d", c.calls), unlessZero("%d MB", c.megabytes), result, target, verdict}
	s.results = append(s.results, "| "+strings.Join(cells, " | ")+" |")
}

func (s *suite) print() {
	fmt.Printf("\nMetastore %s, %s/%s, %d cores.\n\n", s.server.Line, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Println("| Work | Time | Calls | Memory | Result | Target | Met |\n|---|--:|--:|--:|---|---|---|")
	fmt.Print(strings.Join(s.results, "\n"), "\n\n", strings.Join(s.profiles, "\n\n"), "\n\n")
}
