package driver

import (
	"context"
	"time"
)

type writeTimeoutKey struct{}

// WithWriteTimeout returns a context in which each write call may take that long, in place of the connection's timeout.
// Reads keep theirs. Zero changes nothing.
func WithWriteTimeout(ctx context.Context, timeout time.Duration) context.Context {
	return context.WithValue(ctx, writeTimeoutKey{}, timeout)
}

// WriteTimeout is what WithWriteTimeout set, or 0.
func WriteTimeout(ctx context.Context) time.Duration {
	timeout, _ := ctx.Value(writeTimeoutKey{}).(time.Duration)
	return timeout
}
