package glue_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/gluetest"
)

func TestCheckFindsGlueByFlagsVariablesAndProfiles(t *testing.T) {
	a := newAccount(t)
	says(t, command(t, 0, "check", "--glue-endpoint", a.URL, "--glue-catalog-id", "123456789012"),
		"AWS Glue Data Catalog in eu-west-1, at "+a.URL, "AWS credentials from EnvConfigCredentials", "123456789012; databases:")
	says(t, command(t, 1, "check", "--glue-endpoint", a.URL, "--uris", "thrift://127.0.0.1:1"), "both a metastore", "Keep one")
	says(t, command(t, 1, "check", "--glue-endpoint", a.URL, "--catalog", "hive"), "set catalog_id")
	says(t, command(t, 1, "check", "--glue-endpoint", strings.TrimPrefix(a.URL, "http://")), "must be a URL")
	says(t, command(t, 2, "export", "--target", "glue", "--grants", "--database", "a", "--out", t.TempDir()), "no access rules")

	// What is set explicitly wins over the environment, and two variables do not choose between themselves.
	lake := New(t)
	t.Setenv("METASTORE_GLUE_ENDPOINT", a.URL)
	says(t, command(t, 0, "check"), "AWS Glue")
	says(t, command(t, 0, "check", "--uris", lake.URI), "Hive Metastore")
	t.Setenv("HIVE_METASTORE_URIS", lake.URI)
	says(t, command(t, 1, "check"), "both a metastore")
	says(t, command(t, 0, "check", "--glue"), "AWS Glue")
	says(t, command(t, 0, "check", "--glue=false"), "Hive Metastore")

	profiles := filepath.Join(t.TempDir(), "config")
	lake.Must(os.WriteFile(profiles, []byte("[profile lake]\nregion = us-east-2\naws_access_key_id = testing\naws_secret_access_key = testing\n"), 0o600))
	t.Setenv("AWS_CONFIG_FILE", profiles)
	for _, name := range []string{"AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"} {
		t.Setenv(name, "")
	}
	says(t, command(t, 0, "check", "--glue-profile", "lake"), "in us-east-2", "SharedConfigCredentials")
	says(t, command(t, 1, "check", "--glue-profile", "lak"), "cannot load the AWS configuration", "lak")
	says(t, command(t, 1, "check", "--glue"), "no AWS region")
	says(t, command(t, 1, "check", "--glue-region", "eu-west-1"), "no AWS credentials")
}

func TestTheExamples(t *testing.T) {
	t.Parallel()
	var examples string
	for _, path := range []string{"guides/glue/main.tf", "data-sources/metastore_glue_policy_document/data-source.tf"} {
		text, err := os.ReadFile(InRepository(t, "examples", path))
		if err != nil {
			t.Fatal(err)
		}
		examples += string(text)
	}
	a := newAccount(t)
	local := strings.NewReplacer("glue {", "glue {\nendpoint = \""+a.URL+"\"", `= "shop"`, `= "`+a.db+`"`)
	Run(t, resource.TestStep{
		Config: local.Replace(examples),
		Check: resource.ComposeTestCheckFunc(
			resource.TestMatchOutput("analysts_policy", regexp.MustCompile(
				`"Resource":\["\S+:123456789012:catalog","\S+:database/sales","\S+:table/sales/daily_\*","\S+:table/sales/orders"\]`)),
			resource.TestCheckResourceAttrWith("data.metastore_glue_policy_document.developers", "json", gluetest.CheckPolicy),
			Then(func() {
				a.has("the location", a.table("orders").At("StorageDescriptor", "Location"), "s3://lake/warehouse/"+a.db+".db/orders")
			})),
	})
}
