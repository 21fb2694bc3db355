package convert_test

import (
	"encoding/json"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/cli"
	"terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// convert runs the command on the lake's database, and returns the errors of each table that has any.
func convert(t *testing.T, lake *acctest.Lake, flags ...string) (refusals map[string]string) {
	t.Helper()
	var stdout, stderr strings.Builder
	args := append([]string{"convert", "--uris", lake.URI, "--user", acctest.User, "--database", lake.DB, "--format", "json", "--allow", "reader_misreads"}, flags...)
	if status := cli.Run(t.Context(), args, &stdout, &stderr); status == 1 {
		t.Fatal(stderr.String())
	}
	var report struct {
		Findings []struct{ Level, Object, Message string }
	}
	lake.Must(json.Unmarshal([]byte(stdout.String()), &report))
	refusals = map[string]string{}
	for _, f := range report.Findings {
		if f.Level == "error" {
			refusals[strings.TrimPrefix(f.Object, lake.DB+".")] += f.Message + "\n"
		}
	}
	return refusals
}
