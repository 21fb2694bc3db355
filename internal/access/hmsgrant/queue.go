package hmsgrant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
)

// request is one caller's change to the rights on an object.
type request struct {
	want Rights
	// only has the places that the change concerns, or is nil for all. With some, and nothing wanted, a missing object
	// is no error.
	only []string
	// decide returns what is to be held instead.
	decide func(held Rights) (Rights, error)
	// result gets one value, once the request has left its queue.
	result chan error
}

// queue lines up this process's changes to one object. Whoever has the turn takes the metastore's lock, and makes all
// the changes that have arrived by then as one. So many grants on a table neither poll for each other's locks nor
// repeat each other's reads.
type queue struct {
	turn chan struct{}

	mutex   sync.Mutex
	waiting []*request
}

func (q *queue) add(r *request) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.waiting = append(q.waiting, r)
}

// take removes and returns the waiting requests that pick chooses.
func (q *queue) take(pick func(*request) bool) (taken []*request) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.waiting = slices.DeleteFunc(q.waiting, func(r *request) bool {
		picked := pick(r)
		if picked {
			taken = append(taken, r)
		}
		return picked
	})
	return taken
}

// change returns once this caller or another has made the change, or has failed and put back what was held.
func (c *Client) change(ctx context.Context, object meta.Name, mine *request) error {
	stored, _ := c.queues.LoadOrStore(object, &queue{turn: make(chan struct{}, 1)})
	q := stored.(*queue)
	mine.result = make(chan error, 1)
	q.add(mine)
	select {
	case err := <-mine.result:
		return err
	case <-ctx.Done():
		if len(q.take(func(r *request) bool { return r == mine })) > 0 {
			return fmt.Errorf("interrupted while waiting for a lock; nothing was written: %w", context.Cause(ctx))
		}
	case q.turn <- struct{}{}:
		if len(mine.result) == 0 {
			c.serve(ctx, object, q, mine)
		}
		<-q.turn
	}
	return <-mine.result
}

// serve gives a result to mine, and to the other waiting requests unless its own caller was interrupted.
func (c *Client) serve(ctx context.Context, object meta.Name, q *queue, mine *request) {
	var batch []*request
	refusals := map[*request]error{}
	err := c.catalog.Write(ctx, []meta.Name{grantLock(object)}, func(w *catalog.Write) error {
		batch = q.take(func(*request) bool { return true })
		return c.changeTogether(ctx, w, object, batch, refusals)
	})
	if batch == nil {
		// The others would wait for the same lock, one after another.
		batch = q.take(func(r *request) bool { return r == mine || ctx.Err() == nil })
	}
	for _, r := range batch {
		if refusal, decided := refusals[r]; decided {
			r.result <- refusal
		} else {
			r.result <- err
		}
	}
}

// changeTogether puts in refusals the result of each request that takes no part in the write, so that one bad request
// does not fail the others.
func (c *Client) changeTogether(
	ctx context.Context, w *catalog.Write, object meta.Name, batch []*request, refusals map[*request]error,
) error {
	places, err := c.places(ctx, object)
	if err != nil {
		for _, r := range batch {
			if errors.Is(err, driver.ErrNotFound) && len(r.want) == 0 && r.only != nil {
				refusals[r] = nil
			}
		}
		return err
	}
	var concerned []string
	for _, r := range batch {
		concerned = append(concerned, r.only...)
		if r.only == nil {
			concerned = append(concerned, places...)
		}
	}
	run := &convergence{client: c, write: w, load: func(ctx context.Context) (map[meta.Name][]meta.Grant, error) {
		rows, err := c.rows(ctx, object, access.Set(concerned))
		return map[meta.Name][]meta.Grant{object: rows}, err
	}}
	if err := run.read(ctx); err != nil {
		return err
	}
	roles := c.roleList(ctx)
	target := Held(run.rows[object])
	for _, r := range batch {
		next, err := r.decide(target)
		if err = cmp.Or(checkGrantable(object, places, roles, r.want), err); err != nil {
			refusals[r] = err
		} else {
			target = next
		}
	}
	return run.reachOrUndo(ctx, map[meta.Name]Rights{object: target})
}

// grantLock stands in for a database with a name inside it, since a lock on the database itself would wait for every
// query on its tables, and stop new ones.
func grantLock(object meta.Name) meta.Name {
	if object.Object == "" {
		object.Object = "database-grants"
	}
	return object
}

// checkGrantable makes the checks that the metastore skips, or reports as an internal error.
func checkGrantable(object meta.Name, places []string, roles func() ([]string, error), want Rights) error {
	if missing := access.Without(placesOf(want), places); len(missing) > 0 {
		return fmt.Errorf("%s has no column %s", object, strings.Join(missing, ", "))
	}
	var principals []meta.Principal
	for right := range want {
		principals = append(principals, right.Principal)
	}
	return checkRolesExist(roles, principals...)
}
