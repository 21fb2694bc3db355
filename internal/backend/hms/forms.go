package hms

import (
	"context"
	"errors"

	"terraform-provider-metastore/internal/catalog/driver"
)

// form is one way to ask for something. Hive 4 has given most calls a second form, whose name ends in "_req" and whose
// arguments are one struct, and is removing the old ones.
type form struct {
	method method
	args   any
}

// named returns the method's other form, which throws the same exceptions.
func (m method) named(name string) method {
	m.name = name
	return m
}

// newest makes the current form of a call on Hive 4, and the old one where the server is older or lacks it.
func newest[T any](ctx context.Context, c *Client, m method, current, old func() (T, error)) (result T, _ error) {
	server, err := c.Server(ctx)
	if err != nil && !m.repeatable {
		err = notSent(err)
	}
	if err != nil {
		return result, err
	}
	if server.DataConnectors {
		if result, err = current(); !errors.Is(err, driver.ErrUnsupported) {
			return result, err
		}
	}
	return old()
}

// callNewest is newest for two forms with the same result.
func callNewest[T any](ctx context.Context, c *Client, current, old form) (T, error) {
	return newest(ctx, c, old.method,
		func() (T, error) { return call[T](ctx, c, current.method, current.args) },
		func() (T, error) { return call[T](ctx, c, old.method, old.args) })
}

// doNewest is callNewest for a method without a result.
func (c *Client) doNewest(ctx context.Context, current, old form) error {
	_, err := callNewest[void](ctx, c, current, old)
	return err
}
