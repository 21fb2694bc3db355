package cli_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/cli"
	"terraform-provider-metastore/internal/config/release"
)

func TestInstall(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	cliConfig := filepath.Join(home, "chosen.tfrc")
	t.Setenv("TF_CLI_CONFIG_FILE", cliConfig)
	mirror := filepath.Join(home, ".terraform.d", "plugins")
	installed := filepath.Join(mirror, "terraform.local", "local", "metastore", release.Version,
		runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-metastore_v"+release.Version)

	for _, step := range []struct{ name, file, content, wantNote string }{
		{name: "for the first time"},
		{name: "again"},
		{"over another build", installed, "older", ".terraform.lock.hcl"},
		{"with a block in a comment", cliConfig, "# provider_installation {}\n", ""},
		{"with a block that hides the mirror", cliConfig, "\ufeffprovider_installation {\r\n  direct {}\r\n}\r\n", `path    = "` + mirror},
		{"with a block that lists the mirror", cliConfig, `provider_installation { filesystem_mirror { path = "` + mirror + `" } }`, ""},
	} {
		if step.file != "" {
			if err := os.WriteFile(step.file, []byte(step.content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		var stdout, stderr strings.Builder
		status := cli.Run(t.Context(), []string{"install"}, &stdout, &stderr)
		if note := stderr.String(); status != 0 || !strings.Contains(note, step.wantNote) || step.wantNote == "" && note != "" {
			t.Errorf("installing %s: status %d with %q, want 0 with %q", step.name, status, note, step.wantNote)
		}
		if info, err := os.Stat(installed); err != nil || info.Size() < 1<<20 || info.Mode()&0o100 == 0 {
			t.Errorf("installing %s left no program: %v, %v", step.name, info, err)
		}
	}
}
