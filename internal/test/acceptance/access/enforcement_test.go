//go:build access

package access_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/rangertest"
	"terraform-provider-metastore/internal/test/testenv"
)

const rolesAndExceptions = `
resource "metastore_ranger_policy" "staff" {
  service = "hive"
  name    = "staff without pay"
  resource {
    databases = ["hr"]
    tables    = ["staff"]
    columns   = ["pay"]
    excludes  = ["columns"]
  }
  resource {
    databases = ["hr"]
    functions = ["age"]
  }
  allow {
    roles       = [metastore_ranger_role.analyst.name]
    permissions = ["select"]
  }
  allow_exception {
    users       = ["etl"]
    permissions = ["select"]
  }
  deny {
    groups      = ["contractors"]
    permissions = ["select"]
  }
  deny_exception {
    users       = ["ann"]
    permissions = ["select"]
  }
}
resource "metastore_ranger_policy" "landing" {
  service = "hive"
  name    = "landing"
  resource {
    urls      = ["s3a://lake/landing"]
    recursive = true
  }
  allow {
    users       = ["etl"]
    permissions = ["write"]
  }
}`

type rangerCase struct {
	user, groups, access string
	resource             map[string]string
	want                 testenv.RangerAnswer
}

func column(database, table, name string) map[string]string {
	return map[string]string{"database": database, "table": table, "column": name}
}

// expectAnswers puts what the stand-in holds before Ranger's own validator and policy engine.
func expectAnswers(t *testing.T, admin *rangertest.Admin, cases []rangerCase) {
	t.Helper()
	asked := testenv.RangerCase{Policies: admin.Policies(), Roles: admin.Roles()}
	for _, c := range cases {
		asked.Questions = append(asked.Questions, testenv.RangerQuestion{User: c.user, Groups: strings.Fields(c.groups), Access: c.access, Resource: c.resource})
	}
	verdict, err := testenv.JudgeWithRanger(t.Context(), asked)
	if refusals := strings.Join(verdict.Refusals, ""); err != nil || refusals != "" {
		t.Fatal(err, refusals)
	}
	for i, c := range cases {
		if verdict.Answers[i] != c.want {
			t.Errorf("%+v is answered %+v", c, verdict.Answers[i])
		}
	}
}

func TestRangersEngineEnforcesWhatWasApplied(t *testing.T) {
	t.Parallel()
	admin, provider := startRanger(t)
	type on = map[string]string
	type answer = testenv.RangerAnswer
	orders := on{"database": "shop", "table": "orders"}
	cases := []rangerCase{
		{"ann", "analysts", "select", column("shop", "orders", "id"), answer{Allowed: true}},
		{"ann", "analysts", "select", column("shop", "orders_2026", "id"), answer{Allowed: true}},
		{"ann", "analysts", "select", column("shop", "customers", "id"), answer{}},
		{"ann", "analysts", "update", orders, answer{}},
		{"etl", "", "update", orders, answer{Allowed: true}},
		{"cy", "analysts contractors", "select", column("shop", "orders", "id"), answer{}},
		{"ann", "analysts", "select", column("shop", "orders", "card"), answer{Allowed: true, Mask: "MASK_SHOW_LAST_4"}},
		{"dee", "analysts fraud", "select", column("shop", "orders", "card"), answer{Allowed: true, Mask: "MASK_NONE"}},
		{"eve", "analysts emea", "select", orders, answer{Allowed: true, Filter: "region = 'EMEA'"}},
		{"bob", "analysts", "select", column("hr", "staff", "name"), answer{Allowed: true}},
		{"bob", "analysts", "select", column("hr", "staff", "pay"), answer{}},
		{"bob", "analysts", "select", on{"database": "hr", "udf": "age"}, answer{Allowed: true}},
		{"etl", "analysts", "select", column("hr", "staff", "name"), answer{}},
		{"cy", "analysts contractors", "select", column("hr", "staff", "name"), answer{}},
		{"ann", "contractors", "select", column("hr", "staff", "name"), answer{Allowed: true}},
		{"etl", "", "write", on{"url": "s3a://lake/landing/2026"}, answer{Allowed: true}},
		{"etl", "", "write", on{"url": "s3a://lake/other"}, answer{}},
	}
	acctest.Run(t, resource.TestStep{
		Config: provider + examples(t, "resources/metastore_ranger_policy", "resources/metastore_ranger_role") + rolesAndExceptions,
		Check: acctest.Then(func() {
			expectAnswers(t, admin, cases)
		}),
	})
}
