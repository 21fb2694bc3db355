package catalog

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/parallel"
)

// No server can be asked who uses a folder, so tables are read until one of these limits is reached. The table's own
// database, and any that the location names, are read whole whatever their size.
const (
	mostDatabasesSearched = 100
	mostTablesSearched    = 5000
)

// FolderIndex finds the tables that are in, above or below a folder. The zero value is empty.
type FolderIndex struct {
	// at and below are keyed by meta.FolderPath.
	at, below map[string][]evolve.Folder
}

// Add passes over a table without a folder.
func (x *FolderIndex) Add(folder evolve.Folder) {
	if folder.Location == "" {
		return
	}
	if x.at == nil {
		x.at, x.below = map[string][]evolve.Folder{}, map[string][]evolve.Folder{}
	}
	own := meta.FolderPath(folder.Location)
	x.at[own] = append(x.at[own], folder)
	for parent := range meta.ParentPaths(folder.Location) {
		x.below[parent] = append(x.below[parent], folder)
	}
}

// Around yields the other tables whose folders hold the given one or are held by it.
func (x *FolderIndex) Around(folder evolve.Folder) iter.Seq[evolve.Folder] {
	own := meta.FolderPath(folder.Location)
	groups := [][]evolve.Folder{x.at[own], x.below[own]}
	for parent := range meta.ParentPaths(folder.Location) {
		groups = append(groups, x.at[parent])
	}
	return func(yield func(evolve.Folder) bool) {
		for _, group := range groups {
			for _, other := range group {
				if other.Table != folder.Table && meta.SameFileSystem(folder.Location, other.Location) && !yield(other) {
					return
				}
			}
		}
	}
}

// storedFolders reads a database's tables once for the client's life. What the client has changed since is either among
// its planned folders, or found out when a hit is read again.
func (c *Client) storedFolders(ctx context.Context, database string) (*FolderIndex, error) {
	return c.folders.stored.get(ctx, meta.NewName(database, ""), func(ctx context.Context) (*FolderIndex, error) {
		index := &FolderIndex{}
		names, err := c.TableNames(ctx, database)
		if errors.Is(err, driver.ErrNotFound) {
			return index, nil
		} else if err != nil {
			return nil, err
		}
		for step := range slices.Chunk(names, tablesPerRead*parallelReads) {
			results, err := c.SurveyTables(ctx, database, step)
			if err != nil {
				return nil, err
			}
			for _, result := range results {
				if result.Err == nil {
					index.Add(evolve.FolderOf(result.Table))
				}
			}
		}
		return index, nil
	})
}

// visibleTableCount is zero for a database that the server itself hides from the user, as a shared lake does with other teams'.
// A listing that timed out says nothing about who uses a folder, and is an error.
func (c *Client) visibleTableCount(ctx context.Context, database string) (int, error) {
	tables, err := c.sharedTableNames(ctx, database)
	if errors.Is(err, driver.ErrRefused) || errors.Is(err, driver.ErrNotFound) {
		return 0, c.ErrIfServerDown(ctx, err)
	}
	return len(tables), err
}

// loadFolders has storedFolders read several databases at once. A failure is not kept, so whoever needs that database meets it again.
func (c *Client) loadFolders(ctx context.Context, databases []string) {
	_ = parallel.Each(ctx, parallelReads, databases, func(ctx context.Context, database string) error {
		_, err := c.storedFolders(ctx, database)
		return err
	})
}

// loadFoldersAround reads ahead what a wide search for the neighbours of a folder will need.
func (c *Client) loadFoldersAround(ctx context.Context, folder evolve.Folder) {
	if databases, err := c.databasesToSearch(ctx, folder, true); err == nil {
		c.loadFolders(ctx, databases)
	}
}

// databasesToSearch starts with the table's own, whether or not the user may list it. It goes beyond those that the
// location names only if isWide is set.
func (c *Client) databasesToSearch(ctx context.Context, folder evolve.Folder, isWide bool) ([]string, error) {
	chosen := []string{folder.Table.Database}
	if folder.Default && !isWide {
		return chosen, nil
	}
	lake, err := c.folders.lake.get(ctx, meta.Name{}, c.DatabaseNames)
	if err != nil {
		return nil, err
	}
	for part := range strings.SplitSeq(strings.ToLower(meta.FolderPath(folder.Location)), "/") {
		name := strings.TrimSuffix(part, ".db")
		if _, exists := slices.BinarySearch(lake, name); !exists || slices.Contains(chosen, name) {
			continue
		}
		if count, err := c.visibleTableCount(ctx, name); err != nil {
			return nil, err
		} else if count > 0 {
			chosen = append(chosen, name)
		}
	}
	if !isWide {
		return chosen, nil
	}
	budget := mostTablesSearched
	for _, name := range lake[:min(len(lake), mostDatabasesSearched)] {
		if slices.Contains(chosen, name) || IsSystemDatabase(name) {
			continue
		}
		count, err := c.visibleTableCount(ctx, name)
		if err != nil {
			return nil, err
		}
		if count > 0 && count <= budget {
			chosen = append(chosen, name)
			budget -= count
		}
	}
	return chosen, nil
}
