package hms

import (
	"context"
	"errors"
	"strings"
	"time"

	"terraform-provider-metastore/internal/transport/retry"
)

// Hive 2.3 checks the events of alter_table, alter_partition and create_function with one decoder that all its threads
// share, so calls that overlap can fail with these words.
const eventRaceWords = "Event not set up correctly"

const eventRaceAttempts = 12

// outlastEventRace repeats a call that lost that race, if the server is set up so that the failure undid the call.
func outlastEventRace[T any](ctx context.Context, c *Client, attempt func() (T, error)) (T, error) {
	pauses := retry.Backoff{First: 50 * time.Millisecond, Longest: 500 * time.Millisecond}
	for tries := 1; ; tries++ {
		result, err := attempt()
		var refusal *serverError
		if !errors.As(err, &refusal) || !strings.Contains(refusal.message, eventRaceWords) || tries == eventRaceAttempts {
			return result, err
		}
		listeners, _ := callAnywhere[string](ctx, c, getConfigValue, args2("hive.metastore.transactional.event.listeners", ""))
		if !strings.Contains(listeners, "DbNotificationListener") || pauses.Wait(ctx) != nil {
			return result, err
		}
	}
}
