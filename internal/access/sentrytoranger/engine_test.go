//go:build access

package sentrytoranger_test

import (
	"strings"
	"testing"

	"terraform-provider-metastore/internal/test/testenv"
)

func TestRangersEngineAllowsWhatSentryDid(t *testing.T) {
	column := func(name string) map[string]string {
		resource := map[string]string{}
		for i, part := range strings.Split(name, ".") {
			resource[[]string{"database", "table", "column"}[i]] = part
		}
		return resource
	}
	url := func(url string) map[string]string { return map[string]string{"url": url} }
	cases := []struct {
		user, group, access string
		resource            map[string]string
		allowed             bool
	}{
		{"root", "", "drop", column("hr"), true},
		{"root", "", "write", url("s3a://any/where"), true},
		{"ann", "bi", "select", column("shop.orders.id"), true},
		{"ann", "bi", "select", map[string]string{"database": "shop", "udf": "f"}, true},
		{"ann", "bi", "update", column("shop.orders"), false},
		{"ann", "bi", "select", column("hr.staff.name"), true},
		{"ann", "bi", "select", column("hr.staff.pay"), false},
		{"eve", "guests", "select", column("shop.orders.id"), false},
		{"job", "etl", "update", column("shop.orders"), true},
		{"job", "etl", "select", column("shop.orders.id"), false},
		{"job", "etl", "drop", column("hr"), false},
		{"job", "etl", "read", url("hdfs://lake/raw"), true},
		{"job", "etl", "write", url("hdfs://lake/raw/2026/01"), true},
		{"job", "etl", "read", url("hdfs://lake/raw2"), false},
		{"job", "etl", "read", url("hdfs://lake/archive"), false},
	}
	result := convert(t)
	asked := testenv.RangerCase{Policies: result.Policies, Roles: result.Roles}
	for _, c := range cases {
		asked.Questions = append(asked.Questions, testenv.RangerQuestion{User: c.user, Groups: []string{c.group}, Access: c.access, Resource: c.resource})
	}
	verdict, err := testenv.JudgeWithRanger(t.Context(), asked)
	if refusals := strings.Join(verdict.Refusals, ""); err != nil || refusals != "" {
		t.Fatal(err, refusals)
	}
	for i, c := range cases {
		if verdict.Answers[i].Allowed != c.allowed {
			t.Errorf("wrong answer to %+v", c)
		}
	}
}
