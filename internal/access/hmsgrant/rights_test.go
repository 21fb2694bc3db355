package hmsgrant_test

import (
	"flag"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-metastore/internal/access/hmsgrant"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/testenv"
)

var (
	ann = meta.Principal{Type: "user", Name: "ann"}
	bob = meta.Principal{Type: "user", Name: "Bob"}
)

func TestMain(m *testing.M) {
	// In server_test.go each case is a dozen calls to a real metastore.
	_ = flag.Set("rapid.checks", "40")
	testenv.Main(m)
}

func rightsOn(columns ...string) *rapid.Generator[hmsgrant.Rights] {
	statement := rapid.Custom(func(t *rapid.T) hmsgrant.Statement {
		return hmsgrant.Statement{
			Principal:   rapid.SampledFrom([]meta.Principal{ann, bob}).Draw(t, "principal"),
			Columns:     []string{rapid.SampledFrom(append([]string{""}, columns...)).Draw(t, "column")},
			Privileges:  []string{rapid.SampledFrom([]string{"SELECT", "insert", "All"}).Draw(t, "privilege")},
			GrantOption: rapid.Bool().Draw(t, "option"),
		}
	})
	return rapid.Map(rapid.SliceOfN(statement, 0, 5), func(s []hmsgrant.Statement) hmsgrant.Rights { return hmsgrant.RightsOf(s...) })
}

func TestStatementsGiveTheRightsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rights := rightsOn("id", "note").Draw(t, "rights")
		if again := hmsgrant.RightsOf(rights.Statements()...); !maps.Equal(again, rights) {
			t.Fatalf("%v became %v", rights.Lines(), again.Lines())
		}
	})
}

func TestRoleNames(t *testing.T) {
	for text, name := range map[string]string{" Analyst ": "analyst", "`Analyst`": "Analyst"} {
		if got := hmsgrant.RoleName(text); got != name || hmsgrant.RoleName(hmsgrant.RoleText(got)) != name {
			t.Errorf("%q gave %q", text, got)
		}
	}
	for _, name := range []string{"admin", "public", "none", "", strings.Repeat("r", 129)} {
		if hmsgrant.CheckNewRole(name) == nil {
			t.Errorf("accepted the role %q", name)
		}
	}
}

func TestCheck(t *testing.T) {
	for message, c := range map[string]struct {
		statement        hmsgrant.Statement
		onTable, warning bool
	}{
		"is not a privilege":    {hmsgrant.Statement{Principal: ann, Privileges: []string{"SELECT,INSERT"}}, true, false},
		"legacy mode":           {hmsgrant.Statement{Principal: ann, Privileges: []string{"drop"}}, true, true},
		"ignores groups":        {hmsgrant.Statement{Principal: hmsgrant.NewPrincipal("GROUP", "bi")}, true, true},
		"grants on columns":     {hmsgrant.Statement{Principal: ann, Columns: []string{"id"}}, true, true},
		"need a table":          {hmsgrant.Statement{Principal: ann, Columns: []string{"id"}}, false, false},
		"not reach its tables.": {hmsgrant.Statement{Principal: ann, Privileges: []string{"ALL"}}, false, true},
	} {
		if problems := c.statement.Check(nil, c.onTable); len(problems) != 1 || (problems[0].Level == finding.Warning) != c.warning || !strings.Contains(problems[0].Message, message) {
			t.Errorf("%s: %+v", message, problems)
		}
	}
}
