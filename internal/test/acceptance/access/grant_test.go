package access_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv/faultproxy"
)

// grantLake has the table orders.
type grantLake struct {
	*acctest.Lake
	t *testing.T
}

func newGrantLake(t *testing.T) grantLake {
	t.Helper()
	lake := acctest.New(t).WithDatabase()
	lake.CreateTable(lake.Orders())
	return grantLake{lake, t}
}

func (l grantLake) row(user, privilege string) []meta.Grant {
	return []meta.Grant{{
		Object: l.Name("orders"), Principal: meta.Principal{Type: "user", Name: user}, Privilege: privilege, Grantor: meta.Principal{Type: "user", Name: "outside"},
	}}
}

func (l grantLake) grant(user, privilege string) {
	l.Must(l.Outside.Grant(l.t.Context(), l.row(user, privilege)))
}

func (l grantLake) revoke(user, privilege string) {
	l.Must(l.Outside.Revoke(l.t.Context(), l.row(user, privilege), false))
}

// expectRows compares the stored rows at one place, each as "name PRIVILEGE", with "+" for the grant option.
func (l grantLake) expectRows(table, column string, want ...string) {
	l.t.Helper()
	rows, err := l.Outside.Grants(l.t.Context(), l.Name(table), column)
	l.Must(err)
	var got []string
	for _, row := range rows {
		got = append(got, strings.ReplaceAll(row.Principal.Name, l.DB, "$db")+" "+row.Privilege+map[bool]string{true: "+"}[row.GrantOption])
	}
	slices.Sort(got)
	acctest.Equal(l.t, "the grants on "+table+" "+column, got, want)
}

func (l grantLake) hold(table string, want ...string) resource.TestCheckFunc {
	return acctest.Then(func() { l.expectRows(table, "", want...) })
}

func grantTo(label, user, rest string) string {
	return fmt.Sprintf(`resource "metastore_grant" %q {
  principal      = %q
  principal_type = "user"
  database       = "$db"
  table          = "orders"
  %s
}`, label, user, rest)
}

func TestGrantsAreAdditive(t *testing.T) {
	t.Parallel()
	lake := newGrantLake(t)
	proxy := faultproxy.Start(t, lake.Server.Addr)
	lake.URI = proxy.URI
	lake.grant("ops", "UPDATE")
	lake.grant("bi", "select")
	const write = "grant_revoke_privileges"
	base := []string{grantTo("read", "bi", `privileges = ["SELECT"]`), grantTo("write", "bi", `privileges = ["insert"]`)}
	more := lake.Config(append(base, grantTo("beside", "etl", `privileges = ["All"]`))...)
	acctest.Run(t,
		resource.TestStep{Config: lake.Config(base...), Check: lake.hold("orders", "bi INSERT", "bi select", "ops UPDATE")},
		resource.TestStep{
			PreConfig: func() { proxy.Reset(faultproxy.On(write, 1, faultproxy.Action{Fault: faultproxy.LoseReply})) },
			Config:    more,
			Check: acctest.Then(func() {
				acctest.Equal(t, "the number of writes", proxy.Count(write), 1)
				lake.expectRows("orders", "", "bi INSERT", "bi select", "etl DELETE", "etl INSERT", "etl SELECT", "etl UPDATE", "ops UPDATE")
			}),
		},
		imports("metastore_grant.beside", "user/etl/"+lake.DB+".orders"),
		resource.TestStep{
			PreConfig:        func() { lake.revoke("etl", "DELETE") },
			Config:           more,
			ConfigPlanChecks: acctest.BeforeApply(acctest.Updates("metastore_grant.beside.privileges")),
			Check:            lake.hold("orders", "bi INSERT", "bi select", "etl DELETE", "etl INSERT", "etl SELECT", "etl UPDATE", "ops UPDATE"),
		},
		resource.TestStep{
			Config: more, Destroy: true,
			ConfigPlanChecks: acctest.BeforeApply(acctest.Meanwhile(func() { lake.revoke("bi", "INSERT") })),
		},
	)
	lake.expectRows("orders", "", "ops UPDATE")
	acctest.Equal(t, "the number of locks", len(lake.Locks()), 0)
}

func TestGrantImportLetsGoAndFollowsARename(t *testing.T) {
	t.Parallel()
	lake := newGrantLake(t)
	lake.grant("bi", "SELECT")
	lake.grant("bi", "INSERT")
	var heard warnings
	renamed := strings.NewReplacer(`"orders"`, `"Sales"`)
	heard.run(t,
		resource.TestStep{
			Config: lake.Config(grantTo("bi", "bi", `privileges = ["select"]`), grantTo("ids", "bi", "privileges = [\"SELECT\"]\ncolumns = [\"ID\", \"dt\"]"),
				"import {\n to = metastore_grant.bi\n id = \"user/bi/$db.orders\"\n}"),
			ConfigPlanChecks: acctest.BeforeApply(heard.say(t, "NOT revoked", "user bi: INSERT"), heard.say(t, "reads grants on columns")),
			Check:            resource.ComposeTestCheckFunc(lake.hold("orders", "bi INSERT", "bi SELECT"), acctest.Then(func() { lake.expectRows("orders", "id", "bi SELECT") })),
		},
		imports("metastore_grant.ids", "user/bi/"+lake.DB+".orders(id, dt)"),
		resource.TestStep{
			PreConfig: func() { lake.AlterTable("orders", func(table *meta.Table) { table.Name = "sales" }) },
			Config:    lake.Config(renamed.Replace(grantTo("bi", "bi", "privileges = [\"SELECT\"]\nwith_grant_option = true"))),
			Check:     lake.hold("sales", "bi INSERT", "bi SELECT+"),
		},
		resource.TestStep{Config: lake.Config(grantTo("bi", "bi", `privileges = ["SELECT"]`)), ExpectError: acctest.Says("Cannot update grant", ".orders was not found")},
	)
	lake.expectRows("sales", "", "bi INSERT")
}

func TestObjectGrantsAreAuthoritative(t *testing.T) {
	t.Parallel()
	lake := newGrantLake(t)
	lake.grant("ops", "UPDATE")
	lake.grant("payroll_job", "select")
	local := strings.NewReplacer(`"hr"`, `"$db"`, `= "payroll"`, `= "orders"`, `"auditor"`, "metastore_role.auditor.name")
	config := lake.Config(`resource "metastore_role" "auditor" { name = "$db" }`, local.Replace(examples(t, "resources/metastore_object_grants")))
	declared := lake.hold("orders", "$db SELECT", "payroll_job DELETE+", "payroll_job INSERT+", "payroll_job SELECT+", "payroll_job UPDATE+")
	var heard warnings
	heard.run(t,
		resource.TestStep{Config: config, ConfigPlanChecks: acctest.BeforeApply(heard.say(t, "will be revoked", "user ops: UPDATE")), Check: declared},
		imports("metastore_object_grants.payroll", lake.DB+".ORDERS"),
		resource.TestStep{
			PreConfig: func() {
				lake.grant("eve", "ALL")
				lake.revoke("payroll_job", "INSERT")
			},
			Config: config,
			ConfigPlanChecks: acctest.BeforeApply(acctest.Updates("metastore_object_grants.payroll.grant"), heard.say(t, "user eve: DELETE, INSERT"),
				acctest.Meanwhile(func() { lake.grant("late", "SELECT") })),
			ExpectError: acctest.Says("else changed the grant of SELECT to user late", "Nothing was written"),
		},
		resource.TestStep{Config: config, Check: declared},
	)
	lake.expectRows("orders", "")
}

func TestRolesAndMembers(t *testing.T) {
	t.Parallel()
	lake := newGrantLake(t)
	t.Cleanup(func() { _ = lake.Outside.DropRole(context.Background(), lake.DB) })
	ann := meta.RoleMember{Role: lake.DB, Principal: meta.Principal{Type: "user", Name: "ann"}, Grantor: meta.Principal{Type: "user", Name: "outside"}}
	members := func() string {
		listed, err := lake.Outside.RoleMembers(t.Context(), lake.DB)
		lake.Must(err)
		return fmt.Sprint(listed)
	}
	role := strings.Replace(examples(t, "resources/metastore_role"), `= "analyst"`, `= upper("$db")`, 1)
	uses := strings.NewReplacer(`= "analyst"`, "= metastore_role.analyst.name", `"shop"`, `"$db"`).
		Replace(examples(t, "resources/metastore_role_member", "resources/metastore_grant"))
	reads := strings.NewReplacer(`= "admin"`, `= "$db"`, `"team_*"`, `"$db*"`, `"hr"`, `"$db"`, `= "payroll"`, `= "orders"`).
		Replace(examples(t, "data-sources/metastore_role", "data-sources/metastore_roles", "data-sources/metastore_grants"))
	admin := acctest.Then(func() { acctest.Equal(t, "the members", members(), "[{"+lake.DB+" user ann true user tester}]") })
	acctest.Run(t,
		resource.TestStep{Config: lake.Config(role, uses), Check: resource.ComposeTestCheckFunc(admin, lake.hold("orders", "$db SELECT"))},
		imports("metastore_role.analyst", lake.DB),
		imports("metastore_role_member.ann", lake.DB+"/user/ann"),
		resource.TestStep{
			PreConfig:        func() { lake.Must(lake.Outside.RevokeRole(t.Context(), ann, true)) },
			Config:           lake.Config(role, uses, reads),
			ConfigPlanChecks: acctest.BeforeApply(acctest.Updates("metastore_role_member.ann.with_admin_option")),
			Check: resource.ComposeTestCheckFunc(admin,
				resource.TestCheckResourceAttr("data.metastore_role.admin", "members.0.principal", "ann"),
				resource.TestCheckResourceAttr("data.metastore_role.admin", "grants.0.table", "orders"),
				resource.TestCheckResourceAttr("data.metastore_roles.teams", "names.#", "1"),
				resource.TestCheckResourceAttr("data.metastore_grants.payroll", "grants.0.grantor", acctest.User)),
		},
		resource.TestStep{
			PreConfig: func() {
				ann.Principal.Name = "bob"
				lake.Must(lake.Outside.GrantRole(t.Context(), ann))
			},
			Config:      lake.Config(),
			ExpectError: acctest.Says("the member user bob", "force_destroy"),
		},
		resource.TestStep{Config: lake.Config(strings.Replace(role, "}", "force_destroy = true\n}", 1))},
	)
	roles, err := lake.Outside.RoleNames(t.Context())
	lake.Must(err)
	acctest.Equal(t, "whether the role is left", slices.Contains(roles, lake.DB), false)
}
