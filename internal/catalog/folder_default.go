package catalog

import (
	"context"
	"errors"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/meta"
)

// ExpectDatabase tells where a planned database will be, so that its tables' records are found before it exists.
func (c *Client) ExpectDatabase(name, location string) { c.records.expected.Store(name, location) }

// IsExpected reports a database that is planned, is planned to move, or was found missing, and that this client has not written to since.
func (c *Client) IsExpected(database string) bool {
	_, isExpected := c.records.expected.Load(database)
	return isExpected
}

// databaseFolder is empty for a database without a folder. One that does not exist yet gets the folder that it is expected
// to have, or the one that a metastore would choose.
func (c *Client) databaseFolder(ctx context.Context, name string) (string, error) {
	return c.records.folders.get(ctx, meta.NewName(name, ""), func(ctx context.Context) (string, error) { return c.findDatabaseFolder(ctx, name) })
}

func (c *Client) findDatabaseFolder(ctx context.Context, name string) (folder string, err error) {
	database, err := c.Database(ctx, name)
	if err == nil && database.Location == "" {
		return "", nil
	} else if err == nil {
		return database.Location, c.config.Files.CheckMounted(database.Location)
	} else if !errors.Is(err, driver.ErrNotFound) {
		return "", err
	}
	expected, _ := c.records.expected.LoadOrStore(name, "")
	folder, _ = expected.(string)
	if folder == "" && c.StoresEntries() {
		warehouse, err := c.Database(ctx, "default")
		if found, err := driver.Exists(warehouse, err); !found || warehouse.Location == "" {
			return "", err
		}
		folder = strings.TrimRight(warehouse.Location, "/") + "/" + name + ".db"
	}
	// The folder of a new database is made with it.
	if c.config.Files.CheckMounted(folder) != nil {
		folder = ""
	}
	return folder, nil
}

// DefaultFolder is where a new table that declares no location goes. It is empty if that cannot be told.
func (c *Client) DefaultFolder(ctx context.Context, name meta.Name) (string, error) {
	if c.config.Files == nil {
		return "", nil
	}
	folder, err := c.databaseFolder(ctx, name.Database)
	if folder == "" || err != nil {
		return "", err
	}
	return strings.TrimRight(folder, "/") + "/" + name.Object, nil
}

// FormatIn names the table format whose metadata is in the folder that a new table would get, and is empty if there is none.
// The location is the declared one, or empty for the default.
func (c *Client) FormatIn(ctx context.Context, name meta.Name, location string) (folder string, format engine.Kind, err error) {
	if folder = location; location == "" {
		if folder, err = c.DefaultFolder(ctx, name); folder == "" {
			return "", "", err
		}
		if subfolders, err := c.subfolders(ctx, name.Database, strings.TrimSuffix(folder, "/"+name.Object)); !subfolders[name.Object] {
			return folder, "", err
		}
	} else if c.config.Files == nil || strings.HasPrefix(location, "/") {
		// Only the metastore knows which file system a bare path is on.
		return folder, "", nil
	} else if strings.HasPrefix(location, "file:") {
		if _, err := c.databaseFolder(ctx, name.Database); err != nil {
			return folder, "", err
		}
	}
	for _, sign := range engine.FolderSigns {
		for file, err := range c.config.Files.List(ctx, strings.TrimRight(folder, "/")+"/"+sign.Subfolder) {
			if err != nil {
				return folder, "", err
			} else if strings.Contains(file.Name, sign.InName) {
				return folder, sign.Kind, nil
			}
		}
	}
	return folder, "", nil
}

func (c *Client) subfolders(ctx context.Context, database, folder string) (map[string]bool, error) {
	return listOnce(ctx, c.records.subfolders, database, func(ctx context.Context) (map[string]bool, error) {
		names := map[string]bool{}
		for file, err := range c.config.Files.List(ctx, folder) {
			if err != nil {
				return nil, err
			}
			names[file.Name] = file.IsFolder
		}
		return names, nil
	})
}

// TablesIn names a few of the other tables whose files are in a folder.
func (c *Client) TablesIn(ctx context.Context, name meta.Name, folder string) ([]string, error) {
	return c.tablesInside(ctx, evolve.Folder{Table: name, Location: folder, Default: true}, nil)
}
