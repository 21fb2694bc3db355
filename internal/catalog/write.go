package catalog

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-metastore/internal/catalog/lock"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// Write is a stretch of work under locks. It is for one goroutine, and ends with the function that it was given to.
type Write struct {
	client *Client
	// hold is nil when the client takes no locks.
	hold *lock.Hold
	// interrupted is closed when the caller gives up.
	interrupted <-chan struct{}
}

// Write locks the named objects, or whole databases, runs body and frees the locks, whatever happens. Body must read
// from the backend, never from the cache; Write drops what is cached about the names.
func (c *Client) Write(ctx context.Context, names []meta.Name, body func(*Write) error) error {
	if err := c.CheckWritable(names...); err != nil {
		return err
	}
	forget := func() {
		for _, name := range names {
			c.forget(name)
		}
	}
	c.written.Store(true)
	forget()
	defer forget()

	write := &Write{client: c, interrupted: ctx.Done()}
	if c.locks != nil && len(names) > 0 {
		hold, err := c.locks.Acquire(ctx, names)
		if err != nil {
			return err
		}
		defer hold.Release(ctx)
		write.hold = hold
	}
	return body(write)
}

// CheckWritable returns the error that a write to the names would get before any call is made.
func (c *Client) CheckWritable(names ...meta.Name) error {
	if c.config.ReadOnly {
		return ErrReadOnly
	}
	for _, name := range names {
		if err := c.checkNesting(name.Database); err != nil {
			return err
		}
	}
	return CheckChangeable(names...)
}

// CheckChangeable refuses names in a system database.
func CheckChangeable(names ...meta.Name) error {
	for _, name := range names {
		if IsSystemDatabase(name.Database) {
			return finding.Errorf(finding.OnlyRead.Remedy(), "the database %s belongs to Hive or Impala, and is never changed", name.Database)
		}
	}
	return nil
}

// IsSystemDatabase reports the databases that Hive and Impala keep for themselves.
func IsSystemDatabase(name string) bool {
	return slices.Contains([]string{"sys", "information_schema", "_impala_builtins"}, name)
}

// Begin marks the point of no return, after the checks and before the first write to an object. It fails if the caller
// was interrupted or the locks are gone. The context that it returns ignores interrupts, so that a change of several
// calls is finished or undone, and read back.
func (w *Write) Begin(ctx context.Context) (context.Context, error) {
	if w.hold != nil && ctx.Err() == nil {
		w.hold.Beat(ctx)
	}
	if ctx.Err() != nil {
		return nil, fmt.Errorf("interrupted; nothing more was written: %w", context.Cause(ctx))
	}
	if err := w.lockError(); err != nil {
		return nil, err
	}
	return context.WithoutCancel(ctx), nil
}

func (w *Write) lockError() error {
	if w.hold == nil {
		return nil
	}
	return w.hold.Lost()
}

// Step is one call of a change that takes several.
type Step struct {
	Do func() error
	// Undo reverses Do. It may be nil on the last step.
	Undo func() error
}

// RunSteps does the steps in order. The metastore has no rollback, so after a failure it undoes those that succeeded,
// last first. If one cannot be undone, the error matches errHalfMade.
func RunSteps(steps ...Step) error {
	for i, step := range steps {
		err := step.Do()
		if err == nil {
			continue
		}
		for _, done := range slices.Backward(steps[:i]) {
			if undoErr := done.Undo(); undoErr != nil {
				err = fmt.Errorf("%w\n\n%w: %s", err, errHalfMade, undoErr.Error())
			}
		}
		return err
	}
	return nil
}
