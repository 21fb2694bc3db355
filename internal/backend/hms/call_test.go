package hms

import (
	"testing"
	"time"
)

func TestOnlyAReadIsRepeatedAfterADeadlock(t *testing.T) {
	for _, c := range []struct {
		method  method
		message string
		want    int
	}{
		{getTable, "Exception rolling back to savepoint rollback_1", deadlockAttempts},
		{alterTable, "Exception rolling back to savepoint rollback_1", 1},
		{getTable, "Permission denied", 1},
	} {
		client, attempts := &Client{timeout: time.Minute}, 0
		client.reached.Store(true)
		_, err := retry(t.Context(), client, c.method, func() (void, error) {
			attempts++
			return void{}, &serverError{method: c.method.name, kind: metaException, message: c.message}
		})
		if attempts != c.want || !isException(err, metaException) {
			t.Errorf("%s after %q: %d attempts and %v, want %d and the refusal", c.method.name, c.message, attempts, err, c.want)
		}
	}
}
