package access_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/provider"
	"terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// examples joins the documented examples of resources and data sources, such as "resources/metastore_role".
func examples(t *testing.T, folders ...string) string {
	t.Helper()
	var text strings.Builder
	for _, folder := range folders {
		files, err := filepath.Glob(acctest.InRepository(t, "examples", folder, "*.tf"))
		if err != nil || len(files) != 1 {
			t.Fatalf("%s holds %v: %v", folder, files, err)
		}
		content, err := os.ReadFile(files[0])
		if err != nil {
			t.Fatal(err)
		}
		text.Write(content)
	}
	return text.String()
}

// imports plans an import block for a resource of the step before, which must change nothing.
func imports(address, id string) resource.TestStep {
	return resource.TestStep{ResourceName: address, ImportState: true, ImportStateKind: resource.ImportBlockWithID, ImportStateId: id}
}

// warnings keeps the diagnostics of validations and plans. terraform-plugin-testing shows no warnings.
type warnings struct {
	mutex sync.Mutex
	text  strings.Builder
}

type overheard struct {
	tfprotov6.ProviderServer
	heard *warnings
}

func (o overheard) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	resp, err := o.ProviderServer.PlanResourceChange(ctx, req)
	if err == nil {
		o.heard.add(resp.Diagnostics)
	}
	return resp, err
}

func (o overheard) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	resp, err := o.ProviderServer.ValidateResourceConfig(ctx, req)
	if err == nil {
		o.heard.add(resp.Diagnostics)
	}
	return resp, err
}

func (w *warnings) add(diagnostics []*tfprotov6.Diagnostic) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, diagnostic := range diagnostics {
		w.text.WriteString(diagnostic.Summary + "\n" + diagnostic.Detail + "\n")
	}
}

// run is acctest.Run while listening.
func (w *warnings) run(t *testing.T, steps ...resource.TestStep) {
	t.Helper()
	testenv.UseCLI(t)
	resource.Test(t, resource.TestCase{Steps: steps, ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
		"metastore": func() (tfprotov6.ProviderServer, error) {
			return overheard{providerserver.NewProtocol6(provider.New("test")())(), w}, nil
		},
	}})
}

func (w *warnings) expect(t *testing.T, phrases ...string) {
	t.Helper()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !acctest.Says(phrases...).MatchString(w.text.String()) {
		t.Errorf("the provider did not say %q:\n%s", phrases, &w.text)
	}
}

// say expects the phrases, in order, before a step's apply.
func (w *warnings) say(t *testing.T, phrases ...string) acctest.PlanCheck {
	return acctest.Meanwhile(func() { w.expect(t, phrases...) })
}

const invalid = `
resource "metastore_role" "reserved" { name = "Public" }
resource "metastore_role" "later" { name = "later" }
resource "metastore_grant" "bad" {
  principal      = metastore_role.later.id
  principal_type = "team"
  database       = "shop"
  table          = "orders"
  columns        = []
  privileges     = ["READ"]
}
resource "metastore_ranger_policy" "bad" {
  service = "hive"
  name    = "bad"
  resource {
    databases = ["shop"]
    columns   = ["id"]
    excludes  = ["tables"]
  }
  allow {
    roles       = [metastore_role.later.id]
    permissions = ["insert"]
  }
}
resource "metastore_path_acl" "bad" {
  path = "s3a://bucket/shop"
  mode = "rwx"
  acl  = ["group::r-x", "group:domain users:r-x"]
}
resource "metastore_sentry_role" "bad" {
  name = "bad"
  privilege {
    database = "shop"
    table    = "orders"
    columns  = ["id"]
    actions  = ["insert"]
  }
  privilege {
    database = ""
    actions  = ["select"]
  }
}`

func TestValidateRefuses(t *testing.T) {
	t.Parallel()
	var heard warnings
	heard.run(t, resource.TestStep{Config: invalid, PlanOnly: true, ExpectError: acctest.Says("is built in")})
	for _, phrase := range []string{
		`"team" is not a type`, "columns set must contain at least 1", `"READ" is not a privilege`,
		"Set databases, alone or with tables", `excludes has "tables"`, `"update" covers INSERT`,
		"is not on HDFS", "is not an HDFS mode", "set the mode instead", "permission.pattern", "only select on a column", "must not be blank",
	} {
		heard.expect(t, phrase)
	}
}
