package masks_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/inprocess"
	"terraform-provider-metastore/internal/test/memory"
	"terraform-provider-metastore/internal/test/rangertest"
)

var seeds = flag.Uint64("seeds", 1, "the number of random histories of each kind")

var (
	simpleQuery = regexp.MustCompile(`(?is)SELECT (.*) FROM (\w+)\.(\w+)`)
	selected    = regexp.MustCompile(`(?i)^(?:\w+\()?(?:\w+\.)*(\w+)\)?(?: AS (\w+))?$`)
)

// tagged works out, without the provider's lineage, which columns of an object show values with the tag pii. It knows
// only the queries of these tests. A view whose query fails shows nothing.
func tagged(server *memory.Metastore, name meta.Name) (isTagged map[string]bool) {
	entry, err := server.Table(context.Background(), name)
	if err != nil {
		return nil
	}
	isTagged = map[string]bool{}
	if !entry.IsView() {
		database, _ := server.Database(context.Background(), name.Database)
		for _, c := range entry.Columns {
			isTagged[c.Name] = entry.Properties["metastore.column_tag."+c.Name+":pii"]+entry.Properties["metastore.tag.pii"]+
				database.Properties["metastore.tag.pii"] != ""
		}
		return isTagged
	}
	query := simpleQuery.FindStringSubmatch(strings.ReplaceAll(entry.ViewOriginalText, "`", ""))
	sources := tagged(server, meta.NewName(query[2], query[3]))
	for i, item := range strings.Split(query[1], ", ") {
		showsTagged, exists := sources[selected.FindStringSubmatch(item)[1]]
		if !exists {
			return nil
		}
		isTagged[entry.Columns[i].Name] = showsTagged
	}
	return isTagged
}

// watch fails the test if, after any call to the metastore or to Ranger, a tagged column has no mask among the policies. It
// returns how often it has seen a tagged column.
func (s *site) watch(policies func() []rangertest.Object) (sightings func() int) {
	outside, count := s.Server.Outside(), 0
	var mutex sync.Mutex
	check := func() {
		mutex.Lock()
		defer mutex.Unlock()
		var masks []string
		databases, _ := outside.DatabaseNames(context.Background())
		for _, database := range databases {
			names, _ := outside.TableNames(context.Background(), database)
			for _, name := range names {
				for column, isTagged := range tagged(outside, meta.NewName(database, name)) {
					if !isTagged {
						continue
					}
					if count++; masks == nil {
						masks = masksIn(policies())
					}
					place := database + "." + name + "." + column
					if !slices.ContainsFunc(masks, func(line string) bool { return strings.HasPrefix(line, place+" ") }) && !s.t.Failed() {
						s.leak(fmt.Sprintf("%s is readable after %v; the masks are %q", place, s.Server.Writes(), masks))
					}
				}
			}
		}
	}
	// Only a write can change the answer.
	s.Server.At().When(memory.Call.IsWrite).Always().After(check)
	writes := -1
	s.admin.AfterEach(func() {
		mutex.Lock()
		isNew := writes != s.admin.Writes()
		writes = s.admin.Writes()
		if mutex.Unlock(); isNew {
			check()
		}
	})
	return func() int { return count }
}

// This is the control for the other tests that watch.
func TestAStateWithoutRangerLeavesItsViewToTheNextApply(t *testing.T) {
	s := newSite(t)
	s.Declare(piiPolicy, customers(emailIsPII, afterPolicy)).Apply()
	var leaks []any
	s.leak = func(message ...any) { leaks = append(leaks, message...) }
	s.watch(s.admin.Policies)
	inprocess.New(t, s.Server).Declare(view("contacts", "SELECT email AS address FROM shop.customers")).Apply()
	says(t, fmt.Sprint(leaks...), "shop.contacts.address is readable")
	says(t, s.Apply().String(), "missing", "shop.contacts.address")
}

func TestATaggedColumnIsNeverReadable(t *testing.T) {
	s := newSite(t)
	s.CreateDatabase("reports")
	sightings := s.watch(s.admin.Policies)

	s.Declare(piiPolicy, customers(emailIsPII, afterPolicy), contacts()).Apply()
	s.wantMasks("shop.contacts.address MASK_HASH but fraud", "shop.customers.email MASK_HASH but fraud")

	t.Log("another state adds a view in another database, with no word of the policy")
	other := s.folder()
	other.Declare(block("view", "mail", `database = "reports"; name = "mail"; sql = "SELECT upper(address) AS loud FROM shop.contacts"`)).Apply()
	s.PlansNothing()

	t.Log("a tag on a column that views show already")
	both := `column_tags = { email = { pii = "email" }, id = { pii = "id" } }`
	s.Declare(piiPolicy, customers(both), contacts()).Apply()
	s.wantMasks("reports.mail.loud MASK_HASH but fraud", "shop.contacts.address MASK_HASH but fraud", "shop.contacts.id MASK_NULL but fraud",
		"shop.customers.email MASK_HASH but fraud", "shop.customers.id MASK_NULL but fraud")
	other.Apply(inprocess.Destroy)

	t.Log("the table and its column are renamed at once")
	renamed := block("table", "customers", `database = "shop"; name = "clients"`,
		`columns = [{ name = "id", type = "bigint" }, { name = "mail", type = "string" }]; column_tags = { mail = { pii = "email" } }`,
		`allow_changes = ["column_renamed:email", "tag_removed:id"]`)
	s.Declare(piiPolicy, renamed, view("contacts", "SELECT id, mail AS address FROM shop.clients", "depends_on = [metastore_table.customers]")).Apply()
	s.wantMasks("shop.clients.mail MASK_HASH but fraud", "shop.contacts.address MASK_HASH but fraud")

	t.Log("the policy gets another name and mask")
	personal := strings.Replace(piiPolicy, `"hash"`, "\"redact\"\nname = \"personal\"", 1)
	s.Declare(personal, renamed).Apply()
	s.wantMasks("shop.clients.mail MASK but fraud")

	t.Log("the table is dropped, and comes back from its undo record without its tag being declared")
	s.Declare(personal).Apply()
	s.wantMasks()
	s.Declare(personal,
		block("table", "customers", `database = "shop"; name = "clients"; columns = [{ name = "id", type = "bigint" }, { name = "mail", type = "string" }]`)).Apply()
	s.wantMasks("shop.clients.mail MASK but fraud")
	t.Log("the same with the command")
	s.Declare(personal).Apply()
	s.run(0, "restore", "shop.clients", "--to", "back")
	s.wantMasks("shop.back.mail MASK but fraud")
	if sightings() < 30 {
		t.Errorf("the watch saw a tagged column only %d times", sightings())
	}
}

func TestARenameLiftsNoMaskInAnyFormat(t *testing.T) {
	columns := func(name string) string {
		return fmt.Sprintf(`database = "shop"; columns = [{ name = %[1]q, type = "string" }]; column_tags = { %[1]s = { pii = "x" } }`, name)
	}
	set := func(statement string) string {
		return fmt.Sprintf("resource \"metastore_table_set\" \"all\" {\ndatabase = \"shop\"\ntables = { clients = %q }\n}", statement)
	}
	const create = "CREATE TABLE clients (email string) USING iceberg; ALTER TABLE clients ALTER COLUMN email SET TAGS ('pii' = 'x');"
	const renamed = `name = "clients"; renamed_columns = { email = "mail" }`
	for name, steps := range map[string][2]string{
		"iceberg": {block("iceberg_table", "t", `name = "customers"`, columns("email")), block("iceberg_table", "t", renamed, columns("mail"))},
		"set":     {set(create), set(strings.ReplaceAll(create, "email", "mail") + "ALTER TABLE clients RENAME COLUMN email TO mail;")},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			sightings := s.watch(s.admin.Policies)
			s.Declare(piiPolicy).Apply()
			s.Declare(piiPolicy, steps[0]).Apply()
			s.Declare(piiPolicy, steps[1]).Apply()
			if s.wantMasks("shop.clients.mail MASK_HASH but fraud"); sightings() < 2 {
				t.Error("the watch saw no tagged column")
			}
		})
	}
}

func TestAWriteWaitsForTheEnginesToFetchItsMasks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Declare(piiPolicy, customers()).Apply()
	plugin := s.admin.AddPlugin()
	s.watch(plugin.Policies)
	s.Declare(piiPolicy, customers(emailIsPII)).Apply()
}

func TestAPluginThatFetchesNothingIsNamed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	impatient := strings.Replace(piiPolicy, "}\n}", "}\nplugin_wait = \"1ms\"\n}", 1)
	s.Declare(impatient, customers()).Apply()
	s.admin.AddPlugin().IsDown = true
	says(t, s.Declare(impatient, customers(emailIsPII)).Apply().Diagnostics.String(), "hiveServer2 on hs2.example.com", "mask_not_fetched")
}

func TestAPlanThatTerraformCannotOrderNamesTheReference(t *testing.T) {
	const reference = "masked_by = [metastore_mask_policy.pii.id]"
	// Terraform plans the policy first in one and last in the other.
	for _, policy := range []string{piiPolicy, strings.Replace(piiPolicy, "}\n}", "}\ndepends_on = [metastore_view.contacts]\n}", 1)} {
		s := newSite(t)
		s.Declare(policy, customers(emailIsPII), contacts()).PlanFails("the metastore_table shop.customers", "shop.customers.email", reference, "mask_unordered")

		s.Declare(customers(emailIsPII)).Apply()
		s.Declare(policy, customers(emailIsPII), contacts()).PlanFails("the metastore_view shop.contacts", "shop.contacts.address", reference)
	}

	s := newSite(t)
	delta := block("delta_table", "t", `database = "shop"; name = "t"; columns = [{ name = "email", type = "string" }]`, emailIsPII)
	s.Declare(piiPolicy, delta).PlanFails("the metastore_delta_table shop.t", reference)
	s.Declare(piiPolicy, block("table_set", "all", `database = "shop"`,
		`tables = { t = "CREATE TABLE t (a string) USING parquet;ALTER TABLE t SET TAGS ('pii' = 'x')" }`)).PlanFails("the metastore_table_set shop", "shop.t.a", reference)

	s.CreateDatabase("hr")
	staff := block("table", "staff", `database = "hr"; name = "staff"; columns = [{ name = "email", type = "string" }]`, emailIsPII)
	s.Declare(piiPolicy, customers(`column_tags = { email = { other = "x" } }`), strings.Replace(staff, "staff", "elsewhere", 2)).Apply()
	wider := strings.Replace(piiPolicy, `["shop"]`, `["shop", "h*"]`, 1)
	s.Declare(wider, customers(`column_tags = { email = { other = "x" } }`), staff).PlanFails("the metastore_table hr.staff", reference)
}

func TestAPlanThatLiftsAMaskAndPutsItBackFails(t *testing.T) {
	s := newSite(t)
	s.Declare(piiPolicy, customers(emailIsPII, afterPolicy)).Apply()
	s.Declare(piiPolicy, customers(emailIsPII)).Plan(inprocess.Replacing("metastore_mask_policy.pii")).Diagnostics.MustFail(t, "Cannot replace a mask policy")
	successor := block("mask_policy", "next", `service = "hive"; name = "next"; tag = "pii"; databases = ["shop"]; mask = "hash"; except = { groups = ["fraud"] }`)
	s.Declare(successor, customers(emailIsPII)).PlanFails("lifts masks by the change of the mask policy hive/pii", "shop.customers.email")

	s.watch(s.admin.Policies)
	s.Declare(piiPolicy, successor, customers(emailIsPII)).Apply()
	s.Declare(successor, customers(emailIsPII)).Apply()
	s.wantMasks("shop.customers.email MASK_HASH but fraud")
}

func TestATagCannotMoveFromADatabaseToItsColumnInOneApply(t *testing.T) {
	s := newSite(t)
	policy := strings.Replace(piiPolicy, `["shop"]`, `["hr"]`, 1)
	staff := func(more string) string {
		return block("table", "staff", `database = metastore_database.hr.name; name = "staff"; columns = [{ name = "email", type = "string" }]`, more)
	}
	taggedDatabase := block("database", "hr", `name = "hr"; tags = { pii = "all" }`, afterPolicy)
	plainDatabase := block("database", "hr", `name = "hr"; allow_changes = ["tag_removed"]`)
	s.watch(s.admin.Policies)
	s.Declare(policy, taggedDatabase, staff("")).Apply()
	s.Declare(policy, plainDatabase, staff(emailIsPII)).PlanFails("lifts masks by the change of the metastore_database hr", "hr.staff.email")
	s.Declare(policy, taggedDatabase, staff(emailIsPII)).Apply()
	s.Declare(policy, plainDatabase, staff(emailIsPII)).Apply()
	s.wantMasks("hr.staff.email MASK_HASH but fraud")
}

func TestWithoutRangerOnlyTaggedColumnsWait(t *testing.T) {
	s := newSite(t)
	s.Declare(piiPolicy).Apply()
	tables := s.folder()
	tables.Write("provider.tf", strings.Replace(s.provider(""), rangertest.Password, "wrong", 1))
	tables.Declare(customers()).Apply()
	tables.Declare(customers(emailIsPII)).ApplyFails("Nothing was written", "shop.customers.email", "refused the login")
	if properties := s.Table("customers").Properties; properties["metastore.column_tag.email:pii"] != "" {
		t.Errorf("the table has %v", properties)
	}

	t.Log("a view that comes to compute a tagged column needs another mask")
	tables.Write("provider.tf", s.provider(""))
	tables.Declare(customers(emailIsPII), contacts()).Apply()
	tables.Write("provider.tf", strings.Replace(s.provider(""), rangertest.Password, "wrong", 1))
	tables.Declare(customers(emailIsPII), strings.Replace(contacts(), "email AS", "substr(email, 1, 4) AS", 1)).ApplyFails("Nothing was written", "shop.contacts.address")
}

// history is a table and a chain of views with random queries, as resources or as one set.
type history struct {
	*rand.Rand
	isSet bool
}

func (h history) next() string {
	columns := []string{"a", "b", "c"}
	var tags, statements, allowed, views []string
	for _, column := range columns {
		if allowed = append(allowed, "tag_removed:"+column); h.IntN(3) == 0 {
			tags = append(tags, column+` = { pii = "x" }`)
			statements = append(statements, "ALTER TABLE t ALTER COLUMN "+column+" SET TAGS ('pii' = 'x');")
		}
	}
	parts, sources := []string{piiPolicy}, []string{"t"}
	for i := range 4 {
		name, source := fmt.Sprint("v", i), sources[h.IntN(len(sources))]
		var items []string
		for _, column := range columns {
			items = append(items, fmt.Sprintf([]string{"%s AS %s", "upper(%s) AS %s"}[h.IntN(2)], columns[h.IntN(3)], column))
		}
		query := "SELECT " + strings.Join(items, ", ") + " FROM shop." + source
		views, sources = append(views, fmt.Sprintf("%s = %q", name, "CREATE VIEW "+name+" AS "+query)), append(sources, name)
		// With declared columns a view needs no reference, so the labels decide the order of the writes.
		parts = append(parts, view(name, query, `columns = [for c in ["a", "b", "c"] : { name = c, type = "string" }]`))
	}
	if h.isSet {
		statement := "CREATE EXTERNAL TABLE t (a string, b string, c string) STORED AS PARQUET;\n" + strings.Join(statements, "\n")
		return piiPolicy + fmt.Sprintf("\nresource \"metastore_table_set\" \"all\" {\ndatabase = \"shop\"\ntables = { t = %q }\nviews = { %s }\n"+
			"allow_changes = [\"t:%s\"]\n}", statement, strings.Join(views, ", "), strings.Join(allowed, `", "t:`))
	}
	table := block("table", "t", `database = "shop"; name = "t"; columns = [for c in ["a", "b", "c"] : { name = c, type = "string" }]`,
		"column_tags = { "+strings.Join(tags, ", ")+" }", `allow_changes = ["`+strings.Join(allowed, `", "`)+`"]`)
	return strings.Join(append(parts, table), "\n")
}

func TestRandomHistoriesWithFailedWrites(t *testing.T) {
	for seed := range 2 * *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s, h := newSite(t), history{rand.New(rand.NewPCG(seed, 2)), seed%2 == 1}
			s.Declare(piiPolicy).Apply()
			s.watch(s.admin.Policies)
			for round := range 5 {
				s.Declare(h.next())
				if round > 0 && h.IntN(2) == 0 {
					fault := s.Server.At("AlterTable").Skip(h.IntN(3)).Fail(memory.Refusal("refused"))
					s.TryApply()
					fault.Times(0)
				}
				s.Apply()
			}
		})
	}
}
