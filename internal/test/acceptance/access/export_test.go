package access_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/cli"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/rangertest"
)

// exported is the result of one run of the export command.
type exported struct {
	t           *testing.T
	dir, output string
}

func export(t *testing.T, status int, args ...string) exported {
	t.Helper()
	return exported{t: t, dir: t.TempDir()}.again(status, args...)
}

// again exports into the same folder.
func (e exported) again(status int, args ...string) exported {
	e.t.Helper()
	var output bytes.Buffer
	if got := cli.Run(e.t.Context(), append([]string{"export", "--out", e.dir}, args...), &output, &output); got != status {
		e.t.Fatalf("%q: exit status %d, want %d\n%s", args, got, status, &output)
	}
	e.output = output.String()
	return e
}

func says(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !acctest.Says(phrase).MatchString(text) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func (e exported) file(folder, name string) string {
	e.t.Helper()
	content, err := os.ReadFile(filepath.Join(e.dir, folder, name))
	if err != nil {
		e.t.Fatal(err)
	}
	return string(content)
}

// requirement names a provider source, which the provider in this process does not have.
var requirement = regexp.MustCompile(`(?ms)^terraform \{.*?^\}`)

// config joins a folder's .tf files, but for the ones named.
func (e exported) config(folder string, without ...string) string {
	e.t.Helper()
	paths, _ := filepath.Glob(filepath.Join(e.dir, folder, "*.tf"))
	var config strings.Builder
	for _, path := range paths {
		text := e.file(folder, filepath.Base(path))
		acctest.Equal(e.t, "the formatted "+path, string(hclwrite.Format([]byte(text))), text)
		if !slices.Contains(without, filepath.Base(path)) {
			config.WriteString(requirement.ReplaceAllString(text, ""))
		}
	}
	return config.String()
}

// adopts expects a configuration to import all of its resources with no change.
func adopts(config string) resource.TestStep {
	return resource.TestStep{Config: config, ConfigPlanChecks: acctest.BeforeApply(acctest.NoChanges())}
}

// blocksAbout keeps the top-level blocks that mention a word.
func blocksAbout(config, word string) string {
	return strings.Join(slices.DeleteFunc(strings.SplitAfter(config, "\n}\n"), func(block string) bool { return !strings.Contains(block, word) }), "")
}

func TestExportOfGrantsAndRoles(t *testing.T) {
	t.Parallel()
	lake, ctx := newGrantLake(t), t.Context()
	user := func(name string) meta.Principal { return meta.Principal{Type: "user", Name: name} }
	team, capitals := meta.Principal{Type: "role", Name: lake.DB}, meta.Principal{Type: "role", Name: lake.DB + "/Leads"}
	for _, role := range []string{team.Name, capitals.Name} {
		lake.Must(lake.Outside.CreateRole(ctx, role, "outside"))
		t.Cleanup(func() { _ = lake.Outside.DropRole(context.Background(), role) })
	}
	for _, member := range []meta.RoleMember{
		{Role: team.Name, Principal: capitals}, {Role: capitals.Name, Principal: user("etl/host@LAKE"), AdminOption: true}, {Role: team.Name, Principal: user(" ann")},
	} {
		member.Grantor = user("outside")
		lake.Must(lake.Outside.GrantRole(ctx, member))
	}
	for _, name := range []string{"odd", "plain"} {
		table := lake.Orders()
		table.Name = name
		lake.CreateTable(table)
	}
	for _, row := range []meta.Grant{
		{Object: lake.Name(""), Principal: capitals, Privilege: "SELECT"},
		{Object: lake.Name("orders"), Principal: team, Privilege: "select"},
		{Object: lake.Name("orders"), Principal: user(`"${etl}"`), Privilege: "All", GrantOption: true},
		{Object: lake.Name("orders"), Principal: user("bi"), Privilege: "SELECT", Column: "dt"},
		{Object: lake.Name("odd"), Principal: user("bi"), Privilege: "SELECT"},
		{Object: lake.Name("odd"), Principal: user("bi"), Privilege: "PEEK"},
	} {
		row.Grantor = user("outside")
		lake.Must(lake.Outside.Grant(ctx, []meta.Grant{row}))
	}

	e := export(t, 0, "--uris", lake.URI, "--database", lake.DB, "--grants", "--roles")
	says(t, e.output, "2 metastore_object_grants", `Skipped grants on `+lake.DB+`.odd: "PEEK" is not a privilege`, `the name " ann" has space`)
	says(t, e.file(lake.DB, "grants.tf"), "depends_on = [metastore_table.orders]")
	// The roles of other tests come and go on the same metastore.
	roles := blocksAbout(e.config("access-roles", "provider.tf"), lake.DB)
	acctest.Equal(t, "the number of roles and members", strings.Count(roles, "import {"), 4)
	lake.Must(lake.Outside.RevokeRole(ctx, meta.RoleMember{Role: team.Name, Principal: user(" ann")}, false))
	acctest.Run(t, adopts(e.config(lake.DB)), resource.TestStep{RefreshState: true, Check: lake.hold("orders", `"${etl}" All+`, "$db select")})
	acctest.Run(t, adopts(lake.Config(roles)))
}

// oddPolicies has what the examples lack.
const oddPolicies = `
resource "metastore_ranger_role" "leads" {
  name        = "team leads"
  admin_roles = [metastore_ranger_role.analyst.name]
}
resource "metastore_ranger_policy" "odd" {
  service       = "hive"
  name          = "1 \"$${odd}\"/name"
  description   = "two\nlines"
  labels        = ["pii", "gdpr"]
  enabled       = false
  audit         = false
  override      = true
  deny_all_else = true
  resource {
    urls      = ["s3a://lake/Raw"]
    recursive = true
  }
  resource {
    databases = ["hr"]
    functions = ["age"]
    excludes  = ["functions"]
  }
  allow {
    roles          = [metastore_ranger_role.leads.name]
    permissions    = ["read"]
    delegate_admin = true
    conditions     = { _expression = ["IS_IN_GROUP('emea')"] }
  }
  allow_exception {
    users       = ["{OWNER}"]
    permissions = ["read"]
  }
}
resource "metastore_ranger_policy" "all_rows" {
  service = "hive"
  zone    = "sales"
  name    = "all rows"
  resource {
    databases = ["zoned"]
    tables    = ["staff"]
  }
  row_filter {
    users  = ["ann"]
    filter = ""
  }
}`

// contents lists Ranger's objects without what it numbers them by.
func contents(objects ...[]rangertest.Object) (lines []string) {
	for _, object := range slices.Concat(objects...) {
		for _, key := range []string{"id", "guid", "version", "resourceSignature", "createTime", "updateTime"} {
			delete(object, key)
		}
		lines = append(lines, fmt.Sprint(object))
	}
	return slices.Sorted(slices.Values(lines))
}

func TestExportOfRanger(t *testing.T) {
	t.Setenv("METASTORE_RANGER_PASSWORD", rangertest.Password)
	admin, provider := startRanger(t)
	args := []string{"--ranger", rangertest.Service, "--ranger-url", admin.URL, "--ranger-username", rangertest.Username}
	var e exported
	var before []string
	acctest.Run(t, resource.TestStep{
		Config: provider + examples(t, "resources/metastore_ranger_policy", "resources/metastore_ranger_role") + oddPolicies,
		Check: acctest.Then(func() {
			before, e = contents(admin.Policies(), admin.Roles()), export(t, 0, args...)
			says(t, e.output, "5 metastore_ranger_policy, 2 metastore_ranger_role\n")
			says(t, e.again(1, args...).output, "access-ranger is not empty")
			first, writes := e.config("access-ranger"), admin.Writes()
			acctest.Equal(t, "the second export", e.again(0, append(args, "--force")...).config("access-ranger"), first)
			acctest.Equal(t, "whether it has the password", strings.Contains(first, rangertest.Password), false)
			acctest.Run(t, adopts(first), resource.TestStep{
				RefreshState: true, PreConfig: func() { acctest.Equal(t, "the number of writes", admin.Writes(), writes) },
			})
		}),
		// The import's own destroy has removed everything.
		ExpectNonEmptyPlan: true,
	})
	acctest.Run(t, resource.TestStep{
		Config: e.config("access-ranger", "imports.tf"),
		Check: acctest.Then(func() {
			acctest.Equal(t, "the rebuilt objects", contents(admin.Policies(), admin.Roles()), before)
			admin.EditPolicy("all rows", `{"validitySchedules": [{"endTime": "2040/01/01 00:00:00"}]}`)
			admin.EditPolicy("shop orders", `{"resources": {"database": {"values": ["shop "]}}}`)
			says(t, export(t, 0, args...).output, "Skipped schedules and conditions of Ranger policy hive@sales/all rows",
				`Skipped Ranger policy hive/shop orders: The database "shop " is empty or has space`, "4 metastore_ranger_policy")
		}),
		ExpectNonEmptyPlan: true,
	})
}

func TestExportSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	for flags, phrase := range map[string]string{
		"--grants --roles":                  "needs --database",
		"--ranger hive":                     "set --ranger-url or METASTORE_RANGER_URL",
		"--sentry-to-ranger hive":           "set --sentry-uris or METASTORE_SENTRY_URIS",
		"--path-acls --database shop":       "set --hdfs-urls or METASTORE_HDFS_URLS",
		"--sentry --sentry-kerberos=sortof": "use true or false",
	} {
		e := export(t, 2, strings.Fields(flags)...)
		says(t, e.output, phrase)
		written, _ := os.ReadDir(e.dir)
		acctest.Equal(t, "the number of files after "+flags, len(written), 0)
	}
}
