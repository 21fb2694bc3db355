package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/config/release"
)

var installCommand = command{
	use:      "install",
	summary:  "Copy this program to where terraform init and tofu init find it",
	examples: []string{"install", "install --dir /opt/terraform/mirror"},
	define:   defineInstall,
}

func defineInstall(flags *pflag.FlagSet) action {
	dir := flags.String("dir", "", "`folder` of a filesystem mirror, instead of the one that init searches by itself")
	return func(_ context.Context, stdout, stderr io.Writer) error {
		mirror := *dir
		var cliConfigs []string
		if mirror == "" {
			var err error
			if mirror, cliConfigs, err = userFiles(); err != nil {
				return fmt.Errorf("%w. Name a folder with --dir", err)
			}
		}
		path, replaced, err := copySelf(mirror)
		if err != nil {
			return fmt.Errorf("installing into %s: %w", mirror, err)
		}
		fmt.Fprintf(stdout, "Installed %s %s as %s\n", release.Address, release.Version, path)
		if replaced {
			fmt.Fprintf(stderr, replacedNote, release.Address)
		}
		for _, config := range cliConfigs {
			if hidesMirror(config, mirror) {
				fmt.Fprintf(stderr, hiddenNote, config, filepath.ToSlash(mirror), release.Address)
			}
		}
		return nil
	}
}

const replacedNote = `
This replaced another build of the same version, whose checksum is in the .terraform.lock.hcl of each folder that used it.
There, delete the block for %s from that file, and run init again.
`

const hiddenNote = `
%s has a provider_installation block, so init searches only what that lists. Add this to the block:

  filesystem_mirror {
    path    = %q
    include = [%[3]q]
  }

If the block has a direct or network_mirror method, add exclude = [%[3]q] to it.
`

// userFiles returns the mirror that both Terraform and OpenTofu search unless told otherwise, and the files that may
// tell them so.
func userFiles() (mirror string, cliConfigs []string, err error) {
	base, err := os.UserHomeDir()
	folder, files := ".terraform.d", []string{".terraformrc", ".tofurc"}
	if runtime.GOOS == "windows" {
		base, err = os.UserConfigDir()
		folder, files = "terraform.d", []string{"terraform.rc", "tofu.rc"}
	}
	mirror = filepath.Join(base, folder, "plugins")
	if chosen := os.Getenv("TF_CLI_CONFIG_FILE"); chosen != "" {
		return mirror, []string{chosen}, err
	}
	for _, name := range files {
		cliConfigs = append(cliConfigs, filepath.Join(base, name))
	}
	return mirror, cliConfigs, err
}

var installationBlock = regexp.MustCompile(`(?m)^\x{feff}?\s*provider_installation\b`)

func hidesMirror(cliConfig, mirror string) bool {
	// Init ignores a file that it cannot read.
	text, _ := os.ReadFile(cliConfig) //nolint:gosec // The user's own file.
	return installationBlock.Match(text) && !bytes.Contains(text, []byte(filepath.ToSlash(mirror)))
}

// copySelf puts the running program into a mirror's unpacked layout, and reports whether another build was there.
func copySelf(mirror string) (path string, replaced bool, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", false, err
	}
	program, err := os.ReadFile(self) //nolint:gosec // The path is this process's own.
	if err != nil {
		return "", false, err
	}
	path = filepath.Join(mirror, release.Address, release.Version, runtime.GOOS+"_"+runtime.GOARCH, release.Program+"_v"+release.Version)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	previous, err := os.ReadFile(path) //nolint:gosec // The user chose the folder.
	if bytes.Equal(previous, program) {
		return path, false, nil
	}
	return path, err == nil, writeProgram(path, program)
}

// writeProgram replaces the file in one step, since a running plan may be using it.
//
//nolint:gosec // A program must be executable, also for the other users of a shared mirror.
func writeProgram(path string, program []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	partial := path + ".partial"
	err := os.WriteFile(partial, program, 0o755)
	if err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(partial))
	}
	return nil
}
