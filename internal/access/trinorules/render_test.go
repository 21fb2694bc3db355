package trinorules_test

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/access/trinorules"
	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
)

type rendered struct {
	User, Group, Schema, Table, Filter string
	Privileges                         []string
	Columns                            []struct {
		Name, Mask string
		Allow      *bool
	}
}

var (
	lookahead = regexp.MustCompile(`\(\?=(.*?)\(\?!\[\^\$\]\)\)`)
	compiled  = map[string]*regexp.Regexp{}
)

// matches is Java's Matcher.matches for the expressions of the rules. Go lacks lookaheads, so each is matched by itself.
func matches(expression, name string) bool {
	for _, ahead := range lookahead.FindAllStringSubmatch(expression, -1) {
		if before, _, _ := strings.Cut(name, "$"); !matches(ahead[1], before) {
			return false
		}
	}
	if compiled[expression] == nil {
		compiled[expression] = regexp.MustCompile("^(?:" + lookahead.ReplaceAllString(expression, "") + ")$")
	}
	return expression == "" || compiled[expression].MatchString(name)
}

func render(t *testing.T, rules trinorules.Rules) (firstMatch func(user string, groups []string, database, table string) rendered, _ error) {
	t.Helper()
	if err := rules.Problems().Err(); err != nil {
		t.Fatal(err)
	}
	text, err := rules.JSON()
	if err != nil {
		return nil, err
	}
	var file struct{ Tables []rendered }
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		t.Fatal(err)
	}
	return func(user string, groups []string, database, table string) rendered {
		for _, r := range file.Tables {
			isMember := r.Group == "" || slices.ContainsFunc(groups, func(group string) bool { return matches(r.Group, group) })
			if matches(r.Schema, database) && matches(r.Table, table) && matches(r.User, user) && isMember {
				return r
			}
		}
		return rendered{}
	}, nil
}

func TestTheFirstMatchGivesWhatIsDeclared(t *testing.T) {
	users, groups := []string{"ann", "a.n", "x|ann"}, []string{"g1", "g.", "(g)"}
	databases, tables := []string{"shop", "shop_eu", "hr_eu", "misc"}, []string{"orders", "orders_v", "staff_v", "t"}
	judged := 0
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 3))
		some := func(from ...string) (picked []string) {
			for range 1 + random.IntN(2) {
				picked = append(picked, from[random.IntN(len(from))])
			}
			return slices.Compact(slices.Sorted(slices.Values(picked)))
		}
		scope := func() trinorules.Scope {
			s := trinorules.Scope{Databases: some("*", "shop", "shop*", "*_eu"), Tables: some("*", "orders", "ord*", "*_v", "*s*")}
			if s.Who.Users = some(users...); random.IntN(3) > 0 {
				s.Who = mask.Principals{Groups: some(append(groups, groups[0], mask.Everyone)...)}
			}
			return s
		}
		rules := trinorules.Rules{
			Catalogs: []string{"*"}, IsOpen: true, Filters: []trinorules.RowFilter{{Scope: scope(), SQL: "filtered"}},
			Policies: []mask.Policy{{Tag: "pii", Databases: []string{"*"}, Mask: mask.Mask{Kind: mask.Null}}},
			Tagged:   []mask.Tagged{{Place: mask.Place{Table: meta.NewName("shop_eu", "orders_v"), Column: "email"}, Tag: "pii", IsView: true}},
		}
		for range 1 + random.IntN(5) {
			a := trinorules.Access{Scope: scope(), Privileges: append(some("SELECT", "SELECT", "INSERT", "DELETE"), "SELECT")}
			if random.IntN(4) == 0 {
				a.HiddenColumns = some("card", "pin")
			}
			rules.Access = append(rules.Access, a)
		}
		firstMatch, err := render(t, rules)
		if err != nil {
			if !strings.Contains(err.Error(), "first_rule_wins") {
				t.Fatal(err)
			}
			continue
		}
		judged++
		for i := range 4 * 8 * len(databases) * len(tables) {
			user, database, table := append(users, "axn")[i%4], databases[i/32%4], tables[i/128]
			var member []string
			for bit, group := range groups {
				if i/4>>bit&1 == 1 {
					member = append(member, group)
				}
			}
			isOn := func(s trinorules.Scope) bool {
				return meta.MatchPattern(strings.Join(s.Databases, "|"), database) && meta.MatchPattern(strings.Join(s.Tables, "|"), table)
			}
			var privileges []string
			hidden := []string{"card", "pin"}
			for _, a := range rules.Access {
				isMember := slices.ContainsFunc(a.Who.Groups, func(group string) bool { return group == mask.Everyone || slices.Contains(member, group) })
				if isOn(a.Scope) && (isMember || slices.Contains(a.Who.Users, user)) {
					privileges = append(privileges, a.Privileges...)
					hidden = slices.DeleteFunc(hidden, func(column string) bool { return !slices.Contains(a.HiddenColumns, column) })
				}
			}
			got := firstMatch(user, member, database, table)
			var gotHidden []string
			isMasked := false
			for _, c := range got.Columns {
				if isMasked = isMasked || c.Mask != ""; c.Allow != nil {
					gotHidden = append(gotHidden, c.Name)
				}
			}
			slices.Sort(privileges)
			isRight := slices.Equal(slices.Sorted(slices.Values(got.Privileges)), slices.Compact(privileges))
			if privileges != nil {
				isRight = isRight && slices.Equal(gotHidden, hidden) && isMasked == (database+"."+table == "shop_eu.orders_v") &&
					strings.Contains(got.Filter, "filtered") == isOn(rules.Filters[0].Scope)
			}
			if !isRight {
				t.Fatalf("seed %d: %s in %q has %+v on %s.%s, want %q without %q, under %+v", seed, user, member, got, database, table, privileges, hidden, rules)
			}
		}
	}
	if judged < 15 {
		t.Errorf("only %d sets could be merged", judged)
	}
}

func TestWhatCouldShowATaggedColumnIsClosed(t *testing.T) {
	all := func(who mask.Principals, privileges ...string) trinorules.Access {
		return trinorules.Access{Scope: trinorules.Scope{Databases: []string{"*"}, Tables: []string{"*"}, Who: who}, Privileges: privileges}
	}
	firstMatch, err := render(t, trinorules.Rules{
		Catalogs: []string{"*"}, Policies: []mask.Policy{{Tag: "pii", Databases: []string{"shop*"}, Mask: mask.Mask{Kind: mask.Null}}},
		Access: []trinorules.Access{all(mask.Principals{Users: []string{"ann"}}, "SELECT"), all(mask.Principals{Users: []string{"etl"}}, "SELECT", "OWNERSHIP")},
		Tagged: []mask.Tagged{{Place: mask.Place{Table: meta.NewName("shop", "customers"), Column: "email"}, Tag: "pii"}},
		Known:  []meta.Name{meta.NewName("shop", "customers"), meta.NewName("shop", "orders")},
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, isOpen := range map[string]bool{
		"shop.customers": true, "shop.orders": true, "shop.orders$files": true, "hr.new": true,
		"shop.customers$files": false, "shop.renamed": false, "shop.renamed$files": false, "shop_new.customers": false,
	} {
		database, table, _ := strings.Cut(name, ".")
		for user, want := range map[string]bool{"ann": isOpen, "etl": true} {
			if got := slices.Contains(firstMatch(user, nil, database, table).Privileges, "SELECT"); got != want {
				t.Errorf("%s may read %s: %t", user, name, got)
			}
		}
	}
}

func TestAMaskedColumnMustExistUnlessItIsAhead(t *testing.T) {
	column := func(name string) mask.Tagged {
		return mask.Tagged{Place: mask.Place{Table: meta.NewName("shop", "customers"), Column: name}, Tag: "pii"}
	}
	scope := func(group string) trinorules.Scope {
		return trinorules.Scope{Databases: []string{"*"}, Tables: []string{"*"}, Who: mask.Principals{Groups: []string{group}}}
	}
	firstMatch, err := render(t, trinorules.Rules{
		Catalogs: []string{"*"}, Policies: []mask.Policy{{Tag: "pii", Databases: []string{"*"}, Mask: mask.Mask{Kind: mask.Null}}},
		Access: []trinorules.Access{
			{Scope: scope("staff"), Privileges: []string{"SELECT"}}, {Scope: scope("guests"), Privileges: []string{"SELECT"}, HiddenColumns: []string{"card"}},
		},
		Filters: []trinorules.RowFilter{{Scope: scope(mask.Everyone), SQL: "filtered"}},
		Tagged:  []mask.Tagged{column("card"), column("email"), column("phone")},
		Ahead:   []mask.Tagged{column("phone"), column("mobile")},
	})
	if err != nil {
		t.Fatal(err)
	}
	// Trino denies a query whose filter names a hidden column.
	for group, want := range map[string]string{
		"staff": `((filtered)) AND (true OR "card" IS NULL OR "email" IS NULL)`, "guests": `((filtered)) AND (true OR "email" IS NULL)`,
	} {
		if got := firstMatch("ann", []string{group}, "shop", "customers").Filter; got != want {
			t.Errorf("%s has the filter %s, want %s", group, got, want)
		}
	}
}

// Trino refuses a write to a table with any mask, and an update of one with any filter.
func TestOnlyExceptionsWhoWriteGetRulesWithoutMasks(t *testing.T) {
	scope := func(who mask.Principals) trinorules.Scope {
		return trinorules.Scope{Databases: []string{"*"}, Tables: []string{"*"}, Who: who}
	}
	everyone, etl := mask.Principals{Groups: []string{mask.Everyone}}, mask.Principals{Users: []string{"etl"}}
	firstMatch, err := render(t, trinorules.Rules{
		Catalogs: []string{"*"},
		Policies: []mask.Policy{{
			Tag: "pii", Databases: []string{"*"}, Mask: mask.Mask{Kind: mask.Null}, Except: mask.Principals{Users: []string{"etl", "fay"}, Groups: []string{"loaders"}},
		}},
		Access: []trinorules.Access{
			{Scope: scope(everyone), Privileges: []string{"SELECT"}},
			{Scope: scope(mask.Principals{Users: []string{"ann", "etl"}, Groups: []string{"loaders", "others"}}), Privileges: []string{"INSERT"}},
		},
		Filters: []trinorules.RowFilter{{Scope: scope(everyone), Except: etl, SQL: "filtered"}},
		Tagged:  []mask.Tagged{{Place: mask.Place{Table: meta.NewName("shop", "customers"), Column: "email"}, Tag: "pii"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	for who, want := range map[string][2]bool{
		"etl": {false, false}, "bob loaders": {false, true}, "ann loaders": {false, true}, "fay others": {false, true},
		"ann": {true, true}, "bob others": {true, true}, "fay": {true, true},
	} {
		names := strings.Fields(who)
		if got := firstMatch(names[0], names[1:], "shop", "customers"); [2]bool{got.Columns != nil, strings.Contains(got.Filter, "filtered")} != want {
			t.Errorf("%s has %+v", who, got)
		}
	}
}

func TestAFilterCannotLeaveItsParentheses(t *testing.T) {
	scope := trinorules.Scope{Databases: []string{"*"}, Tables: []string{"*"}, Who: mask.Principals{Groups: []string{"g"}}}
	for sql, isWhole := range map[string]bool{
		"a) OR (true": false, "a /* b": false, "a = 'b": false, "a; b": false, "-- a": false, `a = ')\' -- (`: true, `"a)" = 1`: true,
	} {
		rules := trinorules.Rules{Access: []trinorules.Access{{Scope: scope, Privileges: []string{"SELECT"}}}, Filters: []trinorules.RowFilter{{Scope: scope, SQL: sql}}}
		if err := rules.Problems().Err(); (err == nil) != isWhole {
			t.Errorf("%s: %v", sql, err)
		}
	}
}
