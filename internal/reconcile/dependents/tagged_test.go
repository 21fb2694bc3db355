package dependents_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
	"terraform-provider-metastore/internal/reconcile/dependents"
	"terraform-provider-metastore/internal/test/viewtest"
)

func (m *memory) tag(object string, entries ...tags.Entry) {
	for _, e := range entries {
		e.WriteTo(&m.entries[name(object)].Properties)
	}
}

// taggedLake has a tag on customers.email, and one on the field address.zip.
func taggedLake(t *testing.T, views ...*meta.View) *memory {
	m := newMemory(t)
	m.tag("customers", tags.Entry{Column: "email", Tag: "pii", Value: "email"}, tags.Entry{Column: "address.zip", Tag: "pii", Value: "zip"})
	m.add(views...)
	return m
}

func (m *memory) lineage(changes dependents.Changes) *dependents.Lineage {
	m.t.Helper()
	lineage, err := m.graph().Lineage(m.t.Context(), m, changes)
	if err != nil {
		m.t.Fatal(err)
	}
	return lineage
}

func (m *memory) tagged(changes dependents.Changes, databases ...string) dependents.Tagged {
	m.t.Helper()
	found, err := m.lineage(changes).TaggedColumns(m.t.Context(), databases)
	if err != nil {
		m.t.Fatal(err)
	}
	return found
}

// listed leaves out the table customers, and marks with ? what is assumed.
func listed(columns []dependents.TaggedColumn) string {
	var texts []string
	for _, c := range columns {
		if c.Table.Object == "customers" && !c.IsView {
			continue
		}
		text := c.Table.Object + "." + c.Column
		if c.Fields != nil {
			text = c.Table.Object + "." + strings.Join(c.Fields, "+")
		}
		texts = append(texts, text+"="+c.Value+map[bool]string{true: "?"}[c.Assumed])
	}
	return strings.Join(texts, " ")
}

func TestTagsGoWhereTheValuesGo(t *testing.T) {
	m := taggedLake(t,
		declared("a", "spark", "SELECT name, lower(email) AS e, address AS home, address.city FROM customers"),
		declared("b", "hive", "SELECT home.city AS c, home.zip AS z, e FROM a"),
		declared("c", "spark", "SELECT to_json(struct(*)) AS j FROM customers"),
		declared("d", "spark", "SELECT name FROM customers WHERE email LIKE '%x'"),
		declared("e", "spark", "SELECT address FROM customers", "address struct<zip:string,city:string>"),
		declared("bi.f", "trino", "SELECT e, c FROM hive.shop.b"),
		declared("bi.g", "spark", "SELECT email, name FROM iceberg.shop.customers", "email string; name string"),
	)
	found := m.tagged(dependents.Changes{}, "SHOP")
	equal(t, "in shop", listed(found.Columns), "a.e=email a.home.zip=zip b.z=zip b.e=email c.j=email c.j=zip e.address=zip")
	equal(t, "elsewhere", listed(found.Elsewhere), "f.e=email g.email=email")
	equal(t, "from the other side", fmt.Sprintf("%+v", m.tagged(dependents.Changes{}, "bi").Columns[0]),
		"{Table:bi.f IsView:true Column:e Type:string Tag:pii Value:email Fields:[] Own:false From:[shop.customers.email] Assumed:false Computed:true}")

	reach, err := m.lineage(dependents.Changes{}).Reach(t.Context(), name("customers"), "EMAIL")
	reached := attrs.Convert(reach.Columns, func(r dependents.Reached) string { return fmt.Sprint(r.View, ".", r.Column, r.Through) })
	equal(t, "reach", fmt.Sprint(reached, reach.Filters, err),
		"[bi.f.e[shop.a shop.b] bi.g.email[] shop.a.e[] shop.b.e[shop.a] shop.c.j[]] [shop.d] <nil>")

	users, _, err := m.graph().Users(t.Context(), m, name("customers"), "email")
	equal(t, "users", fmt.Sprint(users[len(users)-2:], err), "[{shop.c spark true false [j]} {shop.d spark true true []}] <nil>")
}

func TestAViewCanStopATag(t *testing.T) {
	m := taggedLake(t, declared("a", "spark", "SELECT sha2(email, 256) AS h, email, address FROM customers"), declared("b", "spark", "SELECT * FROM a"))
	m.tag("a", tags.Entry{Column: "h", Tag: "PII", Untag: true}, tags.Entry{Column: "address.city", Tag: "pii", Untag: true},
		tags.Entry{Column: "email.nope", Tag: "pii", Untag: true})
	equal(t, "tagged", listed(m.tagged(dependents.Changes{}, "shop").Columns), "a.email=email a.address.zip=zip b.email=email b.address.zip=zip")
}

func TestColumnsInheritFromTheirTableAndDatabase(t *testing.T) {
	m := newMemory(t)
	m.entries[name("hr.pay")] = viewtest.Table("hr", "pay", "who string; amount int / dt date")
	m.entries[name("hr.teams")] = viewtest.Table("hr", "teams", "team string")
	m.databases = map[string]map[string]string{"hr": {tags.ObjectPrefix + "level": "inner"}}
	m.tag("hr.pay", tags.Entry{Tag: "Level", Value: "secret"}, tags.Entry{Column: "dt", Tag: "level", Value: "open"})
	m.add(declared("sums", "spark", "SELECT sum(amount) AS s, count(*) AS n FROM hr.pay"))
	found := m.tagged(dependents.Changes{}, "hr")
	equal(t, "in hr", listed(found.Columns), "pay.who=secret pay.amount=secret pay.dt=open teams.team=inner")
	equal(t, "elsewhere", fmt.Sprint(listed(found.Elsewhere), found.Elsewhere[0].From, found.Columns[3].From), "sums.s=secret[hr.pay] [hr]")
}

func TestAViewThatIsNotAnalysedCarriesEveryTagOfWhatItNames(t *testing.T) {
	m := taggedLake(t,
		declared("a", "hive", "SELECT TRANSFORM(name) USING 'cat' AS x FROM customers -- see b", "x string"),
		declared("b", "hive", "SELECT x, 1 AS one FROM a"),
		declared("c", "spark", "SELECT gone AS x FROM customers", "x string"),
		declared("d", "trino", `SELECT x FROM hive.shop."customers$partitions"`, "x string"),
		declared("e", "hive", "SELECT TRANSFORM(note) USING 'cat' AS x FROM orders", "x string"),
		declared("bi.f", "spark", "SELECT x FROM IDENTIFIER('shop.customers')", "x string"),
	)
	definition := base64.StdEncoding.EncodeToString([]byte(`{"originalSql": "SELECT name, email FROM customers", "schema": "shop"}`))
	m.entries[name("bi.stored")] = &meta.Table{
		Database: "bi", Name: "stored", Type: meta.VirtualView, Columns: viewtest.Columns("dummy string"),
		ViewOriginalText: "/* Presto Materialized View: " + definition + " */",
	}
	found := m.tagged(dependents.Changes{}, "shop")
	equal(t, "in shop", listed(found.Columns), "a.x=email? a.x=zip? b.x=email? b.x=zip? c.x=email? c.x=zip? d.x=email? d.x=zip?")
	equal(t, "elsewhere", listed(found.Elsewhere), "f.x=email? f.x=zip? stored.email=email")
}

func TestPlannedChangesCountInPlaceOfTheServer(t *testing.T) {
	m := taggedLake(t, declared("a", "spark", "SELECT name, email FROM customers"), declared("gone", "spark", "SELECT email FROM customers"))
	column := func(path string) tags.Set { return tags.SetOf([]tags.Entry{{Column: path, Tag: "pii", Value: path}}) }
	found := m.tagged(dependents.Changes{
		Tables: tables{name("gone"): nil, name("fresh.cards"): {Columns: viewtest.Columns("pan string")}, name("later"): {Pending: true}},
		Views:  map[meta.Name]*meta.View{name("b"): declared("b", "spark", "SELECT * FROM a, fresh.cards"), name("c"): declared("c", "hive", "SELECT pan AS p FROM b")},
		Tags:   map[meta.Name]tags.Set{name("customers"): column("name"), name("fresh.cards"): column("pan")},
	}, "shop", "fresh")
	equal(t, "tagged", fmt.Sprint(listed(found.Columns), found.Pending, found.Hidden), "cards.pan=pan a.name=name b.name=name b.pan=pan c.p=pan[shop.later] []")
}

func TestWhatCannotBeReadOrFoundIsListed(t *testing.T) {
	m := taggedLake(t, declared("bi.a", "spark", "SELECT note FROM shop.orders"))
	m.tag("customers", tags.Entry{Column: "mail", Tag: "pii"}, tags.Entry{Column: "address.post", Tag: "x", Value: "post"})
	m.failures[name("orders")] = driver.ErrRefused
	m.add(declared("bi.b", "spark", "SELECT note FROM bi.a", "note string"), declared("bi.c", "spark", "SELECT name FROM shop.customers"))
	found := m.tagged(dependents.Changes{}, "bi")
	equal(t, "hidden", fmt.Sprint(found.Hidden, found.OnHidden), "[shop.orders] [bi.a bi.b]")
	changed := dependents.Changes{Tables: tables{name("orders"): {Columns: viewtest.Columns("note string")}}}
	equal(t, "the tags of a changed table", m.tagged(changed, "shop").Hidden, "[shop.orders]")
	equal(t, "stray", m.tagged(dependents.Changes{}, "shop").Stray, "[shop.customers.address.post shop.customers.mail]")
}
