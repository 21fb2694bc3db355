// Package views_test has views derive their columns and break, under Terraform. The tests behind the build tags spark and
// trino have the real engines judge the analyser.
package views_test

import (
	"fmt"
	"strings"
	"testing"

	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

func TestMain(m *testing.M) { Main(m) }

const (
	plan       = "terraform plan -detailed-exitcode"
	apply      = "terraform apply -auto-approve"
	hasChanges = 2
)

// user runs Terraform on one database, through a proxy that counts calls.
type user struct {
	*Lake
	*Terminal
	proxy *faultproxy.Proxy
	t     *testing.T
}

func newUser(t *testing.T) user {
	t.Parallel()
	u := user{Lake: New(t).WithDatabase(), Terminal: NewTerminal(t), t: t}
	u.proxy = faultproxy.Start(t, u.Server.Addr)
	u.URI = u.proxy.URI
	u.declare()
	u.Exits(0, "terraform init")
	return u
}

func (u user) declare(parts ...string) { u.Write("main.tf", Requirement+u.Config(parts...)) }

// sees runs a command, and checks that its output has the phrases in order.
func (u user) sees(status int, command string, phrases ...string) string {
	u.t.Helper()
	output := u.Exits(status, command)
	for i := range phrases {
		phrases[i] = u.Expand(phrases[i])
	}
	if !Says(phrases...).MatchString(output) {
		u.t.Errorf("%s does not say %q:\n%s", command, phrases, output)
	}
	return output
}

// hasColumns reads the server.
func (u user) hasColumns(view, want string) {
	u.t.Helper()
	var columns []string
	for _, c := range u.Table(view).Columns {
		columns = append(columns, strings.TrimSpace(fmt.Sprint(c.Name, " ", c.Type, " ", c.Comment)))
	}
	Equal(u.t, "the columns of "+view, strings.Join(columns, "; "), want)
}
