package glueiam_test

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-metastore/internal/access/glueiam"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const prefix = "arn:aws:glue:eu-west-1:123456789012:"

type statement struct {
	Principal        map[string][]string
	Action, Resource []string
}

func statementOf(t rapid.TB, access glueiam.Access) statement {
	t.Helper()
	text, err := access.Document()
	var document struct{ Statement []statement }
	if err == nil {
		err = json.Unmarshal([]byte(text), &document)
	}
	if err != nil {
		t.Fatal(err)
	}
	return document.Statement[0]
}

// allows decides as Glue does: each resource that the action involves must match.
func (s statement) allows(action string, resources ...string) bool {
	// In an ARN "*" matches a slash too.
	flat := strings.NewReplacer("/", "#")
	return slices.Contains(s.Action, "glue:"+action) && !slices.ContainsFunc(resources, func(resource string) bool {
		return !slices.ContainsFunc(s.Resource, func(pattern string) bool {
			matches, _ := path.Match(flat.Replace(pattern), flat.Replace(prefix+resource))
			return matches
		})
	})
}

func TestAPolicyAllowsWhatItsPatternsMatchAndNoMore(t *testing.T) {
	patterns, name := rapid.SliceOfN(rapid.StringMatching(`[aB*]{1,3}( \| [ab*]{1,2})?`), 1, 2), rapid.StringMatching(`[ab]{1,3}`)
	rapid.Check(t, func(t *rapid.T) {
		access := glueiam.Access{Region: "eu-west-1", AccountID: "123456789012", Databases: patterns.Draw(t, "databases"), Write: rapid.Bool().Draw(t, "write")}
		whole := rapid.Bool().Draw(t, "whole")
		if !whole {
			access.Tables = patterns.Draw(t, "tables")
		}
		db, table, s := name.Draw(t, "database"), name.Draw(t, "table"), statementOf(t, access)
		hasDatabase := meta.MatchPattern(strings.Join(access.Databases, "|"), db)
		hasTable := hasDatabase && (whole || meta.MatchPattern(strings.Join(access.Tables, "|"), table))
		for _, c := range []struct {
			action   string
			children []string
			want     bool
		}{
			{"GetDatabase", nil, hasDatabase},
			{"GetPartitions", []string{"table/" + db + "/" + table}, hasTable},
			{"UpdateTable", []string{"table/" + db + "/" + table}, hasTable && access.Write},
			{"GetUserDefinedFunction", []string{"userDefinedFunction/" + db + "/f"}, hasDatabase && whole},
			{"UpdateDatabase", nil, hasDatabase && whole && access.Write},
			{"DeleteDatabase", []string{"table/" + db + "/any", "userDefinedFunction/" + db + "/any"}, hasDatabase && whole && access.Write},
		} {
			if got := s.allows(c.action, append(c.children, "catalog", "database/"+db)...); got != c.want {
				t.Fatalf("%s is allowed: %t, in %v", c.action, got, s.Resource)
			}
		}
	})
}

func TestAResourcePolicyHasItsRegionsPartition(t *testing.T) {
	for region, partition := range map[string]string{
		"eu-west-1": "aws", "cn-north-1": "aws-cn", "us-gov-west-1": "aws-us-gov", "eusc-de-east-1": "aws-eusc",
		"us-iso-east-1": "aws-iso", "us-isob-east-1": "aws-iso-b", "eu-isoe-west-1": "aws-iso-e", "us-isof-south-1": "aws-iso-f",
	} {
		s := statementOf(t, glueiam.Access{Region: region, AccountID: "123456789012", Databases: []string{"a"}, Principals: []string{"210987654321"}})
		if s.Resource[0] != "arn:"+partition+":glue:"+region+":123456789012:catalog" || !slices.Equal(s.Principal["AWS"], []string{"210987654321"}) {
			t.Errorf("got %+v", s)
		}
	}
}

func TestTextThatMeansMoreInAnARNIsRefused(t *testing.T) {
	for says, edit := range map[string]func(*glueiam.Access){
		`"a/b" is not a name`:        func(a *glueiam.Access) { a.Databases = []string{"a/b"} },
		`"${aws:username}" is not`:   func(a *glueiam.Access) { a.Tables = []string{"${aws:username}"} },
		`"sales.orders" is not`:      func(a *glueiam.Access) { a.Tables = []string{"sales.orders"} },
		`"" is not a name`:           func(a *glueiam.Access) { a.Tables = []string{""} },
		"belongs to one catalog":     func(a *glueiam.Access) { a.Region, a.Principals = "*", []string{"210987654321"} },
		`account cannot be "*"`:      func(a *glueiam.Access) { a.AccountID, a.Principals = "*", []string{"210987654321"} },
		"would allow nothing":        func(a *glueiam.Access) { a.Tables = []string{} },
		"12 digits":                  func(a *glueiam.Access) { a.AccountID = "12345678901" },
		"Glue takes no wildcard":     func(a *glueiam.Access) { a.Principals = []string{"arn:aws:iam::123456789012:role/*"} },
		`"eu-west-1:" is not an AWS`: func(a *glueiam.Access) { a.Region += ":" },
	} {
		access := glueiam.Access{Region: "eu-west-1", AccountID: "123456789012", Databases: []string{"a"}}
		edit(&access)
		if _, err := access.Document(); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
