package hms

import (
	"context"
	"errors"
	"strings"
	"time"

	"terraform-provider-metastore/internal/transport/retry"
)

const eventRaceAttempts = 12

// outlastEventRace repeats a call that fails with errEventRace, if the server is set up so that the failure undid the call.
func outlastEventRace[T any](ctx context.Context, c *Client, attempt func() (T, error)) (T, error) {
	pauses := retry.Backoff{First: 50 * time.Millisecond, Longest: 500 * time.Millisecond}
	for tries := 1; ; tries++ {
		result, err := attempt()
		if !errors.Is(err, errEventRace) || tries == eventRaceAttempts {
			return result, err
		}
		listeners, _ := callAnywhere[string](ctx, c, getConfigValue, args2("hive.metastore.transactional.event.listeners", ""))
		if !strings.Contains(listeners, "DbNotificationListener") || pauses.Wait(ctx) != nil {
			return result, err
		}
	}
}
