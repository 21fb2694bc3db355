// Package faults_test makes calls fail, and applies die, in the middle of a write. The tests behind the build tag faults
// add every fault on every call, real signals and a server that restarts.
package faults_test

import (
	"testing"
	"time"

	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { Main(m) }

// eventually waits for as long as the test may run.
func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for !holds() {
		if deadline, ok := t.Deadline(); ok && time.Until(deadline) < time.Minute {
			t.Fatal("the test ran out of time")
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// pollMethod is the call with which the provider learns whether its turn has come.
func pollMethod(lake *Lake) string {
	if testenv.IsHive4(lake.Server.Line) {
		return "show_locks"
	}
	return "check_lock"
}

func says(t *testing.T, output string, phrases ...string) {
	t.Helper()
	if !Says(phrases...).MatchString(output) {
		t.Errorf("%q is missing from: %s", phrases, output)
	}
}
