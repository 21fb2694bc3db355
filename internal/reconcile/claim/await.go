package claim

import (
	"sync"
	"time"
)

const (
	// quietPeriod without any work on a declaration means that no more claims are coming.
	quietPeriod = 2 * time.Second
	pollPause   = 10 * time.Millisecond
)

// activity tells whether a run is still working through its declarations.
type activity struct {
	mutex sync.Mutex
	// working counts the declarations that are being refreshed or planned, and waiting those of them that wait for others.
	working, waiting int
	last             time.Time
	// hasSettled is set by the first quiet period, so that a run pays for at most one.
	hasSettled bool
}

func (a *activity) change(working, waiting int) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.working, a.waiting, a.last = a.working+working, a.waiting+waiting, time.Now()
}

// isSettled is for a waiter. One that is not itself at work has a caller that takes declarations one by one.
func (a *activity) isSettled() bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.hasSettled = a.hasSettled || a.working == a.waiting && time.Since(a.last) >= quietPeriod
	return a.hasSettled || a.working < a.waiting
}

// Working marks a declaration as being refreshed or planned, until done is called.
func (r *Registry) Working() (done func()) {
	r.activity.change(1, 0)
	return func() { r.activity.change(-1, 0) }
}

// AwaitVacated is Vacated for a declaration that may be planned before the one that drops the object. It waits for that
// claim for as long as others are being worked on.
func (r *Registry) AwaitVacated(object Object) bool {
	if r == nil || r.Vacated(object) {
		return r != nil
	}
	r.activity.change(0, 1)
	defer r.activity.change(0, -1)
	for !r.isClaimed(object) && !r.activity.isSettled() {
		time.Sleep(pollPause)
	}
	return r.Vacated(object)
}

func (r *Registry) isClaimed(object Object) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return len(r.byObject[object]) > 0
}
