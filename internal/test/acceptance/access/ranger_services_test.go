package access_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/rangertest"
)

const hdfsInRanger = `
resource "metastore_ranger_service" "hdfs" {
  name = "lake_hdfs"
  type = "hdfs"
  config = {
    "username"                       = "rangerlookup"
    "fs.default.name"                = "hdfs://lake"
    "hadoop.security.authorization"  = "true"
    "hadoop.security.authentication" = "kerberos"
  }
  secret_config_wo         = { password = "unused" }
  secret_config_wo_version = 1
}
resource "metastore_ranger_policy" "raw" {
  service = metastore_ranger_service.hdfs.name
  name    = "raw"
  resource {
    levels    = { path = ["/lake/Raw"] }
    recursive = true
  }
  allow {
    users       = ["etl"]
    permissions = ["Read", "execute"]
  }
}
`

func startStandIn(t *testing.T) (*rangertest.Admin, string) {
	t.Helper()
	admin := rangertest.StartStandIn(t, []string{"ann", "etl"}, []string{"analysts"})
	return admin, rangerProvider(admin)
}

// trinoInRanger is the documented example, with a password in place of its variable.
func trinoInRanger(t *testing.T, password string) string {
	_, example, _ := strings.Cut(examples(t, "resources/metastore_ranger_service"), "}\n")
	return strings.Replace(example, "var.lookup_password", strconv.Quote(password), 1)
}

func TestRangerServicesOfAnyType(t *testing.T) {
	t.Parallel()
	admin, provider := startStandIn(t)
	config := provider + trinoInRanger(t, "first-secret") + hdfsInRanger
	rotated := provider + strings.Replace(trinoInRanger(t, "second-secret"), "version = 1", "version = 2", 1) + hdfsInRanger
	reads := examples(t, "data-sources/metastore_ranger_service", "data-sources/metastore_ranger_services")
	refuses := func(from, to string, phrases ...string) resource.TestStep {
		return resource.TestStep{Config: strings.Replace(config, from, to, 1), PlanOnly: true, ExpectError: acctest.Says(phrases...)}
	}
	acctest.Run(t,
		refuses(`"jdbc.url" `, `"jdbc.uri" `, "A trino service needs these settings", "jdbc.url"),
		resource.TestStep{Config: config, Check: func(state *terraform.State) error {
			acctest.Equal(t, "the password", admin.Password("lake_trino"), "first-secret")
			acctest.Equal(t, "whether state has the password", strings.Contains(fmt.Sprint(state.RootModule().Resources), "first-secret"), false)
			acctest.Equal(t, "the path", fmt.Sprint(stored(admin.PoliciesOf("lake_hdfs"), "raw")["resources"]),
				"map[path:map[isExcludes:false isRecursive:true values:[/lake/Raw]]]")
			return nil
		}},
		imports("metastore_ranger_policy.trino_orders", "lake_trino/orders but cards"),
		refuses("schema  =", "database =", "In a trino service", "catalog > schema > table > column"),
		refuses(`"Read"`, `"select"`, `"select" is not a permission of a hdfs service`),
		resource.TestStep{
			PreConfig: func() {
				admin.EditService("lake_trino", `{"isEnabled": false, "description": "theirs", "configs": {"username": "root",
					"password": "*****", "jdbc.driverClassName": "io.trino.jdbc.TrinoDriver", "jdbc.url": "x", "theirs": "kept"}}`)
				admin.EditPolicy("raw", `{"resources": {"path": {"values": ["/lake/raw"], "isRecursive": true}}}`)
			},
			Config: config + reads,
			ConfigPlanChecks: acctest.BeforeApply(acctest.Updates("metastore_ranger_policy.raw.resource",
				"metastore_ranger_service.trino.config.jdbc.url", "metastore_ranger_service.trino.config.username",
				"metastore_ranger_service.trino.enabled")),
			Check: resource.ComposeTestCheckFunc(
				resource.TestCheckResourceAttr("data.metastore_ranger_service.trino", "config.theirs", "kept"),
				resource.TestCheckNoResourceAttr("data.metastore_ranger_service.trino", "config.password"),
				resource.TestCheckResourceAttr("data.metastore_ranger_services.lake", "names.#", "2"),
				acctest.Then(func() {
					service := stored(admin.Services(), "lake_trino")
					says(t, fmt.Sprint(service), "description:theirs", "isEnabled:true", "theirs:kept", "username:rangerlookup")
					acctest.Equal(t, "the password", admin.Password("lake_trino"), "first-secret")
				})),
		},
		resource.TestStep{Config: rotated, Check: acctest.Then(func() {
			acctest.Equal(t, "the password", admin.Password("lake_trino"), "second-secret")
			admin.AddPolicy(`{"service": "lake_trino", "name": "by hand", "resources": {"trinouser": {"values": ["etl"]}}}`)
		})},
		resource.TestStep{Config: provider, ExpectError: acctest.Says("policies that would go with it", "by hand", "force_destroy")},
		resource.TestStep{Config: provider + strings.Replace(trinoInRanger(t, "third"), `type = "trino"`, "type = \"trino\"\nforce_destroy = true", 1)},
	)
	acctest.Equal(t, "the number of services left", len(admin.Services()), 1)
}

// Cloudera's Hive service has levels for storage handlers, which Apache's lacks.
func TestExportOfAServiceWithLevelsOfItsOwn(t *testing.T) {
	admin, _ := startStandIn(t)
	t.Setenv("METASTORE_RANGER_PASSWORD", rangertest.Password)
	admin.AddPolicy(`{"service": "hive", "name": "all - storage-type, storage-url",
		"resources": {"storage-type": {"values": ["iceberg"]}, "storage-url": {"values": ["*"], "isRecursive": true}},
		"policyItems": [{"users": ["etl"], "accesses": [{"type": "rwstorage", "isAllowed": true}]}]}`)
	out := export(t, 0, "--ranger", "hive", "--ranger-services", "--ranger-url", admin.URL, "--ranger-username", rangertest.Username)
	says(t, out.file("access-ranger", "policies.tf"), "metastore_ranger_service.hive.name", `"storage-url" = ["*"]`, "recursive = true")
	config := out.config("access-ranger")
	acctest.Equal(t, "whether a password is written", strings.Contains(config, "password"), false)
	acctest.Run(t, adopts(config), resource.TestStep{
		Config: strings.Replace(config, `["iceberg"]`, `["iceberg", "kafka"]`, 1),
		Check: acctest.Then(func() {
			acctest.Equal(t, "the levels", fmt.Sprint(admin.Policies()[0]["resources"]), "map[storage-type:map[isExcludes:false "+
				"isRecursive:false values:[iceberg kafka]] storage-url:map[isExcludes:false isRecursive:true values:[*]]]")
		}),
	})
}
