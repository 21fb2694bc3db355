// Package gitops_test runs review and pull on the plans of a real Terraform or OpenTofu.
package gitops_test

import (
	"strings"
	"testing"

	"terraform-provider-metastore/internal/config/release"
	"terraform-provider-metastore/internal/test/acctest"
)

func TestMain(m *testing.M) { acctest.Main(m) }

// shell is a terminal in a configuration's folder, beside a lake.
type shell struct {
	*acctest.Lake
	*acctest.Terminal
	t *testing.T
}

// newShell applies the files.
func newShell(t *testing.T, files map[string]string) *shell {
	t.Helper()
	s := &shell{acctest.New(t), acctest.NewTerminal(t), t}
	s.Env = append(s.Env, "HIVE_METASTORE_URIS="+s.URI)
	for name, content := range files {
		s.Write(name, s.Expand(content))
	}
	s.run(0, "terraform init; terraform apply -auto-approve")
	return s
}

const (
	savePlan  = "terraform plan -out=tfplan; terraform show -json tfplan > plan.json"
	emptyPlan = "terraform plan -detailed-exitcode"
)

// run takes a command line in which $db is the lake's database and $provider the program. The output must have each
// phrase, and none that starts with "!".
func (s *shell) run(status int, line string, phrases ...string) string {
	s.t.Helper()
	output := s.Exits(status, s.Expand(strings.ReplaceAll(line, "$provider", release.Program)))
	for _, phrase := range phrases {
		text, isDenied := strings.CutPrefix(s.Expand(phrase), "!")
		if strings.Contains(output, text) == isDenied {
			s.t.Errorf("%s: want %q in:\n%s", line, s.Expand(phrase), output)
		}
	}
	return output
}

func (s *shell) replace(name, old, with string) {
	s.t.Helper()
	text := s.Read(name)
	if !strings.Contains(text, old) {
		s.t.Fatalf("%s has no %q:\n%s", name, old, text)
	}
	s.Write(name, strings.Replace(text, old, s.Expand(with), 1))
}
