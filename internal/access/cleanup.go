package access

import (
	"context"
	"time"
)

const cleanupTimeout = 30 * time.Second

// CleanupContext is for reading back or undoing a write, which must go on after an interrupt.
func CleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
}
