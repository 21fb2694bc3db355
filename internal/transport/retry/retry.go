// Package retry has the pauses between attempts. Each ends early, with the cause, when its context is cancelled.
package retry

import (
	"context"
	"math/rand/v2"
	"time"
)

// Backoff doubles its pause from First up to Longest. One value serves one series of attempts.
type Backoff struct {
	First, Longest time.Duration

	next time.Duration
}

// Wait pauses for between half and all of the next pause, so that clients that collided do not collide again.
func (b *Backoff) Wait(ctx context.Context) error {
	b.next = min(max(2*b.next, b.First), b.Longest)
	return Sleep(ctx, b.next/2+Jitter(b.next/2))
}

// Jitter is a random duration up to the limit.
func Jitter(limit time.Duration) time.Duration {
	return rand.N(limit + 1) //nolint:gosec // Jitter needs no secrecy.
}

// Sleep pauses once.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
