package masks_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/inprocess"
	"terraform-provider-metastore/internal/test/memory"
	"terraform-provider-metastore/internal/test/rangertest"
)

const emailMask = "metastore_mask: shop.customers.email"

func handWritten(name, table, column, more string) string {
	return fmt.Sprintf(`{"service": "hive", "name": %q, "policyType": 1, %s
		"resources": {"database": {"values": ["shop"]}, "table": {"values": [%s]}, "column": {"values": [%q]}},
		"dataMaskPolicyItems": [{"users": ["ann"], "accesses": [{"type": "select", "isAllowed": true}], "dataMaskInfo": {"dataMaskType": "MASK"}}]}`,
		name, more, table, column)
}

func TestAMaskThatDoesNotFitHidesTheValue(t *testing.T) {
	s := newSite(t)
	table := block("table", "customers", `database = "shop"; name = "customers"`, afterPolicy,
		`columns = [{ name = "card", type = "varchar(19)" }, { name = "born", type = "date" }, { name = "home", type = "struct<zip:string,city:string>" }]`,
		`column_tags = { card = { PII = "card", pci = "yes" }, born = { pii = "date" }, "home.zip" = { pii = "zip" } }`)
	parts := view("parts", "SELECT card, substr(card, 1, 4) AS bank, home.zip AS zip, home.city AS city FROM shop.customers", "depends_on = [metastore_table.customers]")
	policy := strings.Replace(piiPolicy, "hash", "show_last_4", 1)
	s.Declare(policy, table, parts).Apply()
	s.wantMasks("shop.customers.born MASK_NULL but fraud", "shop.customers.card MASK_SHOW_LAST_4 but fraud", "shop.customers.home denied but fraud",
		"shop.parts.bank MASK_NULL but fraud", "shop.parts.card MASK_SHOW_LAST_4 but fraud", "shop.parts.zip MASK_SHOW_LAST_4 but fraud")

	before := masksIn(s.admin.Policies())
	s.Declare(policy, table, parts, block("mask_policy", "pci", `service = "hive"; tag = "pci"; databases = ["*"]; mask = "MASK_HASH"`)).Apply()
	if masks := masksIn(s.admin.Policies()); !slices.Contains(masks, "shop.customers.card MASK_NULL") || !slices.Contains(masks, "shop.parts.card MASK_NULL") {
		t.Errorf("two policies on one column give %q", masks)
	}
	s.Declare(policy, table, parts).Apply()
	s.wantMasks(before...)
}

func TestAMissingOrEditedMaskIsDrift(t *testing.T) {
	s := newSite(t)
	s.admin.AddPolicy(handWritten("theirs", `"orders"`, "note", ""))
	s.Declare(piiPolicy, customers(emailIsPII, afterPolicy)).Apply()
	want := masksIn(s.admin.Policies())
	for _, edit := range []string{
		`{"isEnabled": false}`, `{"dataMaskPolicyItems": []}`, `{"validitySchedules": [{"endTime": "2020/01/01 00:00:00"}]}`, `{"name": "other"}`,
		`{"resources": {"database": {"values": ["shop"]}, "table": {"values": ["customers"]}, "column": {"values": ["id"]}}}`,
	} {
		s.admin.EditPolicy(emailMask, edit)
		says(t, s.Apply().String(), "missing", "shop.customers.email")
		s.wantMasks(want...)
	}
	for _, edit := range []string{`{"description": "oops"}`, `{"dataMaskPolicyItems": []}`} {
		s.admin.EditPolicy("metastore_mask_policy: pii", edit)
		if len(s.Apply().Differences()) == 0 {
			t.Errorf("%s is no drift", edit)
		}
		s.wantMasks(want...)
	}

	t.Log("an engine makes a view, and drops it again")
	s.CreateTable(&meta.Table{
		Database: "shop", Name: "theirs", Type: meta.VirtualView, Columns: []meta.Column{{Name: "j", Type: "string"}},
		ViewOriginalText: "SELECT to_json(struct(*)) AS j FROM shop.customers",
	})
	says(t, s.Apply().String(), "missing", "shop.theirs.j")
	s.wantMasks(append(want, "shop.theirs.j MASK_HASH but fraud")...)
	s.Must(s.Server.Outside().DropTable(t.Context(), s.Name("theirs"), false))
	says(t, s.Apply().String(), "stale", "shop.theirs.j")

	t.Log("an engine renames the column")
	s.AlterTable("customers", func(table *meta.Table) { table.Columns[1].Name = "mail" })
	says(t, s.Plan().Diagnostics.String(), "a tag for the column email, and no such column")
	s.AlterTable("customers", func(table *meta.Table) { table.Columns[1].Name = "email" })

	s.Declare(customers(emailIsPII)).Apply()
	if left := s.admin.Policies(); len(left) != 1 || left[0]["name"] != "theirs" || left[0]["version"] != 1.0 {
		t.Errorf("the destroy left %v", left)
	}
}

func TestAClashIsRefusedUntilThePolicyIsHandedOver(t *testing.T) {
	for _, more := range []string{"", `"policyPriority": 1,`} {
		s := newSite(t)
		s.admin.AddPolicy(handWritten("by hand", `"Customers", "orders"`, "EMAIL", more))
		s.Declare(piiPolicy, customers()).Apply()
		s.Declare(piiPolicy, customers(emailIsPII)).PlanFails(`"by hand" masks shop.customers.email`, "mask_clash")
	}

	s := newSite(t)
	s.admin.AddPolicy(handWritten("by hand", `"customers"`, "email", ""))
	s.Declare(customers(emailIsPII)).Apply()
	s.Declare(piiPolicy, customers(emailIsPII)).PlanFails(`"by hand"`, `"metastore_mask_policy:pii"`)
	s.admin.EditPolicy("by hand", `{"policyLabels": ["metastore_mask_policy:pii"]}`)
	s.watch(s.admin.Policies)
	s.Apply()
	s.wantMasks("shop.customers.email MASK_HASH but fraud")

	s.folder().Declare(piiPolicy).PlanFails(`"pii" already exists`)
	s.folder().Declare(block("mask_policy", "rival", `service = "hive"; name = "rival"; tag = "PII"; databases = ["sh*"]; mask = "null"`)).
		PlanFails(`The mask policy "pii" covers the tag pii`, "mask_clash")
}

func TestAnImportedPolicyPlansNothing(t *testing.T) {
	s := newSite(t)
	full := block("mask_policy", "pii", `service = "hive"; name = "mail/1"; tag = "PII"; value = "Email"; databases = ["SHOP", "x_*"]; mask = "CUSTOM"`,
		`expression = "concat('x', substr({col}, 2))"; plugin_wait = "60s"; except = { users = ["ann"], groups = [] }`)
	for id, policy := range map[string]string{"hive/pii": piiPolicy, "hive/mail/1": full} {
		s.Declare(policy, customers(emailIsPII, afterPolicy)).Apply()
		s.Forget("metastore_mask_policy.pii")
		if diagnostics := s.Import("metastore_mask_policy.pii", id); diagnostics.HasError() {
			t.Fatal(diagnostics)
		}
		s.PlansNothing()
	}
}

func TestAPolicyMovesToATrinoService(t *testing.T) {
	s := newSite(t)
	service := block("ranger_service", "trino", `name = "trino"; type = "trino"; config = { username = "x", "jdbc.driverClassName" = "x", "jdbc.url" = "x" }`)
	s.Declare(piiPolicy, customers(emailIsPII, afterPolicy)).Apply()
	moved := strings.Replace(piiPolicy, `service = "hive"`, "service = metastore_ranger_service.trino.name\ncatalogs = [\"hive\", \"lake\"]", 1)
	s.admin.AfterEach(func() {
		if len(masksIn(s.admin.Policies())) == 0 && len(masksIn(s.admin.PoliciesOf("trino"))) < 2 {
			t.Error("the old mask went before the new ones came")
		}
	})
	s.Declare(service, moved, customers(emailIsPII)).Apply()
	want := []string{"hive.shop.customers.email MASK_HASH but fraud", "lake.shop.customers.email MASK_HASH but fraud"}
	if got := masksIn(s.admin.PoliciesOf("trino")); !slices.Equal(got, want) || len(s.admin.Policies()) > 0 {
		t.Errorf("Trino's service has %q, and Hive's %v", got, s.admin.Policies())
	}
}

func TestAMaskIsInTheZoneOfItsColumn(t *testing.T) {
	s := newSite(t)
	s.CreateDatabase("zoned")
	s.Declare(strings.Replace(piiPolicy, "shop", "*", 1), strings.Replace(customers(emailIsPII, afterPolicy), "shop", "zoned", 1)).Apply()
	if policies := decode(s.admin.Policies()); len(policies) != 2 || policies[1].Zone != rangertest.Zone {
		t.Errorf("Ranger has %+v", policies)
	}
}

func TestAnotherMetastoreLeavesTheMasksAlone(t *testing.T) {
	s := newSite(t)
	s.Declare(piiPolicy, customers(emailIsPII, afterPolicy)).Apply()
	staging := inprocess.New(t, memory.On(t, memory.New(memory.Options{})).WithDatabase().Server)
	staging.Write("provider.tf", s.provider(""))
	writes := s.admin.Writes()
	staging.Declare(customers(emailIsPII), contacts()).Apply()
	staging.Apply(inprocess.Destroy)
	if s.admin.Writes() != writes {
		t.Errorf("staging changed the masks to %q", masksIn(s.admin.Policies()))
	}
}

func TestAReadOnlyProviderStoresNoMask(t *testing.T) {
	s := newSite(t)
	s.Declare(piiPolicy, customers()).Apply()
	s.Write("provider.tf", s.provider("read_only = true"))
	s.Declare(piiPolicy, customers(emailIsPII)).ApplyFails("read")
	s.wantMasks()
}

func TestAPlanMakesNoCallForEachColumn(t *testing.T) {
	s := newSite(t)
	for i := range 110 {
		table := s.Orders()
		table.Name, table.Location, table.Properties = fmt.Sprint("t", i), "", map[string]string{"metastore.tag.pii": "all"}
		s.CreateTable(table)
	}
	s.Declare(piiPolicy).Apply()
	s.Server.Reset()
	reads := s.admin.Reads()
	s.PlansNothing()
	if masks, reads := len(masksIn(s.admin.Policies())), s.admin.Reads()-reads; masks <= 200 || reads > 8 || s.Server.Count() > 15 {
		t.Errorf("a plan of %d masks made %d calls to Ranger, and these to the metastore: %v", masks, reads, s.Server.Made())
	}
}

func TestMistakesInAPolicy(t *testing.T) {
	for attributes, phrase := range map[string]string{
		`tag = "pii=email"; mask = "null"; databases = ["shop"]`:                           `value = "email"`,
		`tag = "pii"; mask = "none"; databases = ["shop"]`:                                 "not a mask",
		`tag = "pii"; mask = "custom"; databases = ["shop"]`:                               "needs an expression",
		`tag = "pii"; mask = "custom"; expression = "1) OR (2"; databases = ["shop"]`:      "parenthesis",
		`tag = "pii"; mask = "null"; databases = ["sh.*"]`:                                 "is a wildcard",
		`tag = "pii"; mask = "null"; databases = ["shop"]; catalogs = ["hive"]`:            "no catalogs",
		`tag = "pii"; mask = "null"; databases = ["shop"]; except = {groups = ["public"]}`: "nothing would be masked",
	} {
		newSite(t).Declare(block("mask_policy", "pii", `service = "hive"`, attributes)).PlanFails(phrase)
	}
	says(t, newSite(t).Declare(strings.Replace(piiPolicy, "shop", "shpo", 1)).MustPlan().Diagnostics.String(), "Nothing matches shpo")
}

func TestAViewKeepsItsMaskWhileItsTableCannotBeRead(t *testing.T) {
	for _, method := range []string{"Tables", "TableNames", "Database"} {
		s := newSite(t)
		s.CreateDatabase("hr")
		staff := s.Orders()
		staff.Database, staff.Name, staff.Location, staff.Properties = "hr", "staff", "", map[string]string{"metastore.tag.pii": "all"}
		s.CreateTable(staff)
		s.Declare(piiPolicy, view("people", "SELECT "+staff.Columns[0].Name+" FROM hr.staff", afterPolicy)).Apply()
		masks := masksIn(s.admin.Policies())
		s.Server.At(method, "Table").When(func(c memory.Call) bool { return strings.HasPrefix(c.Subject, "hr") }).Always().Fail(memory.Refusal("no"))
		s.PlanFails("covers shop.people", "cannot read hr")
		if s.wantMasks(masks...); len(masks) != 1 {
			t.Errorf("the view has the masks %q", masks)
		}
	}
}
