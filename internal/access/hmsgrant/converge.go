package hmsgrant

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/meta"
)

// rowsPerCall keeps a call short: the server makes several queries for each row.
const rowsPerCall = 200

// convergence brings the rows of some objects to their targets, reading them again after each step.
type convergence struct {
	client *Client
	write  *catalog.Write
	// load returns the rows by object. It has an entry for each object that exists, and the others are passed over.
	load func(context.Context) (map[meta.Name][]meta.Grant, error)
	rows map[meta.Name][]meta.Grant
}

func (c *convergence) read(ctx context.Context) error {
	rows, err := c.load(ctx)
	if err == nil {
		c.rows = rows
	}
	return err
}

// reachOrUndo writes only where a target differs from the rows last read. If a call fails, it puts those back.
func (c *convergence) reachOrUndo(ctx context.Context, targets map[meta.Name]Rights) error {
	maps.DeleteFunc(targets, func(object meta.Name, target Rights) bool { return maps.Equal(Held(c.rows[object]), target) })
	if len(targets) == 0 {
		return nil
	}
	before := map[meta.Name]Rights{}
	for object := range targets {
		before[object] = Held(c.rows[object])
	}
	ctx, err := c.write.Begin(ctx)
	if err != nil {
		return err
	}
	if err = c.reach(ctx, targets); err == nil {
		return nil
	}
	undoErr := c.read(ctx)
	if undoErr == nil {
		undoErr = c.reach(ctx, before)
	}
	if undoErr != nil {
		return fmt.Errorf("%w\n\nThe change may be partly made, since undoing it failed too: %s", err, undoErr.Error())
	}
	return err
}

// reach grants, then revokes, then grants what had to be revoked first: the metastore cannot add the grant option to a
// row, and cannot be told which of several rows for one privilege to change.
func (c *convergence) reach(ctx context.Context, targets map[meta.Name]Rights) error {
	if err := c.send(ctx, c.gather(targets, (*ledger).firstGrants), c.client.store.Grant); err != nil {
		return err
	}
	if err := c.send(ctx, c.gather(targets, (*ledger).loneOptions), c.revoke(true)); err != nil {
		return err
	}
	// Each round removes one row of each privilege, so there are at most as many rounds as rows.
	for range len(c.gather(targets, func(l *ledger) []meta.Grant { return l.rows })) {
		revokes := c.gather(targets, (*ledger).obstacles)
		if len(revokes) == 0 {
			break
		}
		if err := c.send(ctx, revokes, c.revoke(false)); err != nil {
			return err
		}
	}
	if err := c.send(ctx, c.gather(targets, (*ledger).lastGrants), c.client.store.Grant); err != nil {
		return err
	}
	for object, target := range targets {
		if rows, exists := c.rows[object]; exists && !maps.Equal(Held(rows), target) {
			return fmt.Errorf("the metastore accepted the change, but %s does not show it for %s; a client that takes no locks may have undone it",
				object, strings.Join(differing(Held(rows), target), ", "))
		}
	}
	return nil
}

// gather joins the rows that one step takes for each object.
func (c *convergence) gather(targets map[meta.Name]Rights, step func(*ledger) []meta.Grant) []meta.Grant {
	var gathered []meta.Grant
	for object, target := range targets {
		if rows, exists := c.rows[object]; exists {
			gathered = append(gathered, step(&ledger{object: object, grantor: c.client.grantor(), rows: rows, target: target})...)
		}
	}
	return gathered
}

func (c *convergence) revoke(onlyOption bool) func(context.Context, []meta.Grant) error {
	return func(ctx context.Context, rows []meta.Grant) error {
		return c.client.store.Revoke(ctx, rows, onlyOption)
	}
}

// send makes calls that the server carries out wholly or not at all, so any change in a call's rows shows that it did.
func (c *convergence) send(ctx context.Context, rows []meta.Grant, call func(context.Context, []meta.Grant) error) error {
	if len(rows) == 0 {
		return nil
	}
	for chunk := range slices.Chunk(rows, rowsPerCall) {
		before := c.countsFor(chunk)
		err := c.write.Send(ctx, func() error { return call(ctx, chunk) }, func() (bool, error) {
			err := c.read(ctx)
			return !maps.Equal(before, c.countsFor(chunk)), err
		})
		if err != nil {
			return err
		}
	}
	return c.read(ctx)
}

// countsFor counts the stored rows that a call with these rows could change.
func (c *convergence) countsFor(sent []meta.Grant) map[meta.Grant]int {
	counts := map[meta.Grant]int{}
	for _, row := range sent {
		for _, stored := range c.rows[row.Object] {
			if named(stored) == named(row) {
				counts[stored]++
			}
		}
	}
	return counts
}
