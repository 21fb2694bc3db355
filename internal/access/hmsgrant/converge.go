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

// convergence brings the rows of one object to a set of rights, reading them again after each write.
type convergence struct {
	client *Client
	write  *catalog.Write
	object meta.Name
	places []string
	rows   []meta.Grant
}

func (c *convergence) read(ctx context.Context) error {
	rows, err := c.client.rows(ctx, c.object, c.places)
	if err == nil {
		c.rows = rows
	}
	return err
}

func (c *convergence) reachOrUndo(ctx context.Context, before, target Rights) error {
	err := c.reach(ctx, target)
	if err == nil {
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
func (c *convergence) reach(ctx context.Context, target Rights) error {
	if err := c.send(ctx, c.firstGrants(target), c.client.store.Grant); err != nil {
		return err
	}
	if err := c.send(ctx, c.loneOptions(target), c.revoke(true)); err != nil {
		return err
	}
	// Each round removes one row of each privilege, so there are at most as many rounds as rows.
	for range len(c.rows) {
		revokes := c.obstacles(target)
		if len(revokes) == 0 {
			break
		}
		if err := c.send(ctx, revokes, c.revoke(false)); err != nil {
			return err
		}
	}
	if err := c.send(ctx, c.newRows(target.Beyond(Held(c.rows))), c.client.store.Grant); err != nil {
		return err
	}
	if held := Held(c.rows); !maps.Equal(held, target) {
		return fmt.Errorf("the metastore accepted the change, but does not show it for %s; a client that takes no locks may have undone it",
			strings.Join(differing(held, target), ", "))
	}
	return nil
}

func (c *convergence) revoke(onlyOption bool) func(context.Context, []meta.Grant) error {
	return func(ctx context.Context, rows []meta.Grant) error {
		return c.client.store.Revoke(ctx, rows, onlyOption)
	}
}

// send makes one call, which the server carries out wholly or not at all, so any change in the rows shows that it did.
func (c *convergence) send(ctx context.Context, rows []meta.Grant, call func(context.Context, []meta.Grant) error) error {
	if len(rows) == 0 {
		return nil
	}
	before := c.countsFor(rows)
	err := c.write.Send(ctx, func() error { return call(ctx, rows) }, func() (bool, error) {
		err := c.read(ctx)
		return !maps.Equal(before, c.countsFor(rows)), err
	})
	if err != nil {
		return err
	}
	return c.read(ctx)
}

// countsFor counts the stored rows that a call with these rows could change.
func (c *convergence) countsFor(sent []meta.Grant) map[meta.Grant]int {
	stored, counts := c.byName(), map[meta.Grant]int{}
	for _, row := range sent {
		for _, match := range stored[named(row)] {
			counts[match]++
		}
	}
	return counts
}

// named returns the right that a row names, which for a stored ALL is not among those that it gives.
func named(row meta.Grant) Right {
	return Right{row.Principal, row.Column, strings.ToUpper(row.Privilege)}
}

func (c *convergence) byName() map[Right][]meta.Grant {
	rows := map[Right][]meta.Grant{}
	for _, row := range c.rows {
		rows[named(row)] = append(rows[named(row)], row)
	}
	return rows
}

// exceeds reports whether a row gives something that the target does not.
func exceeds(row meta.Grant, target Rights) bool {
	return len(Held([]meta.Grant{row}).Beyond(target)) > 0
}

func (c *convergence) newRows(rights Rights) []meta.Grant {
	var rows []meta.Grant
	for _, right := range rights.Sorted() {
		rows = append(rows, meta.Grant{
			Principal: right.Principal, Object: c.object, Column: right.Column, Privilege: right.Privilege,
			GrantOption: rights[right], Grantor: c.client.grantor(), Authorizer: sqlAuthorizer,
		})
	}
	return rows
}

// lacking returns what the target has beyond the rows that will stay.
func (c *convergence) lacking(target Rights) Rights {
	return target.Beyond(Held(slices.DeleteFunc(slices.Clone(c.rows), func(row meta.Grant) bool { return exceeds(row, target) })))
}

// firstGrants returns the missing rows that no stored row of the same name is in the way of.
func (c *convergence) firstGrants(target Rights) []meta.Grant {
	stored := c.byName()
	return slices.DeleteFunc(c.newRows(c.lacking(target)), func(row meta.Grant) bool {
		return slices.ContainsFunc(stored[named(row)], isSQL)
	})
}

// loneOptions returns the rows that only have to lose their grant option, and that a revoke cannot mistake for another.
func (c *convergence) loneOptions(target Rights) []meta.Grant {
	stored := c.byName()
	return slices.DeleteFunc(slices.Clone(c.rows), func(row meta.Grant) bool {
		plain := row
		plain.GrantOption = false
		return len(stored[named(row)]) > 1 || !exceeds(row, target) || exceeds(plain, target)
	})
}

// obstacles returns one row for each name that gives too much, or that lacks a wanted grant option.
func (c *convergence) obstacles(target Rights) []meta.Grant {
	lacking, taken := c.lacking(target), map[Right]bool{}
	return slices.DeleteFunc(slices.Clone(c.rows), func(row meta.Grant) bool {
		inTheWay := isSQL(row) && lacking[named(row)] || exceeds(row, target)
		if !inTheWay || taken[named(row)] {
			return true
		}
		taken[named(row)] = true
		return false
	})
}
