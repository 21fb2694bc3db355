package testenv

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// Conda installs packages from conda-forge into a cached prefix, and returns the prefix. A spec is a package such as
// "openjdk=8"; after the first, it may also be a micromamba flag such as "--no-deps".
func Conda(ctx context.Context, specs ...string) (string, error) {
	name, _, _ := strings.Cut(specs[0], "=")
	return Cached(ctx, CacheKey(name, specs...), func(dir string) error {
		micromamba, err := exec.LookPath("micromamba")
		if err != nil {
			return fmt.Errorf(`installing %s needs micromamba: get it with "brew install micromamba", or as `+
				"https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html describes: %w", name, err)
		}
		// micromamba refuses a prefix that exists and is not an environment, but takes an empty one.
		args := slices.Concat([]string{"create", "--yes", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}, specs)
		return RunStep("installing "+specs[0]+" from conda-forge", exec.CommandContext(ctx, micromamba, args...))
	})
}
