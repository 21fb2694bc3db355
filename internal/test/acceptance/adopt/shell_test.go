package adopt_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform-provider-metastore/internal/cli"
	"terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

// shell is a terminal beside a lake. All that it sends to the metastore goes through the proxy.
type shell struct {
	*acctest.Lake
	*acctest.Terminal
	t     *testing.T
	proxy *faultproxy.Proxy
}

func newShell(t *testing.T, lake *acctest.Lake) *shell {
	t.Helper()
	program, err := testenv.CLI(t.Context())
	lake.Must(err)
	return newShellWith(t, lake, program)
}

func newShellWith(t *testing.T, lake *acctest.Lake, terraform string) *shell {
	t.Helper()
	s := &shell{lake, acctest.NewTerminalWith(t, terraform), t, faultproxy.Start(t, lake.Server.Addr)}
	s.Env = append(s.Env, "HIVE_METASTORE_URIS="+s.proxy.URI)
	return s
}

// exits runs a command line, in which $db is the lake's database, and returns its output.
func (s *shell) exits(status int, line string) string {
	s.t.Helper()
	return s.Exits(status, s.Expand(line))
}

func (s *shell) run(line string) string {
	s.t.Helper()
	return s.exits(0, line)
}

// export runs the command in this process, with the shell's folder as --out.
func (s *shell) export(status int, args ...string) string {
	s.t.Helper()
	var output bytes.Buffer
	args = append([]string{"export", "--uris", s.proxy.URI, "--out", s.Dir}, args...)
	if got := cli.Run(s.t.Context(), args, &output, &output); got != status {
		s.t.Fatalf("%v: exit status %d, want %d\n%s", args, got, status, &output)
	}
	return output.String()
}

func (s *shell) write(name, content string) {
	s.t.Helper()
	s.Write(s.Expand(name), s.Expand(content))
}

// files reads everything under the shell's folder.
func (s *shell) files() map[string]string { return s.readAll(s.Dir) }

func (s *shell) readAll(dir string) map[string]string {
	s.t.Helper()
	files, folder := map[string]string{}, os.DirFS(dir)
	s.Must(fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, name)
		files[name] = string(content)
		return err
	}))
	return files
}

// copyExample copies a folder of examples/, pointed at the test's own database, server and storage.
func (s *shell) copyExample(folder string) {
	s.t.Helper()
	local := strings.NewReplacer(
		`" "shop"`, `" "shop"`, `module "shop"`, `module "shop"`, `"shop`, `"$db`, "database shop", "database $db", "lake/shop", "lake/$db",
		"thrift://hms-dev:9083", s.proxy.URI, "thrift://hms-prod:9083", s.proxy.URI, "s3a://", s.Dir+"/")
	for name, content := range s.readAll(acctest.InRepository(s.t, "examples", folder)) {
		s.write(name, local.Replace(content))
	}
}

const requirement = acctest.Requirement + "provider \"metastore\" {}\n"

// adopts plans and applies a folder, expecting only imports, no write and then an empty plan. It returns the imports' addresses.
func (s *shell) adopts(folder string) []string {
	s.t.Helper()
	text := s.run("cd " + folder + "; terraform init >/dev/null; terraform plan -out=plan; terraform show -json plan >plan.json")
	var plan tfjson.Plan
	s.Must(json.Unmarshal([]byte(s.Read(s.Expand(folder)+"/plan.json")), &plan))
	var addresses []string
	for _, resource := range plan.ResourceChanges {
		if !resource.Change.Actions.NoOp() || resource.Change.Importing == nil {
			s.t.Fatalf("%s is planned as %v, want only an import\n%s", resource.Address, resource.Change.Actions, text)
		}
		addresses = append(addresses, resource.Address)
	}
	if strings.Contains(text, "Warning:") {
		s.t.Errorf("the plan warns:\n%s", text)
	}
	s.run("cd " + folder + "; terraform apply plan; terraform plan -detailed-exitcode")
	s.wroteNothing()
	return slices.Sorted(slices.Values(addresses))
}

func (s *shell) wroteNothing() {
	s.t.Helper()
	methods := s.proxy.Methods()
	if len(methods) == 0 {
		s.t.Error("no call went through the proxy")
	}
	for _, method := range methods {
		if !faultproxy.IsRead(method) {
			s.t.Errorf("%s was called, which is no read", method)
		}
	}
}

func (s *shell) says(output string, phrases ...string) {
	s.t.Helper()
	for _, phrase := range phrases {
		if !acctest.Says(s.Expand(phrase)).MatchString(output) {
			s.t.Errorf("%q is missing from:\n%s", s.Expand(phrase), output)
		}
	}
}
