package cli_test

import (
	"strings"
	"testing"

	"terraform-provider-metastore/internal/cli"
	"terraform-provider-metastore/internal/config/release"
)

func TestCommandLine(t *testing.T) {
	for line, want := range map[string]struct {
		status int
		says   string
	}{
		"":                            {2, "COMMAND [flags]"},
		"--help":                      {0, "install"},
		"help install":                {0, "-dir folder"},
		"help":                        {0, "COMMAND [flags]"},
		"--version":                   {0, release.Version},
		"-version":                    {0, release.Program + " " + release.Version},
		"-v":                          {0, release.Version},
		"check -help":                 {0, "Connection flags:"},
		"who-can-read --help":         {0, "--sentry-uris"},
		"restore --help":              {0, "--ranger-url"},
		"sync-partitions":             {1, "sync-partitions needs --database"},
		"export -h":                   {0, "Examples:"},
		"export -database shop":       {2, "needs --database and --out"},
		"export -out -database":       {2, "needs --database and --out"},
		"export -style=yaml":          {2, "use hcl, sql, dictionary or dbt"},
		"check -tls=maybe":            {2, "neither true nor false"},
		"completion bash":             {0, "__complete"},
		"__complete export --style h": {0, "hcl\nsql"},
		"exprot --out x":              {2, "Did you mean export?"},
		"instal":                      {2, `no command "instal"`},
		"install --into x":            {2, "install --help"},
		"install somewhere":           {2, `"somewhere" is not one`},
	} {
		var output strings.Builder
		status := cli.Run(t.Context(), strings.Fields(line), &output, &output)
		if status != want.status || !strings.Contains(output.String(), want.says) {
			t.Errorf("%q: status %d with %q, want %d with %q", line, status, output.String(), want.status, want.says)
		}
	}
}
