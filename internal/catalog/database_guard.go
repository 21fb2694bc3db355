package catalog

import (
	"context"
	"errors"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
)

// impalaFunctionPrefix starts the key of a database's property that holds one of Impala's native functions. The function's
// signature follows.
const impalaFunctionPrefix = "impala_registered_function_"

// Leaving reports whether the same run takes a table, view or function out of its database. A nil one says no.
type Leaving func(name meta.Name, isFunction bool) bool

func (leaves Leaving) without(database string, objects []string, areFunctions bool) []string {
	return slices.DeleteFunc(objects, func(object string) bool {
		return leaves != nil && leaves(meta.NewName(database, object), areFunctions)
	})
}

// CheckDatabaseDrop returns a finding if dropping the database would lose what is in it: anything without force, and rows with it.
func (c *Client) CheckDatabaseDrop(ctx context.Context, database string, force bool, leaves Leaving) error {
	tables, err := c.backend.TableNames(ctx, database)
	if err != nil {
		return err
	}
	tables = leaves.without(database, tables, false)
	if force {
		return c.checkKeepsRows(ctx, database, tables)
	}
	functions, err := c.FunctionNames(ctx, database)
	if err != nil {
		return err
	}
	native, err := c.impalaFunctions(ctx, database)
	if err != nil {
		return err
	}
	names := slices.Sorted(slices.Values(slices.Concat(tables, leaves.without(database, functions, true), native)))
	if len(names) == 0 {
		return nil
	}
	// No resource manages Impala's functions, so the same run cannot remove them.
	return needsForce("the database is not empty: it holds "+SomeNames(names), len(native) == 0)
}

// CheckEmpty returns a finding if the database has tables, views or functions. It reads past the cache.
func (c *Client) CheckEmpty(ctx context.Context, database string) error {
	return c.CheckDatabaseDrop(ctx, database, false, nil)
}

func (c *Client) impalaFunctions(ctx context.Context, name string) ([]string, error) {
	database, err := c.backend.Database(ctx, name)
	if found, err := driver.Exists(database, err); !found {
		return nil, err
	}
	var functions []string
	for key := range database.Properties {
		if signature, ok := strings.CutPrefix(key, impalaFunctionPrefix); ok {
			functions = append(functions, "Impala's function "+signature)
		}
	}
	return functions, nil
}

// checkKeepsRows passes over an entry that the server cannot read, since a forced drop is the only way to be rid of one.
func (c *Client) checkKeepsRows(ctx context.Context, database string, tables []string) error {
	results, err := c.SurveyTables(ctx, database, tables)
	var endangered []string
	for _, result := range results {
		if result.Err == nil && engine.DropDeletesRows(result.Table) {
			endangered = append(endangered, result.Table.FullName().String())
		}
	}
	if len(endangered) == 0 {
		return err
	}
	slices.Sort(endangered)
	return deletesRows("it holds managed or purging Kudu tables: "+SomeNames(endangered), true)
}

// CheckCatalogKeepsRows returns a finding if a forced drop of the catalog would delete rows.
func (c *Client) CheckCatalogKeepsRows(ctx context.Context, name string) error {
	store, err := c.catalogStore(ctx)
	if err != nil {
		return err
	}
	inside := New(store.InCatalog(name), Config{})
	databases, err := inside.DatabaseNames(ctx)
	for _, database := range databases {
		err = errors.Join(err, inside.CheckDatabaseDrop(ctx, database, true, nil))
	}
	return err
}
