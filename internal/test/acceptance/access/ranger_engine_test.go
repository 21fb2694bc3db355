//go:build access

package access_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/rangertest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestRangersEngineEnforcesTrinoAndHDFSPolicies(t *testing.T) {
	t.Parallel()
	admin, provider := startStandIn(t)
	judge := func(serviceType, policy string, want []bool, questions ...testenv.RangerQuestion) {
		verdict, err := testenv.JudgeWithRanger(t.Context(), testenv.RangerCase{
			Type: serviceType, Policies: []rangertest.Object{stored(admin.PoliciesOf("lake_"+serviceType), policy)}, Questions: questions,
		})
		if err != nil {
			t.Fatal(err)
		}
		acctest.Equal(t, "the validator's refusals", verdict.Refusals, []string{""})
		acctest.Equal(t, "who is allowed in "+serviceType, attrs.Convert(verdict.Answers, func(a testenv.RangerAnswer) bool { return a.Allowed }), want)
	}
	column := func(group, name string) testenv.RangerQuestion {
		resource := map[string]string{"catalog": "hive", "schema": "shop", "table": "orders", "column": name}
		return testenv.RangerQuestion{User: "ann", Groups: []string{group}, Access: "select", Resource: resource}
	}
	file := func(access, path string) testenv.RangerQuestion {
		return testenv.RangerQuestion{User: "etl", Access: access, Resource: map[string]string{"path": path}}
	}
	acctest.Run(t, resource.TestStep{Config: provider + trinoInRanger(t, "secret") + hdfsInRanger, Check: acctest.Then(func() {
		judge("trino", "orders but cards", []bool{true, false, false}, column("analysts", "id"), column("analysts", "card_number"), column("ops", "id"))
		judge("hdfs", "raw", []bool{true, false, false}, file("read", "/lake/Raw/a/b"), file("write", "/lake/Raw/a"), file("read", "/lake/raw"))
	})})
}
