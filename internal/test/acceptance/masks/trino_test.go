//go:build masks

package masks_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/inprocess"
	"terraform-provider-metastore/internal/test/testenv"
)

const tables = `
resource "metastore_table" "customers" {
  database = "$db"
  name     = "customers"
  columns = [for name, type in {
    born = "date", card = "varchar(19)", code = "char(6)", email = "string", home = "struct<zip:string,city:string>", id = "bigint",
    name = "string", note = "string", phones = "array<string>", pin = "int", region = "string", salary = "decimal(9,2)", "select" = "string",
  } : { name = name, type = type }]
  partition_keys = [{ name = "doctor", type = "string" }]
  column_tags = {
    email = { pii = "hash" }, salary = { pii = "hash" }, "home.zip" = { pii = "hash" }, phones = { pii = "hash" }, doctor = { pii = "redact" }
    card  = { pii = "last" }, code = { pii = "last" }, name = { pii = "redact" }, born = { pii = "year" }, note = { pii = "custom" }
    "select" = { pii = "first" }
  }
}

resource "metastore_view" "by_dba" {
  database   = "$db"
  name       = "by_dba"
  owner      = "dba"
  dialect    = "trino"
  sql        = "SELECT id, email FROM hive.$db.customers"
  depends_on = [metastore_table.customers]
}

resource "metastore_view" "by_hive" {
  database   = "$db"
  name       = "by_hive"
  owner      = "boss"
  sql        = "SELECT id, email FROM $db.customers"
  depends_on = [metastore_table.customers]
}`

const rules = `
data "metastore_trino_rules" "all" {
  catalogs = ["hive"]
  mask_policies = [
    for value, mask in { hash = "hash", last = "show_last_4", first = "show_first_4", redact = "redact", year = "year", custom = "custom" } : {
      tag = "pii", value = value, databases = ["$db"], mask = mask, expression = mask == "custom" ? "CAST(CAST({col} AS integer) AS varchar) -- why" : null
      except = { users = ["o'neil", "f.y"], groups = ["fraud (eu)"] }
    }
  ]
  access = [
    { databases = ["$db"], groups = ["analysts", "fraud (eu)"], users = ["o'neil", "f.y", "fxy"], privileges = ["SELECT"], hidden_columns = ["pin"] },
    { databases = ["*"], users = ["tester", "etl", "boss"], privileges = ["ALL"] },
    { databases = ["$db"], users = ["dba"], privileges = ["GRANT_SELECT"] },
    { databases = ["$db"], tables = ["cust*"], users = ["ann"], privileges = ["INSERT"] },
    { databases = ["$db"], tables = ["*ers"], groups = ["auditors"], privileges = ["SELECT"] },
  ]
  row_filters = [
    { databases = ["$db"], tables = ["customers"], groups = ["emea"], filter = "region = 'EMEA' OR region = 'UK' -- both", except = { users = ["o'neil"] } },
  ]
  depends_on = [metastore_view.by_hive, metastore_view.by_dba]
}

output "rules" { value = data.metastore_trino_rules.all.json }`

const members = "analysts:ann,eve,aud\nfraud (eu):fay,boss\nemea:eve,o'neil\nauditors:aud\n"

func TestTrinoEnforcesTheRules(t *testing.T) {
	lake, file := New(t).WithDatabase(), filepath.Join(t.TempDir(), "rules.json")
	tf := inprocess.NewWith(t, t.Context(), lake.URI).Declare(lake.Expand(tables + rules))
	deploy := func() {
		tf.Apply()
		lake.Must(os.WriteFile(file+".new", []byte(fmt.Sprint(tf.Output("rules"))), 0o600))
		lake.Must(os.Rename(file+".new", file))
	}
	deploy()
	trino := testenv.NewGuardedTrino(t, file, members)
	// want is the rows, or "denied".
	check := func(user, sql, want string) {
		t.Helper()
		rows, err := trino.As(user).SQL(t.Context(), strings.ReplaceAll(sql, "$db", "hive."+lake.DB))
		got := fmt.Sprint(rows)
		if err != nil && strings.Contains(err.Error(), "Access Denied") {
			got = "denied"
		} else if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gets %s for %s, want %s", user, got, sql, want)
		}
	}
	check("boss", `INSERT INTO $db.customers VALUES
		(DATE '1980-05-06', '4111111111111234', 'AB12', 'a@b.c', ROW('10115', 'Berlin'), 1, 'Zoë Öz 9', 'text', ARRAY['1'], 7, 'EMEA', 10.5, 'abcdef', 'Who'),
		(NULL, NULL, NULL, NULL, NULL, 2, NULL, '12', NULL, 8, 'US', NULL, NULL, 'Who')`, "[[2]]")
	// boss and etl may write, and boss is an exception. dba is neither.
	check("boss", "CREATE VIEW $db.by_boss SECURITY DEFINER AS SELECT id, email, substr(card, 1, 4) AS bank FROM $db.customers", "[]")
	check("etl", "CREATE VIEW $db.by_etl SECURITY DEFINER AS SELECT id, email FROM $db.customers", "[]")
	check("etl", "CREATE VIEW $db.by_invoker SECURITY INVOKER AS SELECT id, email FROM $db.customers", "[]")
	check("ann", "SELECT email FROM $db.by_boss", "denied")
	check("etl", "CREATE VIEW $db.nested SECURITY INVOKER AS SELECT id, email FROM $db.by_boss", "[]")
	deploy()

	hashed := fmt.Sprintf("%x", sha256.Sum256([]byte("a@b.c")))
	for _, source := range []string{"customers", "by_boss", "by_invoker", "by_hive", "by_dba", "nested"} {
		check("ann", "SELECT email FROM $db."+source+" WHERE id = 1", "[["+hashed+"]]")
		check("fay", "SELECT email FROM $db."+source+" WHERE id = 1", "[[a@b.c]]")
	}
	// Nothing tells the rules that etl is in no group of exceptions, so its view has a mask on top of the table's.
	check("ann", "SELECT email FROM $db.by_etl WHERE id = 1", fmt.Sprintf("[[%x]]", sha256.Sum256([]byte(hashed))))
	check("fay", "SELECT email FROM $db.by_etl WHERE id = 1", "[[a@b.c]]")
	check("ann", "SELECT count(*) FROM $db.by_boss WHERE email = 'a@b.c'", "[[0]]")
	check("ann", "SELECT bank FROM $db.by_boss WHERE id = 1", "[[NULL]]")
	check("fay", "SELECT bank FROM $db.by_boss WHERE id = 1", "[[4111]]")

	const everything = `SELECT born, card, code, home, name, note, phones, salary, "select", doctor, "$path" IS NULL FROM $db.customers ORDER BY id`
	check("ann", everything, "[[1980-01-01 xxxxxxxxxxxx1234 xxxx   NULL Xxx Xx 0 NULL NULL NULL abcdxx Xxx true] [NULL NULL NULL NULL NULL 12 NULL NULL NULL Xxx true]]")
	check("fay", everything, "[[1980-05-06 4111111111111234 AB12   [10115 Berlin] Zoë Öz 9 text [1] 10.50 abcdef Who false] "+
		"[NULL NULL NULL NULL NULL 12 NULL NULL NULL Who false]]")
	check("ann", `SELECT * FROM $db."customers$partitions"`, "denied")

	t.Log("names are text")
	for user, want := range map[string]string{"o'neil": "[[a@b.c]]", "f.y": "[[a@b.c]]", "fxy": "[[" + hashed + "]]", "fzy": "denied"} {
		check(user, "SELECT email FROM $db.customers WHERE id = 1", want)
	}

	t.Log("rules add up")
	check("eve", "SELECT id FROM $db.customers", "[[1]]")
	check("eve", "SELECT id FROM $db.by_boss", "[[1]]")
	check("o'neil", "SELECT count(id) FROM $db.customers", "[[2]]")
	check("ann", "SELECT pin FROM $db.customers", "denied")
	check("aud", "SELECT pin, email FROM $db.customers WHERE id = 1", "[[7 "+hashed+"]]")
	check("eve", "DELETE FROM $db.customers", "denied")
	check("ann", "DROP SCHEMA $db CASCADE", "denied")

	t.Log("a rename lifts no mask")
	lake.AlterTable("customers", func(table *meta.Table) { table.Columns[meta.FindColumn(table.Columns, "email")].Name = "mail" })
	rows, err := trino.As("ann").SQL(t.Context(), "SELECT mail FROM hive."+lake.DB+".customers")
	if err == nil || !strings.Contains(err.Error(), "cannot be resolved") || !strings.Contains(err.Error(), "email") {
		t.Errorf("a renamed column gives %v, %v", rows, err)
	}
	lake.AlterTable("customers", func(table *meta.Table) { table.Name = "clients" })
	check("etl", "SELECT count(*) FROM $db.clients", "[[2]]")
	check("ann", "SELECT mail FROM $db.clients", "denied")
}
