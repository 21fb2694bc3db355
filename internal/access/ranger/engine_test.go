//go:build access

package ranger_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"terraform-provider-metastore/internal/access/ranger"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestRangersValidatorAgreesWithCheck(t *testing.T) {
	names := slices.Sorted(maps.Keys(checkCases))
	policies := make([]ranger.Policy, len(names))
	for i, name := range names {
		policies[i] = tablePolicy("orders")
		checkCases[name].change(&policies[i])
	}
	verdict, err := testenv.JudgeWithRanger(t.Context(), testenv.RangerCase{Policies: policies})
	if err != nil {
		t.Fatal(err)
	}
	for i, name := range names {
		c := checkCases[name]
		if want := c.message != "" && !c.warning && !c.stored; want != (verdict.Refusals[i] != "") {
			t.Errorf("%s: Ranger says %q", name, verdict.Refusals[i])
		}
	}
}

func TestRangersEngineIgnoresWhatCheckWarnsOf(t *testing.T) {
	noColumns, prefixMask := tablePolicy("orders"), tablePolicy("prefix")
	delete(noColumns.Resource, ranger.Column)
	asMask(&prefixMask, "card*", masks("MASK", "", "ann"))
	everything, denyAbove := tablePolicy("*"), tablePolicy("denied")
	everything.Allow = selects("bob")
	denyAbove.Resource, denyAbove.Allow, denyAbove.Deny = noColumns.Resource, nil, selects("bob")
	card := map[string]string{"database": "shop", "table": "orders", "column": "card_number"}
	verdict, err := testenv.JudgeWithRanger(t.Context(), testenv.RangerCase{
		Policies:  []ranger.Policy{noColumns, prefixMask, everything, denyAbove},
		Questions: []testenv.RangerQuestion{{User: "ann", Access: "select", Resource: card}, {User: "bob", Access: "select", Resource: card}},
	})
	if want := []testenv.RangerAnswer{{}, {Allowed: true}}; err != nil || !slices.Equal(verdict.Answers, want) || len(slices.Compact(verdict.Refusals)) != 1 {
		t.Errorf("got %+v, %v", verdict, err)
	}
}

// The engine shares one matcher among all policies that have the same pattern, whatever their type.
func TestAWildcardMaskCanDisableOtherPolicies(t *testing.T) {
	starMask := tablePolicy("star")
	asMask(&starMask, "*", masks("MASK", "", "ann"))
	verdict, err := testenv.JudgeWithRanger(t.Context(), testenv.RangerCase{
		Policies: []ranger.Policy{starMask, tablePolicy("orders")},
		Questions: []testenv.RangerQuestion{
			{User: "ann", Access: "select", Resource: map[string]string{"database": "shop", "table": "orders", "column": "id"}},
		},
	})
	if err != nil || !slices.Equal(verdict.Answers, []testenv.RangerAnswer{{}}) {
		t.Errorf("got %+v, %v", verdict, err)
	}
}

// Each of Ranger's own definitions judges every set of up to four of its levels, for each type of policy.
func TestRangersValidatorAgreesOnTheLevelsOfEveryService(t *testing.T) {
	for _, serviceType := range []string{"hive", "trino", "hdfs", "ozone"} {
		verdict, err := testenv.JudgeWithRanger(t.Context(), testenv.RangerCase{Type: serviceType})
		var definition ranger.Definition
		if err = cmp.Or(err, json.Unmarshal(verdict.Definition, &definition)); err != nil {
			t.Fatal(err)
		}
		resources := []ranger.Resource{{}}
		for _, level := range definition.Resources {
			for _, shorter := range resources {
				if len(shorter) < 4 {
					longer := maps.Clone(shorter)
					longer[level.Name] = ranger.Match{Values: []string{"x"}}
					resources = append(resources, longer)
				}
			}
		}
		var policies []ranger.Policy
		for _, resource := range resources[1:] {
			for _, kind := range []ranger.PolicyType{ranger.AccessPolicy, ranger.MaskPolicy, ranger.RowFilterPolicy} {
				policies = append(policies, ranger.Policy{Name: "p", Type: kind, Enabled: true, Audit: true, Resource: resource})
			}
		}
		if verdict, err = testenv.JudgeWithRanger(t.Context(), testenv.RangerCase{Type: serviceType, Policies: policies}); err != nil {
			t.Fatal(err)
		}
		t.Logf("%s: %d policies", serviceType, len(policies))
		for i, p := range policies {
			accepted := verdict.Refusals[i] == ""
			if fits := definition.Check(p).Err() == nil; fits != accepted || serviceType == "hive" && p.FitsHive() != accepted {
				t.Errorf("%s, type %d on %v: Ranger says %.200q", serviceType, p.Type, slices.Sorted(maps.Keys(p.Resource)), verdict.Refusals[i])
			}
		}
	}
}
