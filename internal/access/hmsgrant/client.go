package hmsgrant

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
)

// parallelListings bounds the calls for one table. The metastore lists the grants of one column at a time.
const parallelListings = 4

// Client reads without a cache, and writes under the catalog client's locks.
type Client struct {
	catalog *catalog.Client
	store   driver.GrantStore
}

// New fails if the catalog keeps no grants.
func New(client *catalog.Client) (*Client, error) {
	store, err := client.GrantStore()
	return &Client{catalog: client, store: store}, err
}

func (c *Client) grantor() meta.Principal {
	return meta.Principal{Type: "user", Name: c.catalog.User()}
}

// places returns where on an object privileges can be: the empty name for the whole object, and each column.
func (c *Client) places(ctx context.Context, object meta.Name) ([]string, error) {
	places := []string{""}
	var err error
	if object.Object == "" {
		_, err = c.store.Database(ctx, object.Database)
	} else {
		var table *meta.Table
		if table, err = c.store.Table(ctx, object); err == nil {
			for _, column := range slices.Concat(table.Columns, table.PartitionKeys) {
				places = append(places, column.Name)
			}
		}
	}
	if errors.Is(err, driver.ErrNotFound) {
		return nil, fmt.Errorf("%s was %w", object, driver.ErrNotFound)
	}
	return places, err
}

func (c *Client) rows(ctx context.Context, object meta.Name, places []string) ([]meta.Grant, error) {
	found := make([][]meta.Grant, len(places))
	listings, ctx := errgroup.WithContext(ctx)
	listings.SetLimit(parallelListings)
	for i, column := range places {
		listings.Go(func() (err error) {
			found[i], err = c.store.Grants(ctx, object, column)
			return err
		})
	}
	err := listings.Wait()
	return slices.Concat(found...), err
}

// placesOf returns the places that any of the rights is on.
func placesOf(sets ...Rights) []string {
	var places []string
	for _, rights := range sets {
		for right := range rights {
			places = append(places, right.Column)
		}
	}
	return access.Set(places)
}

// Rows returns every row on an object and on the columns that it has, or policy.ErrNotFound.
func (c *Client) Rows(ctx context.Context, object meta.Name) ([]meta.Grant, error) {
	places, err := c.places(ctx, object)
	if err != nil {
		return nil, err
	}
	rows, err := c.rows(ctx, object, places)
	return slices.DeleteFunc(rows, func(row meta.Grant) bool { return !isSQL(row) }), err
}

// RowsOf returns a principal's rows on all objects, or everyone's for the zero Principal.
func (c *Client) RowsOf(ctx context.Context, principal meta.Principal) ([]meta.Grant, error) {
	rows, err := c.store.GrantsTo(ctx, principal)
	return slices.DeleteFunc(rows, func(row meta.Grant) bool { return !isSQL(row) }), err
}

// HeldAt returns everyone's rights on some columns, or on the whole object if there are none, or policy.ErrNotFound.
func (c *Client) HeldAt(ctx context.Context, object meta.Name, columns []string) (Rights, error) {
	rows, err := c.rows(ctx, object, placesAt(columns))
	if err == nil && len(rows) == 0 {
		_, err = c.places(ctx, object)
	}
	return Held(rows), err
}

// Adjust grants what want has, and revokes what only prior has, whoever granted it. Other rights stay.
func (c *Client) Adjust(ctx context.Context, object meta.Name, prior, want Rights) error {
	if len(prior)+len(want) == 0 {
		return nil
	}
	return c.change(ctx, object, want, placesOf(prior, want), func(held Rights) (Rights, error) {
		target := maps.Clone(held)
		for right, option := range prior {
			// The grant option stays unless prior gave it.
			if _, kept := want[right]; !kept || option {
				delete(target, right)
			}
		}
		for right, option := range want {
			target[right] = target[right] || option
		}
		return target, nil
	})
}

// Replace makes want the only rights on an object. Unless prior is nil, it fails with a *policy.ConflictError if
// a right is held in a way that matches neither.
func (c *Client) Replace(ctx context.Context, object meta.Name, prior, want Rights) error {
	return c.change(ctx, object, want, nil, func(held Rights) (Rights, error) {
		if prior == nil {
			return want, nil
		}
		return want, access.Conflict(prior, want, held, differing)
	})
}

func differing(a, b Rights) []string {
	rights := a.Beyond(b)
	maps.Copy(rights, b.Beyond(a))
	var names []string
	for _, right := range rights.Sorted() {
		names = append(names, strings.TrimSuffix(fmt.Sprintf("the grant of %s to %s on %s", right.Privilege, right.Principal, right.Column), " on "))
	}
	return names
}

// change reads the given places, or all if nil, under a lock, and makes them hold what decide returns. If a call fails,
// it puts back what was held. Where nothing is wanted, a missing object is no error.
func (c *Client) change(ctx context.Context, object meta.Name, want Rights, only []string, decide func(held Rights) (Rights, error)) error {
	return c.catalog.Write(ctx, []meta.Name{grantLock(object)}, func(w *catalog.Write) error {
		places, err := c.places(ctx, object)
		if errors.Is(err, driver.ErrNotFound) && len(want) == 0 && only != nil {
			return nil
		}
		if err != nil {
			return err
		}
		if err := c.checkGrantable(ctx, object, places, want); err != nil {
			return err
		}
		if only != nil {
			places = only
		}
		run := &convergence{client: c, write: w, object: object, places: places}
		if err := run.read(ctx); err != nil {
			return err
		}
		before := Held(run.rows)
		target, err := decide(before)
		if err != nil || maps.Equal(before, target) {
			return err
		}
		if ctx, err = w.Begin(ctx); err != nil {
			return err
		}
		return run.reachOrUndo(ctx, before, target)
	})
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
func (c *Client) checkGrantable(ctx context.Context, object meta.Name, places []string, want Rights) error {
	if missing := access.Without(placesOf(want), places); len(missing) > 0 {
		return fmt.Errorf("%s has no column %s", object, strings.Join(missing, ", "))
	}
	var roles []string
	for right := range want {
		if right.Principal.Type == roleType {
			roles = append(roles, right.Principal.Name)
		}
	}
	return c.checkRolesExist(ctx, access.Set(roles)...)
}
