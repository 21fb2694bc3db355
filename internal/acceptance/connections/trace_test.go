//go:build connections

package connections_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"terraform-provider-metastore/internal/release"
	"terraform-provider-metastore/internal/testenv"
)

// traceShowsNone applies a configuration with the real binary at TF_LOG=TRACE, and searches the log and the state.
func traceShowsNone(t *testing.T, provider string, succeeds bool, secret string) {
	t.Helper()
	dir := t.TempDir()
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", filepath.Join(dir, "bin", release.Program), "../../..").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	err := testenv.WriteFiles(dir, map[string]string{
		"rc": fmt.Sprintf("provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n}\n", release.Address, filepath.Join(dir, "bin")),
		"main.tf": fmt.Sprintf("terraform {\n  required_providers {\n    metastore = { source = %q }\n  }\n}\n%s\nresource \"metastore_database\" \"traced\" {\n  name = %q\n}\n",
			release.Address, provider, testenv.UniqueName("traced")),
	})
	if err != nil {
		t.Fatal(err)
	}
	apply := exec.CommandContext(t.Context(), must(testenv.CLI(t.Context())), "apply", "-auto-approve", "-no-color")
	apply.Dir, apply.Env = dir, append(os.Environ(), "TF_LOG=TRACE", "TF_CLI_CONFIG_FILE="+filepath.Join(dir, "rc"))
	log, err := apply.CombinedOutput()
	if (err == nil) != succeeds || !bytes.Contains(log, []byte("metastore call")) {
		t.Fatalf("the apply ended with %v, or did not log the provider's calls:\n%s", err, log[max(0, len(log)-4000):])
	}
	state, _ := os.ReadFile(filepath.Join(dir, "terraform.tfstate"))
	for line := range bytes.Lines(append(log, state...)) {
		if bytes.Contains(line, []byte(secret)) {
			t.Errorf("the secret shows in: %s", line)
		}
	}
}
