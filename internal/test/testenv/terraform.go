package testenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
)

const cliVariable = "METASTORE_TEST_CLI"

// Terraform returns the path of the terraform on PATH if it is 1.14 or later, else of one from conda-forge.
func Terraform(ctx context.Context) (string, error) {
	return findCLI(ctx, "terraform", 14, "terraform=1.15.5")
}

// Tofu returns the path of the tofu on PATH if it is 1.11 or later, else of one from conda-forge.
func Tofu(ctx context.Context) (string, error) {
	return findCLI(ctx, "tofu", 11, "opentofu=1.11.5")
}

// CLI returns the path of the program that METASTORE_TEST_CLI selects.
func CLI(ctx context.Context) (string, error) {
	switch name := os.Getenv(cliVariable); name {
	case "", "terraform":
		return Terraform(ctx)
	case "tofu":
		return Tofu(ctx)
	default:
		return "", fmt.Errorf("%s is %q: use terraform or tofu", cliVariable, name)
	}
}

// IsTofu reports whether [CLI] is OpenTofu.
func IsTofu() bool {
	return os.Getenv(cliVariable) == "tofu"
}

// UseCLI turns on terraform-plugin-testing's acceptance tests, and makes them run [CLI]. Parallel tests may call it.
func UseCLI(t testing.TB) {
	t.Helper()
	path, err := CLI(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	settings := map[string]string{"TF_ACC": "1", "TF_ACC_TERRAFORM_PATH": path}
	if IsTofu() {
		address, err := impliedAddress()
		if err != nil {
			t.Fatal(err)
		}
		settings["TF_ACC_PROVIDER_HOST"], settings["TF_ACC_PROVIDER_NAMESPACE"] = address[1], address[2]
	}
	if err := setEnv(settings); err != nil {
		t.Fatal(err)
	}
}

// impliedAddress asks [CLI] which host and namespace it assumes for a provider with no source. Nothing is fetched.
var impliedAddress = sync.OnceValues(func() ([]string, error) {
	path, err := CLI(context.Background())
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "implied-address-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := WriteFiles(dir, map[string]string{"main.tf": `provider "metastore" {}`}); err != nil {
		return nil, err
	}
	output, err := exec.Command(path, "-chdir="+dir, "providers").CombinedOutput()
	address := regexp.MustCompile(`provider\[(.+)/(.+)/metastore]`).FindStringSubmatch(string(output))
	if address == nil {
		return nil, errors.Join(err, fmt.Errorf("%s names no provider in:\n%s", path, output))
	}
	return address, nil
})

func findCLI(ctx context.Context, name string, leastMinor int, spec string) (string, error) {
	if path, err := exec.LookPath(name); err == nil && minorVersion(ctx, path) >= leastMinor {
		return path, nil
	}
	prefix, err := Conda(ctx, spec)
	return filepath.Join(prefix, "bin", name), err
}

// minorVersion returns N for a program that calls itself "Terraform v1.N" or "OpenTofu v1.N", else 0.
func minorVersion(ctx context.Context, path string) (minor int) {
	cmd := exec.CommandContext(ctx, path, "version")
	cmd.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1")
	output, _ := cmd.Output()
	var product string
	_, _ = fmt.Sscanf(string(output), "%s v1.%d", &product, &minor)
	return minor
}
