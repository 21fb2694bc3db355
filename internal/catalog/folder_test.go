package catalog

import (
	"testing"

	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

func TestTwoPlannedTablesGetOneVerdictInEitherOrder(t *testing.T) {
	claim := func(name string, deletes bool, allowedSubject string) folderClaim {
		return folderClaim{
			Folder: evolve.Folder{Table: meta.NewName("shop", name), Location: "/lake/t", Deletes: deletes}, isNew: true, isJudged: true,
			allowed: func(f finding.Finding) bool { return f.Subject == allowedSubject },
		}
	}
	renamed, byDefault := claim("a", false, ""), claim("b", false, "")
	renamed.isNew, renamed.isJudged, byDefault.Default = false, false, true
	for name, c := range map[string]struct {
		a, b folderClaim
		want finding.Level
	}{
		"both external":         {claim("a", false, ""), claim("b", false, ""), finding.Warning},
		"one managed":           {claim("a", true, ""), claim("b", false, ""), finding.Error},
		"the managed allows":    {claim("a", true, "b"), claim("b", false, ""), finding.Warning},
		"the external allows":   {claim("a", true, ""), claim("b", false, "a"), finding.Warning},
		"another is allowed":    {claim("a", true, "c"), claim("b", false, "c"), finding.Error},
		"a renamed one's place": {renamed, byDefault, finding.Error},
	} {
		for _, order := range [][]folderClaim{{c.a, c.b}, {c.b, c.a}} {
			run := folders{claims: map[meta.Name]folderClaim{}}
			// An apply plans each table again.
			first := append(run.enter(order[0], nil), run.enter(order[0], nil)...)
			second := run.enter(order[1], nil)
			if len(first) > 0 || len(second) != 1 || second[0].Level != c.want {
				t.Errorf("%s, with %s first: got %v and %+v", name, order[0].Table, first, second)
			}
		}
	}
}
