package claim_test

import (
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile/claim"
)

func table(name string, act claim.Act) claim.Claim {
	c := claim.InDatabase(claim.Table, meta.NewName("shop", name), act, "table")
	c.Pattern = strings.Contains(name, "*")
	return c
}

func verdict(declarations ...claim.Claim) string {
	var run claim.Registry
	var found []string
	for _, c := range declarations {
		for _, conflict := range run.Add([]claim.Claim{c}) {
			found = append(found, conflict.Code()+map[finding.Level]string{finding.Warning: "?"}[conflict.Level()])
		}
	}
	return strings.Join(found, " ")
}

func TestConflictsDoNotDependOnTheOrder(t *testing.T) {
	database := claim.Claim{Object: claim.Object{Kind: claim.Database, Name: "shop"}, Act: claim.Drop}
	forced, privilege := database, claim.Claim{Object: claim.Object{Kind: "privilege", Name: "x"}, Shared: true}
	forced.Cascades = true
	revoked := privilege
	revoked.Act = claim.Drop
	for name, c := range map[string]struct {
		a, b claim.Claim
		want string
	}{
		"two keep":              {table("a", claim.Keep), table("a", claim.Keep), "claimed_twice"},
		"keep and adopt":        {table("a", claim.Keep), table("a", claim.Adopt), "claimed_twice"},
		"drop and keep":         {table("a", claim.Drop), table("a", claim.Keep), "claimed_and_lost"},
		"drop and create":       {table("a", claim.Drop), table("a", claim.Create), "claimed_and_lost"},
		"drop and rename to":    {table("a", claim.Drop), table("a", claim.RenameTo), "claimed_and_lost"},
		"rename away, create":   {table("a", claim.RenameFrom), table("a", claim.Create), "claimed_and_lost"},
		"two drop":              {table("a", claim.Drop), table("a", claim.Drop), ""},
		"other names":           {table("a", claim.Drop), table("b", claim.Create), ""},
		"unknown adoption":      {table("a", claim.Drop), table("*", claim.Adopt), "claimed_and_lost"},
		"unknown name":          {table("a", claim.Drop), table("*", claim.Create), "claimed_and_lost?"},
		"unknown, nothing goes": {table("a", claim.Keep), table("*", claim.Adopt), ""},
		"forced database":       {forced, table("a", claim.Keep), "claimed_and_lost"},
		"moving out of it":      {forced, table("a", claim.RenameFrom), "claimed_and_lost"},
		"dropped with it":       {forced, table("a", claim.Drop), ""},
		"database not forced":   {database, table("a", claim.RenameFrom), ""},
		"overlapping grants":    {privilege, privilege, "claimed_twice?"},
		"one of them goes":      {privilege, revoked, "claimed_and_lost"},
	} {
		if one, other := verdict(c.a, c.b), verdict(c.b, c.a); one != c.want || other != c.want {
			t.Errorf("%s: got %q, and in the other order %q; want %q", name, one, other, c.want)
		}
	}
}

func TestADeclarationMayReplaceItsOwnObject(t *testing.T) {
	if conflicts := new(claim.Registry).Add([]claim.Claim{table("a", claim.Drop), table("a", claim.Create)}); conflicts != nil {
		t.Errorf("got %v", conflicts)
	}
}

func TestARemovalSparesWhatTheRunMade(t *testing.T) {
	var run claim.Registry
	run.Made([]claim.Claim{table("a", claim.Adopt), table("b", claim.Drop)})
	_ = run.Removing(func(spared func(claim.Object) bool) error {
		if !spared(table("a", claim.Drop).Object) || spared(table("b", claim.Drop).Object) {
			t.Error("only the adopted table is to be spared")
		}
		return nil
	})
}
