package acctest

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/cli"
	"terraform-provider-metastore/internal/config/release"
	"terraform-provider-metastore/internal/provider"
	"terraform-provider-metastore/internal/test/testenv"
)

// Requirement is the block that a configuration needs in a Terminal.
const Requirement = `terraform {
  required_providers {
    metastore = { source = "` + release.Address + `" }
  }
}
`

// Main is testenv.Main for a package that uses a Terminal. Started under the product's name, the test program stands in
// for it, which saves building one.
func Main(m *testing.M) {
	switch {
	case filepath.Base(os.Args[0]) != release.Program:
		testenv.Main(m)
	case len(os.Args) > 1:
		os.Exit(cli.Main())
	default:
		if err := provider.Serve(provider.New(release.Version)); err != nil {
			log.Fatal(err)
		}
	}
}

// Terminal is a user's empty folder, with `terraform` on the path and the provider installed as a program of its own.
type Terminal struct {
	Dir string
	Env []string

	t testing.TB
	// bin is the folder of the provider's program.
	bin string
}

// NewTerminal runs the Terraform or OpenTofu that the environment selects.
func NewTerminal(t testing.TB) *Terminal {
	t.Helper()
	terraform, err := testenv.CLI(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return NewTerminalWith(t, terraform)
}

// NewTerminalWith runs the program at the given path as `terraform`.
func NewTerminalWith(t testing.TB, terraform string) *Terminal {
	t.Helper()
	home := t.TempDir()
	mirror := filepath.Join(home, "plugins")
	bin := filepath.Join(mirror, release.Address, release.Version, runtime.GOOS+"_"+runtime.GOARCH)
	self, err := os.Executable()
	if err := errors.Join(err, os.MkdirAll(bin, 0o700), os.Symlink(self, filepath.Join(bin, release.Program)),
		os.Symlink(terraform, filepath.Join(home, "terraform")),
		testenv.WriteFiles(home, map[string]string{"cli.tfrc": fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", mirror)}),
	); err != nil {
		t.Fatal(err)
	}
	return &Terminal{t: t, bin: bin, Dir: t.TempDir(), Env: append(os.Environ(),
		"TF_CLI_CONFIG_FILE="+filepath.Join(home, "cli.tfrc"), "TF_CLI_ARGS=-no-color", failOnRaces(t),
		"PATH="+strings.Join([]string{home, bin, os.Getenv("PATH")}, string(os.PathListSeparator)),
	)}
}

// failOnRaces returns the variable that makes a race in a child process fail the test. Terraform shows neither what its
// provider prints nor how it exits, so the race detector writes its reports to files. It also need not wait a second at the exit.
func failOnRaces(t testing.TB) string {
	prefix := filepath.Join(t.TempDir(), "race")
	t.Cleanup(func() {
		reports, _ := filepath.Glob(prefix + ".*")
		for _, path := range reports {
			report, _ := os.ReadFile(path)
			t.Errorf("the provider's process had a data race:\n%s", report)
		}
	})
	return `GORACE=atexit_sleep_ms=0 log_path="` + prefix + `"`
}

// WithoutInit lets the folder do without `terraform init`. Terraform then does not hash the program for each command either.
func (s *Terminal) WithoutInit() *Terminal {
	s.Write("override.tfrc", fmt.Sprintf("provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n}\n", release.Address, s.bin))
	s.Env = append(s.Env, "TF_CLI_CONFIG_FILE="+filepath.Join(s.Dir, "override.tfrc"))
	return s
}

// Command is a shell's run of the line, which ends at the first command that fails.
func (s *Terminal) Command(line string) *exec.Cmd {
	command := exec.CommandContext(s.t.Context(), "sh", "-ec", line)
	command.Dir, command.Env = s.Dir, s.Env
	return command
}

// Exits ends the test unless the line exits with the status, and returns its output.
func (s *Terminal) Exits(status int, line string) string {
	s.t.Helper()
	command := s.Command(line)
	output, _ := command.CombinedOutput()
	if got := command.ProcessState.ExitCode(); got != status {
		s.t.Fatalf("%s: exit status %d, want %d\n%s", line, got, status, output)
	}
	return string(output)
}

// Write puts a file into the folder.
func (s *Terminal) Write(name, content string) {
	s.t.Helper()
	path := filepath.Join(s.Dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		s.t.Fatal(err)
	}
}

// Read returns a file of the folder.
func (s *Terminal) Read(name string) string {
	s.t.Helper()
	content, err := os.ReadFile(filepath.Join(s.Dir, name))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(content)
}
