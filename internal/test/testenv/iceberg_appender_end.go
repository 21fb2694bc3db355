package testenv

import (
	"context"
	"errors"
)

// AwaitFailure waits until the client has ended by itself, and returns how many files it had committed by then.
func (a *IcebergAppender) AwaitFailure() int {
	a.t.Helper()
	ctx, cancel := context.WithTimeoutCause(a.t.Context(), readyTimeout, errors.New("the Iceberg client goes on committing"))
	defer cancel()
	select {
	case <-a.scanned:
	case <-ctx.Done():
		a.t.Fatal(context.Cause(ctx))
	}
	return int(a.commits.Load())
}
