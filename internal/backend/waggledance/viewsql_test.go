package waggledance_test

import (
	"strings"
	"testing"

	"terraform-provider-metastore/internal/backend/waggledance"
)

func TestStoredSQL(t *testing.T) {
	// A caret marks each place where Waggle Dance puts the prefix.
	for _, marked := range []string{
		"SELECT id FROM ^shop.orders",
		"select `orders`.`id` from `^shop`.`orders` -- from east_shop.old",
		"SELECT east_sales.id, 'from east_a.b' FROM ^shop.east_sales JOIN ^crm.people p ON p.id = east_sales.id, ^east_x.t WHERE a IN (east_sales.a, east_sales.b)",
		"SELECT extract(year FROM east_sales.dt) FROM (SELECT ^shop.orders.* FROM ^shop.orders) east_sales GROUP BY a, east_sales.dt",
		"WITH c AS (SELECT 1 FROM ^shop.a) SELECT ^rand(), ^shop.tax(), count(*), upper(east_name) FROM c",
		"SELECT 1 AS ^pi, pi() FROM orders",
		"SELECT * FROM east_lake.shop.orders",
		"SELECT * FROM east_shop.a JOIN shop.b TIMESTAMP AS OF '2026'",
		"/* Presto View: ZnJvbSBlYXN0X2EuYg== */",
	} {
		served, want := strings.ReplaceAll(marked, "^", "east_"), strings.ReplaceAll(marked, "^", "")
		if got := waggledance.StoredSQL(served, "east_"); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
