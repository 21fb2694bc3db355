// Package glue_test runs Terraform and the commands on moto, and on the stand-in in front of it.
package glue_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/cli"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/gluetest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { gluetest.Main(m) }

// account is a database name, and a stand-in of the test's own.
type account struct {
	*gluetest.StandIn
	t  *testing.T
	db string
}

func newAccount(t *testing.T) *account {
	t.Helper()
	return &account{StandIn: gluetest.Start(t), t: t, db: testenv.UniqueName("shop")}
}

// config is a whole configuration, in which $db is the database.
func (a *account) config(parts ...string) string {
	provider := fmt.Sprintf(`provider "metastore" {
  glue {
    endpoint   = %q
    region     = "eu-west-1"
    catalog_id = "123456789012"
    warehouse  = "s3://lake/warehouse"
  }
}
`, a.URL)
	return provider + strings.ReplaceAll(strings.Join(parts, "\n"), "$db", a.db)
}

// table reads a table from moto.
func (a *account) table(name string) gluetest.Object {
	a.t.Helper()
	return gluetest.Moto(a.t, "GetTable", `{"DatabaseName": %q, "Name": %q}`, a.db, name)["Table"].(map[string]any)
}

func (a *account) has(what string, got, want any) {
	a.t.Helper()
	Equal(a.t, what, got, want)
}

// command runs the binary's command line in this process, and returns all that it printed.
func command(t *testing.T, status int, args ...string) string {
	t.Helper()
	var output bytes.Buffer
	if got := cli.Run(t.Context(), args, &output, &output); got != status {
		t.Fatalf("%v: exit status %d, want %d\n%s", args, got, status, &output)
	}
	return output.String()
}

func says(t *testing.T, output string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !Says(phrase).MatchString(output) {
			t.Errorf("%q is missing from:\n%s", phrase, output)
		}
	}
}
