package catalog

import (
	"context"
	"fmt"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
)

// FunctionNames lists a database's functions in order.
func (c *Client) FunctionNames(ctx context.Context, database string) ([]string, error) {
	if c.functionStore == nil {
		return nil, nil
	}
	return sorted(c.functionStore.FunctionNames(ctx, strings.ToLower(database)))
}

// Function reads a function, or returns ErrNotFound.
func (c *Client) Function(ctx context.Context, name meta.Name) (*meta.Function, error) {
	function, err := c.functions.get(ctx, name, func(ctx context.Context) (*meta.Function, error) { return c.readFunction(ctx, name) })
	if err != nil {
		return nil, err
	}
	return function.Clone(), nil
}

// readFunction comes before every write, so none reaches a backend without functions.
func (c *Client) readFunction(ctx context.Context, name meta.Name) (*meta.Function, error) {
	if c.functionStore == nil {
		return nil, fmt.Errorf("functions are %w", driver.ErrUnsupported)
	}
	return c.functionStore.Function(ctx, name)
}

func (w *Write) function(name meta.Name) object[meta.Function] {
	return object[meta.Function]{
		write:   w,
		name:    name,
		read:    w.client.readFunction,
		created: func(f *meta.Function) int64 { return f.CreateTime },
	}
}

// CreateFunction returns ErrExists rather than adopt a function.
func (c *Client) CreateFunction(ctx context.Context, spec meta.FunctionSpec) (*meta.Function, error) {
	name := spec.FullName()
	function, err := create(ctx, c, name, func(w *Write) (*meta.Function, error) {
		return w.function(name).create(ctx, spec.Fields(),
			func(ctx context.Context) error { return c.functionStore.CreateFunction(ctx, spec.New(c.config.User)) },
			func(ctx context.Context) error { return c.functionStore.DropFunction(ctx, name) })
	})
	return function, c.blameMissingDatabase(ctx, name, err)
}

// UpdateFunction applies an edit, which may rename the function to another name.
func (c *Client) UpdateFunction(ctx context.Context, from, to meta.Name, edit meta.Edit[meta.Function]) (*meta.Function, error) {
	return update(ctx, c, from, to, edit.Empty(), func(w *Write) (*meta.Function, error) {
		old := w.function(from)
		current, err := old.readFresh(ctx, edit)
		if err != nil {
			return nil, err
		}
		changed := edit.Changes.Differing(current)
		if len(changed) == 0 {
			return current, nil
		}
		if err := old.checkRename(ctx, to); err != nil {
			return nil, err
		}
		server, err := c.backend.Server(ctx)
		if err != nil {
			return nil, err
		}
		ctx, err := w.Begin(ctx)
		if err != nil {
			return nil, err
		}
		edited := changed.WriteTo(current.Clone())
		if changed.Touches("resources") && !server.AltersFunctionResources {
			if err := w.recreateFunction(ctx, current, edited); err != nil {
				restored, _ := old.read(ctx, from)
				return restored, err
			}
		} else if err := old.renamed(to).sendAlter(ctx, changed, func() error { return c.functionStore.AlterFunction(ctx, from, edited) }); err != nil {
			return nil, err
		}
		return old.renamed(to).readBackAlter(ctx, changed, edited)
	})
}

// recreateFunction changes what Hive's alter ignores. The function is missing between the two calls.
func (w *Write) recreateFunction(ctx context.Context, current, edited *meta.Function) error {
	backend := w.client.functionStore
	create := func(function *meta.Function) func() error {
		return func() error {
			return w.function(function.FullName()).sendCreate(ctx, function.Spec().Fields(), func() error {
				return backend.CreateFunction(ctx, function)
			})
		}
	}
	drop := func() error {
		return w.function(current.FullName()).sendDrop(ctx, func() error { return backend.DropFunction(ctx, current.FullName()) })
	}
	return RunSteps(Step{Do: drop, Undo: create(current)}, Step{Do: create(edited)})
}

// DropFunction drops a function. Its resources stay where they are.
func (c *Client) DropFunction(ctx context.Context, name meta.Name, memory meta.PrivateState) error {
	return c.Write(ctx, []meta.Name{name}, func(w *Write) error {
		return w.function(name).drop(ctx, memory, func(*meta.Function) error { return nil }, func(ctx context.Context) error {
			return c.functionStore.DropFunction(ctx, name)
		})
	})
}
