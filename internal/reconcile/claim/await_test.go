package claim

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAwaitVacated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var run Registry
		orders, stranger := Object{Table, "shop.orders"}, Object{Table, "shop.stranger"}
		awaits := func(what string, object Object, want bool, longest time.Duration) {
			start := time.Now()
			if got := run.AwaitVacated(object); got != want || time.Since(start) > longest {
				t.Errorf("%s: got %t after %s", what, got, time.Since(start))
			}
		}
		awaits("outside a concurrent run", orders, false, 0)

		defer run.Working()()
		done := run.Working()
		go func() {
			time.Sleep(time.Minute)
			run.Add([]Claim{{Object: orders, Act: Drop}})
			done()
		}()
		awaits("a drop that is slow to plan", orders, true, time.Minute+pollPause)
		awaits("a table that nobody drops", stranger, false, quietPeriod+pollPause)
		awaits("the same again", stranger, false, 0)
	})
}
