//go:build trino

package engines_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestTrinoQueriesOurViewsAndKeepsItsOwn(t *testing.T) {
	j := judge{New(t).WithDatabase(), t, testenv.NewTrino(t)}
	const nested = "tags array<string>; sizes map<string,int>; buyer struct<name:varchar(20),since:date>"
	const all = "id bigint; total decimal(12,2) -- With tax; ratio float; raw binary; seen timestamp; " + nested
	config := func(more ...string) string { return j.Config(append(more, table("orders", all))...) }
	const theirSQL = "SELECT id, current_timestamp(6) AS seen FROM hive.$db.orders"
	edited := config(view("recent:large", "trino", "SELECT id, total FROM hive.$db.orders WHERE total > 10", "id bigint; total decimal(12,2) -- With tax"),
		importing("view", "theirs"), view("theirs", "trino", theirSQL+" WHERE id = 1", "id bigint; seen timestamp with local time zone", `comment = "Edited"`))
	everything := view("recent", "trino", "SELECT * FROM hive.$db.orders", all, `comment = "Recent orders"`)
	Run(t,
		resource.TestStep{Config: config(everything), Check: Then(func() {
			j.run(`INSERT INTO hive.$db.orders VALUES (1, 9.5, 0.5, X'61', TIMESTAMP '2026-01-31 10:00:00', ARRAY['a'], MAP(ARRAY['s'], ARRAY[2]),
				ROW('Ann', DATE '2025-01-01')), (2, 20, NULL, NULL, NULL, NULL, NULL, NULL)`, "CREATE VIEW hive.$db.theirs SECURITY INVOKER AS "+theirSQL)
			j.sees("SELECT id, total, ratio, raw, seen, tags[1], sizes['s'], buyer.name, buyer.since FROM hive.$db.recent WHERE id = 1",
				"1|9.50|0.5|YQ==|2026-01-31 10:00:00.000|a|2|Ann|2025-01-01")
			j.sees("SELECT table_name FROM hive.information_schema.views WHERE table_schema = '$db' ORDER BY 1", "recent", "theirs")
			j.sees("SELECT comment FROM system.metadata.table_comments WHERE catalog_name = 'hive' AND schema_name = '$db' AND table_name = 'recent'", "Recent orders")
		})},
		resource.TestStep{
			Config: edited,
			Check: Then(func() {
				j.sees("SELECT * FROM hive.$db.large", "2|20.00")
				j.sees("DESCRIBE hive.$db.large", "id|bigint||", "total|decimal(12,2)||With tax")
				j.sees("SELECT id, typeof(seen) FROM hive.$db.theirs", "1|timestamp(6) with time zone")
			}),
		},
		resource.TestStep{
			PreConfig: func() {
				j.run("CREATE OR REPLACE VIEW hive.$db.large AS SELECT id, total FROM hive.$db.orders WHERE total > 99")
			},
			Config:           edited,
			ConfigPlanChecks: BeforeApply(Updates("metastore_view.recent.sql", "metastore_view.recent.columns")),
			Check:            Then(func() { j.sees("SELECT * FROM hive.$db.large", "2|20.00") }),
		},
	)
}
