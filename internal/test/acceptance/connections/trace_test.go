//go:build connections

package connections_test

import (
	"fmt"
	"strings"
	"testing"

	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

// traceShowsNone applies a configuration at TF_LOG=TRACE, and searches the log and the state.
func traceShowsNone(t *testing.T, provider string, succeeds bool, secret string) {
	t.Helper()
	terminal, status := NewTerminal(t), 1
	if succeeds {
		status = 0
	}
	terminal.Write("main.tf", fmt.Sprintf("%s%s\nresource \"metastore_database\" \"traced\" {\n  name = %q\n}\n", Requirement, provider, testenv.UniqueName("traced")))
	log := terminal.Exits(status, "terraform init; TF_LOG=TRACE terraform apply -auto-approve; cat terraform.tfstate")
	if !strings.Contains(log, "metastore call") {
		t.Fatalf("the apply did not log the provider's calls:\n%s", log[max(0, len(log)-4000):])
	}
	for line := range strings.Lines(log) {
		if strings.Contains(line, secret) {
			t.Errorf("the secret shows in: %s", line)
		}
	}
}
