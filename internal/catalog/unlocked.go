package catalog

import (
	"context"

	"terraform-provider-metastore/internal/model/meta"
)

// unlocked runs the write protocol for an object outside any database, which the metastore has no lock for.
func unlocked[T any](ctx context.Context, c *Client, body func(*Write) (*T, error)) (result *T, err error) {
	err = c.Write(ctx, nil, func(w *Write) error {
		result, err = body(w)
		return err
	})
	return result, err
}

// alterUnlocked applies an edit to such an object. An edit that writes nothing needs no leave to write.
func (o object[T]) alterUnlocked(ctx context.Context, edit meta.Edit[T], alter func(context.Context, *T) error) (*T, error) {
	current, err := o.readFresh(ctx, edit)
	if err != nil {
		return nil, err
	}
	changed := edit.Changes.Differing(current)
	if len(changed) == 0 {
		return current, nil
	}
	if err := o.write.client.CheckWritable(); err != nil {
		return nil, err
	}
	if ctx, err = o.write.Begin(ctx); err != nil {
		return nil, err
	}
	edited := changed.WriteTo(current)
	if err := o.sendAlter(ctx, changed, func() error { return alter(ctx, edited) }); err != nil {
		return nil, err
	}
	return o.readBackAlter(ctx, changed, edited)
}
