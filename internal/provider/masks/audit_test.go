package masks_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/memory"
)

func example(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile("../../../examples/" + path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func rangerAccess(label, tables string, rules ...string) string {
	resource := fmt.Sprintf("resource {\ndatabases = [\"shop\"]\ntables = [%q]\ncolumns = [\"*\"]\n}", tables)
	return block("ranger_policy", label, append([]string{`service = "hive"; name = "` + label + `"`, resource}, rules...)...)
}

func rule(kind, who string) string {
	return kind + " {\n" + who + "\npermissions = [\"select\"]\n}"
}

func grant(label, table, kind, principal string) string {
	return block("grant", label, fmt.Sprintf("database = \"shop\"\ntable = %s\nprincipal_type = %q\nprincipal = %s\nprivileges = [\"SELECT\"]", table, kind, principal))
}

func TestTheExamplesOfTheGuide(t *testing.T) {
	s := newSite(t)
	parts := []string{
		example(t, "resources/metastore_mask_policy/resource.tf"), example(t, "guides/masking/customers.tf"), example(t, "guides/masking/contacts.tf"),
		rangerAccess("shop", "*", rule("allow", `groups = ["analysts", "fraud"]`)),
	}
	s.Declare(parts...).Apply()
	says(t, s.run(0, "who-can-read", "shop.customers.email"), strings.Join(strings.Fields(example(t, "guides/masking/answer.txt")), " "))

	s.Declare(append(parts, example(t, "data-sources/metastore_who_can_read/data-source.tf"), example(t, "data-sources/metastore_trino_rules/data-source.tf"))...).Apply()
	if got := fmt.Sprint(s.Output("see_emails")); got != "[tester fraud]" {
		t.Errorf("see_emails is %s", got)
	}
	says(t, fmt.Sprint(s.Output("trino_rules")), `"name": "email"`, "contains(current_groups(), 'fraud')")

	s.Write("metastore-rules.hcl", example(t, "guides/masking/metastore-rules.hcl"))
	parts[0] = strings.Replace(parts[0], `["fraud"]`, `["fraud", "analysts"]`, 1)
	says(t, s.run(2, "review", "--dir", s.Dir, s.Declare(parts...).MustPlan().Save()), "analysts would see customers.email in the clear")
}

func TestWhoCanReadFollowsRolesAndViews(t *testing.T) {
	s := newSite(t)
	member := func(label, role, kind, principal string) string {
		return block("role_member", label, fmt.Sprintf("role = metastore_role.%s.name\nprincipal_type = %q\nprincipal = %s", role, kind, principal))
	}
	s.Declare(piiPolicy, customers(emailIsPII, afterPolicy), contacts(),
		view("dump", "SELECT CAST(to_json(struct(*)) AS string) AS j FROM shop.contacts", "depends_on = [metastore_view.contacts]"),
		view("gmail", "SELECT id FROM shop.customers WHERE email LIKE '%@gmail.com'", "depends_on = [metastore_table.customers]"),
		block("role", "reporting", `name = "reporting"`), block("role", "bi", `name = "bi"`),
		member("bi", "reporting", "role", "metastore_role.bi.name"), member("ann", "bi", "user", `"ann"`),
		grant("dump", "metastore_view.dump.name", "role", "metastore_role.reporting.name"), grant("gmail", "metastore_view.gmail.name", "user", `"eve"`),
		block("ranger_role", "staff", `name = "staff"; groups = ["analysts"]`),
		rangerAccess("customers", "cust*", rule("allow", "roles = [metastore_ranger_role.staff.name]"), rule("deny", `groups = ["contractors"]`)),
	).Apply()
	answer := s.run(0, "who-can-read", "Shop.Customers.EMAIL")
	says(t, answer, "Metastore grants", "user ann", "reads shop.dump.j in the clear, through the view shop.contacts, then shop.dump, by SELECT on shop.dump, "+
		"as a member of role bi, which is in reporting",
		"Ranger hive", "group analysts", `masked with MASK_HASH, by the policy "customers", as a member of role staff, but not for group contractors`,
		"group fraud who is also in role staff", "in the clear")
	says(t, answer, "filter, join, group or sort by them: shop.gmail", "Not asked: Sentry", "Not asked: Trino's file-based rules", "Not asked: the file storage")
	if strings.Contains(answer, "user eve") {
		t.Errorf("a view that only filters gives no sight:\n%s", answer)
	}
	says(t, s.run(0, "who-can-read", "shop.customers"), "user tester", "reads all of shop.customers in the clear", "user eve", "reads shop.gmail.id")
	says(t, s.run(1, "who-can-read", "shop.customers.mail"), `no column "mail"`)
	says(t, s.run(1, "who-can-read", "shop"), "needs one table or column")

	s.Server.At("Grants").Always().Fail(memory.Refusal("no"))
	var partial struct {
		Readers  []struct{ System string }
		NotAsked []struct {
			System string
			Failed bool
		} `json:"not_asked"`
	}
	if err := json.Unmarshal([]byte(s.run(2, "who-can-read", "shop.customers.email", "--format", "json")), &partial); err != nil {
		t.Fatal(err)
	}
	says(t, fmt.Sprint(partial), "{Ranger hive}", "{metastore grants true}")
}

func TestReviewSaysWhoGainsOrLosesSight(t *testing.T) {
	everyone := rangerAccess("shop", "*", rule("allow", `groups = ["public"]`), rule("deny", `groups = ["contractors"]`))
	base := []string{piiPolicy, customers(emailIsPII, afterPolicy), everyone}
	with := func(i int, part string) []string {
		parts := append([]string{}, base...)
		if i < len(parts) {
			parts[i] = part
			return parts
		}
		return append(parts, part)
	}
	s := newSite(t)
	s.Declare(base...).Apply()
	for name, c := range map[string]struct{ parts, want []string }{
		"a grant": {with(3, grant("bob", `"customers"`, "user", `"bob"`)),
			[]string{"user bob", "gains clear sight of shop.customers.email (pii=email), in metastore grants by SELECT on shop.customers"}},
		"a view": {with(3, contacts()), []string{"everyone", "gains masked sight of shop.contacts.address", "group fraud", "gains clear sight of shop.contacts.address"}},
		"the end of a denial": {with(2, rangerAccess("shop", "*", rule("allow", `groups = ["public"]`))),
			[]string{"group contractors", "gains masked sight of shop.customers.email"}},
		"another exception": {with(0, strings.Replace(piiPolicy, "fraud", "analysts", 1)),
			[]string{"group analysts", "gains clear, in place of masked, sight", "group fraud", "loses clear, and keeps masked, sight"}},
		"the end of a tag":     {with(1, customers(`allow_changes = ["tag_removed:email"]`)), []string{"everyone", "gains clear, in place of masked, sight of shop.customers.email"}},
		"a new tag":            {with(1, customers(`column_tags = { email = { pii = "email" }, id = { pii = "id" } }`)), []string{"everyone", "loses clear, and keeps masked, sight of shop.customers.id"}},
		"the end of an access": {base[:2], []string{"everyone", "loses masked sight", "group fraud", "loses clear sight"}},
		"a rename":             {with(1, strings.Replace(customers(emailIsPII), `name = "customers"`, `name = "clients"`, 1)), nil},
	} {
		plan := s.Declare(c.parts...).MustPlan().Save()
		for _, how := range []string{"--offline", "--offline=false"} {
			report := s.run(0, "review", how, "--dir", s.Dir, plan)
			if c.want != nil {
				says(t, name+" "+how+"\n"+report, append([]string{"Sight of tagged columns"}, c.want...)...)
			} else if strings.Contains(report, " sight of") {
				t.Errorf("%s changes nobody's sight:\n%s", name, report)
			}
		}
	}
}

func TestTrinosRulesMustComeAfterANewTag(t *testing.T) {
	rules := func(more string) string {
		return `data "metastore_trino_rules" "all" {
			mask_policies = [{ tag = "pii", databases = ["shop"], mask = "null" }]
			access        = [{ databases = ["shop"], groups = ["public"], privileges = ["select"] }]
			row_filters   = [{ databases = ["shop"], users = ["o'neil"], filter = "password = 'hunter2'" }]
			` + more + `
		}
		output "rules" { value = data.metastore_trino_rules.all.json }`
	}
	s := newSite(t)
	s.Declare(customers(emailIsPII), rules("")).PlanFails("metastore_table shop.customers", "shop.customers.email", "depends_on = [metastore_table.NAME]")
	s.Declare(customers(emailIsPII), rules("depends_on = [metastore_table.customers]")).Apply()
	says(t, fmt.Sprint(s.Output("rules")), `(NOT (current_user IN ('o''neil')) OR (password = 'hunter2'))`, `"name": "email", "mask": "NULL"`)

	t.Log("a hash is left to the table inside a view, but not inside a materialized one")
	for name, kind := range map[string]meta.TableType{"plain": meta.VirtualView, "stored": meta.MaterializedView} {
		s.CreateTable(&meta.Table{
			Database: "shop", Name: name, Type: kind, Owner: "dba", Columns: []meta.Column{{Name: name, Type: "string"}}, ViewOriginalText: "SELECT email FROM shop.customers",
		})
	}
	hashing := fmt.Sprint(s.Declare(customers(emailIsPII), strings.Replace(rules(""), `"null"`, `"hash"`, 1)).MustPlan().Output("rules"))
	if !strings.Contains(hashing, `"name": "stored"`) || strings.Contains(hashing, `"name": "plain"`) {
		t.Errorf("the rules are %s", hashing)
	}

	both := customers(`column_tags = { email = { pii = "email" }, id = { pii = "id" } }`)
	plan := s.Declare(both, rules(`ahead = { "shop.customers.id" = "pii=id" }`)).MustPlan()
	says(t, fmt.Sprint(plan.Output("rules")), `"name": "id", "mask": "NULL"`)
}

func TestAFailedReadIsNeitherAMaskNorNobody(t *testing.T) {
	s := newSite(t)
	exceptStaff := strings.Replace(piiPolicy, `groups = ["fraud"]`, "roles = [metastore_ranger_role.staff.name]", 1)
	parts := []string{
		block("ranger_role", "staff", `name = "staff"; groups = ["analysts"]`), exceptStaff, customers(emailIsPII, afterPolicy),
		rangerAccess("shop", "*", rule("allow", `groups = ["analysts"]`)),
	}
	s.Declare(parts...).Apply()

	t.Log("Ranger does not show who is in the role that is an exception")
	direct := s.admin.URL
	address, _ := url.Parse(direct)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/roles") {
			http.Error(w, "no", http.StatusForbidden)
			return
		}
		httputil.NewSingleHostReverseProxy(address).ServeHTTP(w, r)
	}))
	defer proxy.Close()
	s.admin.URL = proxy.URL
	says(t, s.run(2, "who-can-read", "shop.customers.email"), "group analysts reads shop.customers.email in the clear")
	s.admin.URL = direct

	t.Log("the metastore does not show its grants")
	s.Server.At("Grants").Always().Fail(memory.Refusal("no"))
	says(t, s.run(2, "who-can-read", "shop.customers.email"), "The answer is incomplete")
	plan := s.Declare(append(parts, `data "metastore_who_can_read" "all" {
		database = "shop"
		table    = "customers"
	}
	output "is_null" { value = data.metastore_who_can_read.all.readers == null }`)...).MustPlan()
	says(t, fmt.Sprint(plan.Output("is_null")), "true")

	t.Log("a review cannot read the table that a new policy opens")
	s.Write("metastore-rules.hcl", example(t, "guides/masking/metastore-rules.hcl"))
	saved := s.Declare(append(parts, rangerAccess("more", "cust*", rule("allow", `users = ["bob"]`)))...).MustPlan().Save()
	s.Server.At("Table", "Tables").Always().Fail(memory.Refusal("no"))
	says(t, s.run(2, "review", "--dir", s.Dir, saved), "would not show shop.customers")
}
