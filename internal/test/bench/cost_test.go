//go:build bench

package bench_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

// cost is what one run takes.
type cost struct {
	time  time.Duration
	calls int
	// megabytes is the provider's peak resident memory, and processor its processor time. They are 0 without /proc.
	megabytes int
	processor time.Duration
	// spent is how long the calls of each method took.
	spent map[string]time.Duration
	// locked runs from the last request for a lock to the end of its transaction.
	locked time.Duration
}

// inFlight is how many calls were under way on average.
func (c cost) inFlight() float64 {
	var total time.Duration
	for _, duration := range c.spent {
		total += duration
	}
	return ratio(total, c.time)
}

// watch runs once through the proxy, which slows the run a little.
func (r *rig) watch(c command) cost { return r.watchFrom(0, c) }

// watchFrom adds the distance to each call.
func (r *rig) watchFrom(distance time.Duration, c command) cost {
	ctx, stop := context.WithCancel(r.b.Context())
	defer stop()
	polled := make(chan cost, 1)
	go func() { polled <- pollProcesses(ctx, c.provider.path) }()
	var mutex sync.Mutex
	var lockedAt time.Time
	var locked time.Duration
	spent := map[string]time.Duration{}
	r.proxy.Reset(func(call faultproxy.Call) faultproxy.Action {
		start := time.Now()
		return faultproxy.Action{Fault: faultproxy.DelayRequest, Delay: distance, BeforeReply: func() {
			mutex.Lock()
			defer mutex.Unlock()
			spent[call.Method] += time.Since(start)
			switch call.Method {
			case "lock":
				lockedAt = start
			case "commit_txn", "unlock":
				locked = time.Since(lockedAt)
			}
		}}
	})
	elapsed := r.run(c, r.proxy.URI)
	stop()
	measured := <-polled
	measured.time, measured.calls, measured.spent, measured.locked = elapsed, len(r.proxy.Methods()), spent, locked
	return measured
}

// measure counts calls and memory in a first run, which also warms the server, and then times others.
func (r *rig) measure(c command, runs int) cost {
	measured := r.watch(c)
	measured.time = r.time(c, runs)
	return measured
}

// pollProcesses gives the memory and the processor time of the processes that run a binary.
func pollProcesses(ctx context.Context, binary string) (polled cost) {
	const tick = 10 * time.Millisecond
	ticks := map[string]int{}
	var links []string
	for round := 0; ctx.Err() == nil; round++ {
		time.Sleep(2 * tick)
		// Looking through all processes is costly enough to slow what is measured.
		if round%10 == 0 || len(links) == 0 {
			links, _ = filepath.Glob("/proc/[0-9]*/exe")
			links = slices.DeleteFunc(links, func(link string) bool {
				target, _ := os.Readlink(link)
				return target != binary
			})
		}
		for _, link := range links {
			// The process may have ended.
			status, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "status"))
			_, rest, _ := strings.Cut(string(status), "VmHWM:")
			var kilobytes, user, system int
			_, _ = fmt.Sscan(rest, &kilobytes)
			polled.megabytes = max(polled.megabytes, kilobytes*1024/1e6)
			stat, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "stat"))
			if fields := strings.Fields(string(stat)); len(fields) > 14 {
				_, _ = fmt.Sscan(fields[13]+" "+fields[14], &user, &system)
				ticks[link] = user + system
			}
		}
	}
	for _, count := range ticks {
		polled.processor += time.Duration(count) * tick
	}
	return polled
}
