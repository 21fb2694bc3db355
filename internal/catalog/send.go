package catalog

import (
	"context"
	"errors"
	"time"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/transport/retry"
)

// sender is Write.Send or Write.SendCreate.
type sender func(ctx context.Context, call func() error, happened func() (bool, error)) error

// Send makes one write call, once. If no reply comes, it asks happened, which reads the server, until that says yes or the
// time to wait is over. The error then matches ErrReplyLost and ErrOutcomeUnknown: a write that does not show yet may still
// be running, since the server does not stop when its client goes away.
func (w *Write) Send(ctx context.Context, call func() error, happened func() (bool, error)) error {
	_, err := w.send(ctx, call, happened)
	return err
}

// SendCreate is Send for a call that the server refuses with ErrExists if it has been made before. If reading back under the
// lock shows that the first got lost, as it does when one of several servers dies, it makes the call once more.
func (w *Write) SendCreate(ctx context.Context, call func() error, happened func() (bool, error)) error {
	isAbsent, err := w.send(ctx, call, happened)
	if !isAbsent || w.hold == nil || w.isInterrupted() {
		return err
	}
	w.hold.Beat(ctx)
	if w.lockError() != nil {
		return err
	}
	_, again := w.send(ctx, call, happened)
	if again == nil || errors.Is(again, ErrOutcomeUnknown) {
		return again
	}
	// The first call may have landed just before the second.
	done, readErr := happened()
	switch {
	case done:
		return nil
	case readErr != nil || errors.Is(again, driver.ErrExists):
		return err
	default:
		return finding.Errorf(finding.Replan.Remedy(), "%w. Sending it again failed: %s", err, again.Error())
	}
}

// send reports in isAbsent that the reply was lost, and that the server can be read and does not show the write.
func (w *Write) send(ctx context.Context, call func() error, happened func() (bool, error)) (isAbsent bool, err error) {
	if err := w.lockError(); err != nil {
		return false, err
	}
	start := time.Now()
	err = call()
	if !errors.Is(err, driver.ErrReplyLost) || errors.Is(err, ErrOutcomeUnknown) {
		return false, err
	}
	settled := time.Now().Add(w.client.config.LostReplyWait)
	pauses := retry.Backoff{First: 50 * time.Millisecond, Longest: time.Second}
	for {
		done, readErr := happened()
		// A load balancer may cut a long call. Its timeout still says how long the caller is willing to wait.
		hasTime := time.Since(start) < driver.WriteTimeout(ctx) && !w.isInterrupted()
		switch {
		case done && readErr == nil:
			return false, nil
		case hasTime:
		case readErr != nil:
			return false, finding.Errorf(finding.Replan.Remedy(), "%w: %w, and reading back failed: %v", ErrOutcomeUnknown, err, readErr.Error())
		case time.Now().After(settled):
			return true, finding.Errorf(finding.AwaitReply.Remedy(), "%w, and the write may still be running on the server: %w. "+
				"Reading back does not show it yet", ErrOutcomeUnknown, err)
		}
		if err := pauses.Wait(ctx); err != nil {
			return false, errors.Join(ErrOutcomeUnknown, err)
		}
	}
}

func (w *Write) isInterrupted() bool {
	select {
	case <-w.interrupted:
		return true
	default:
		return false
	}
}
