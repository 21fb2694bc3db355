package catalog

import (
	"context"
	"errors"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/undo"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// DatabaseNames lists the databases in order.
func (c *Client) DatabaseNames(ctx context.Context) ([]string, error) {
	return sorted(c.backend.DatabaseNames(ctx))
}

// Database reads a database, or returns ErrNotFound.
func (c *Client) Database(ctx context.Context, name string) (*meta.Database, error) {
	key := meta.NewName(name, "")
	database, err := c.databases.get(ctx, key, func(ctx context.Context) (*meta.Database, error) {
		return c.backend.Database(ctx, key.Database)
	})
	if err != nil {
		return nil, err
	}
	return database.Clone(), nil
}

// ConfirmMissing fails if what seems to be gone from the database may only be out of reach.
func (c *Client) ConfirmMissing(ctx context.Context, database string) error {
	if proxy, ok := c.backend.(driver.Proxy); ok {
		return proxy.ConfirmMissing(ctx, database)
	}
	return nil
}

func (w *Write) database(name meta.Name) object[meta.Database] {
	return object[meta.Database]{
		write: w,
		name:  name,
		read: func(ctx context.Context, name meta.Name) (*meta.Database, error) {
			return w.client.backend.Database(ctx, name.Database)
		},
		created: func(d *meta.Database) int64 { return d.CreateTime },
	}
}

// CreateDatabase returns ErrExists rather than adopt a database.
func (c *Client) CreateDatabase(ctx context.Context, spec meta.DatabaseSpec) (*meta.Database, error) {
	name := meta.NewName(spec.Name, "")
	ctx = driver.WithSpelling(ctx, meta.Name{Database: spec.Name})
	spec.Properties = c.withMark(spec.Properties)
	c.keepDatabaseFolders(&spec)
	return create(ctx, c, name, func(w *Write) (*meta.Database, error) {
		return w.database(name).create(ctx, spec.Fields(),
			func(ctx context.Context) error { return c.backend.CreateDatabase(ctx, spec.New(c.config.User)) },
			func(ctx context.Context) error { return c.backend.DropDatabase(ctx, name.Database, false) })
	})
}

// UpdateDatabase applies an edit. The metastore has no compare-and-swap for databases, so only the lock guards it.
func (c *Client) UpdateDatabase(ctx context.Context, database string, edit meta.Edit[meta.Database]) (*meta.Database, error) {
	name := meta.NewName(database, "")
	if edit.Changes.Touches("name") {
		return nil, errors.New("the metastore cannot rename a database")
	}
	return update(ctx, c, name, name, edit.Empty(), func(w *Write) (*meta.Database, error) {
		return w.database(name).alter(ctx, name, marking(c, edit), c.backend.AlterDatabase)
	})
}

// DropDatabase drops a database, with its objects if force is set. It never deletes files.
func (c *Client) DropDatabase(ctx context.Context, database string, force bool, memory meta.PrivateState) error {
	name := meta.NewName(database, "")
	if err := CheckDroppable(name.Database); err != nil {
		return err
	}
	return c.Write(ctx, []meta.Name{name}, func(w *Write) error {
		var records []undo.File
		guard := func(current *meta.Database) error {
			c.dropped.Store(name, current)
			err := c.CheckDatabaseDrop(ctx, name.Database, force, nil)
			if err == nil && force {
				records, err = c.recordDatabase(ctx, name.Database, Recording{Optional: memory.UndoWaived})
			}
			return err
		}
		err := w.database(name).drop(ctx, memory, guard, func(ctx context.Context) error {
			return c.backend.DropDatabase(ctx, name.Database, force)
		})
		c.removeUnneeded(ctx, records, err)
		return err
	})
}

// CheckDroppable refuses the databases that a metastore or its engines cannot do without.
func CheckDroppable(database string) error {
	if database == "default" || IsSystemDatabase(database) {
		return finding.Errorf(finding.Release.Remedy(), "the database %s is never dropped", database)
	}
	return nil
}

// blameMissingDatabase replaces a failed create's error if the database is the cause, which servers seldom say.
func (c *Client) blameMissingDatabase(ctx context.Context, name meta.Name, err error) error {
	if !errors.Is(err, driver.ErrRefused) {
		return err
	}
	if _, readErr := c.Database(ctx, name.Database); errors.Is(readErr, driver.ErrNotFound) {
		return finding.Errorf(finding.CreateFirst.On("database"), "the database %s does not exist", name.Database)
	}
	return err
}
