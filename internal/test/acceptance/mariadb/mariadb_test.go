//go:build mariadb

// Package mariadb_test checks what depends on the backing database, on MariaDB with Hive's stock MySQL schema.
package mariadb_test

import (
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"golang.org/x/sync/errgroup"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func newLake(t *testing.T) *Lake {
	lake := New(t).WithDatabase()
	if lake.Server.Database != testenv.MariaDB {
		t.Fatal("set METASTORE_TEST_DATABASE=mariadb, as make test-mariadb does")
	}
	return lake
}

func TestTextBeyondLatin1IsRefusedAndLeavesNothing(t *testing.T) {
	lake := newLake(t)
	table := func(comment, columnComment string) string {
		return lake.Config(fmt.Sprintf(`resource "metastore_table" "t" {
  database      = "$db"
  name          = "t"
  comment       = %q
  columns       = [{ name = "id", type = "int", comment = %q }]
  force_destroy = true
}`, comment, columnComment))
	}
	cause := Says("character set", "latin1")
	Run(t,
		resource.TestStep{Config: table("注文 ✓", "Key"), ExpectError: cause},
		resource.TestStep{PreConfig: func() { Equal(t, "whether the table exists", lake.HasTable("t"), false) }, Config: table("Café €5", "Größe")},
		resource.TestStep{Config: table("Café €5", "注文"), ExpectError: cause},
		resource.TestStep{Config: table("Café €5", "Größe"), Check: Then(func() {
			stored := lake.Table("t")
			Equal(t, "the comments", stored.Comment+" "+stored.Columns[0].Comment, "Café €5 Größe")
		})},
	)
}

// Writers without locks advance an Iceberg table's pointer. If two could both swap from one value, the count of their
// successes would run ahead of it.
func TestCompareAndSwapLetsOneWriterWin(t *testing.T) {
	const writers, attempts = 8, 40
	lake := newLake(t)
	table := lake.Orders()
	table.Properties["table_type"], table.Properties[meta.PropertyMetadataLocation] = "ICEBERG", "0"
	lake.CreateTable(table)
	var won, lost atomic.Int64
	var group errgroup.Group
	for range writers {
		group.Go(func() error {
			for range attempts {
				before, err := lake.Outside.Table(t.Context(), table.FullName())
				if err != nil {
					return err
				}
				count, _ := strconv.Atoi(before.Properties[meta.PropertyMetadataLocation])
				after := before.Clone()
				after.Properties[meta.PropertyMetadataLocation] = strconv.Itoa(count + 1)
				err = lake.Outside.AlterTable(t.Context(), before, after, driver.AlterOptions{MustSwap: true})
				switch {
				case err == nil:
					won.Add(1)
				case errors.Is(err, driver.ErrModified):
					lost.Add(1)
				default:
					return err
				}
			}
			return nil
		})
	}
	lake.Must(group.Wait())
	t.Logf("%d swaps succeeded and %d were refused", won.Load(), lost.Load())
	Equal(t, "the pointer", lake.Table("orders").Properties[meta.PropertyMetadataLocation], fmt.Sprint(won.Load()))
	Equal(t, "whether the writers met", lost.Load() > 0, true)
}
