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
	return Cached(ctx, CacheKey(name, specs...), func(dir string) error { return condaInstall(ctx, dir, specs...) })
}

// condaInstall fills a prefix that is empty or does not exist. Packages record the prefix, so it cannot be moved.
func condaInstall(ctx context.Context, prefix string, specs ...string) error {
	micromamba, err := exec.LookPath("micromamba")
	if err != nil {
		return fmt.Errorf(`installing %s needs micromamba: get it with "brew install micromamba", or as `+
			"https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html describes: %w", specs[0], err)
	}
	args := slices.Concat([]string{"create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}, specs)
	return RunStep("installing "+specs[0]+" from conda-forge", exec.CommandContext(ctx, micromamba, args...))
}
