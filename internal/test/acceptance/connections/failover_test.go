//go:build connections

package connections_test

import (
	"maps"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/backend/hms"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

const manyTables = `
resource "metastore_table" "many" {
  count    = 200
  database = metastore_database.shop.name
  name     = "t${count.index}"
  columns  = [{ name = "c${count.index}", type = "bigint" }]
}`

func TestTwoServersOnOneDatabase(t *testing.T) {
	t.Setenv("HADOOP_USER_NAME", "ann")
	ctx := t.Context()
	postgres := must(testenv.StartPostgres(ctx, testenv.Line40))
	t.Cleanup(postgres.Stop)
	zookeeper := must(testenv.StartZooKeeper(ctx))
	t.Cleanup(zookeeper.Stop)
	options := must(postgres.MetastoreOptions(ctx))
	maps.Copy(options.Config, zookeeper.MetastoreConfig())
	doomed, survivor := testenv.NewMetastore(t, options), testenv.NewMetastore(t, options)

	t.Run("killing one loses nothing", func(t *testing.T) {
		lake := On(t, survivor)
		// This write takes its lock and transaction on the server that dies, and ends them on the other.
		both := must(hms.New(must(connection.Settings{URIs: []string{doomed.URI, survivor.URI}}.Resolve())))
		defer both.Close()
		killedAt := make(chan int, 1)
		go func() {
			var count int
			err := catalog.New(both, catalog.Config{User: "ann"}).Write(ctx, []meta.Name{meta.NewName(lake.DB+"_held", "t")}, func(w *catalog.Write) error {
				for ; count < 50 && ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
					names, _ := lake.Outside.TableNames(ctx, lake.DB)
					count = len(names)
				}
				doomed.Kill()
				_, err := w.Begin(ctx)
				return err
			})
			if err != nil && ctx.Err() == nil {
				t.Errorf("the lock did not carry on: %v", err)
			}
			killedAt <- count
		}()
		block := example(t, "connections/failover.tf", "hms-1.example.com:9083", doomed.Addr, "hms-2.example.com:9083", survivor.Addr)
		// A create that the kill cuts off is sent again to the survivor.
		Run(t, resource.TestStep{Config: block + lake.Expand(shop+manyTables), Check: Then(func() {
			Equal(t, "the kill came in mid-apply", <-killedAt < 200, true)
			Equal(t, "the number of tables", len(must(lake.Outside.TableNames(ctx, lake.DB))), 200)
			Equal(t, "the number of locks left", len(lake.Locks()), 0)
			Equal(t, "the number of open transactions", len(must(lake.Outside.Transactions(ctx))), 0)
		})})
	})

	// ZooKeeper goes on listing the dead server until its session ends.
	t.Run("ZooKeeper", func(t *testing.T) {
		block := example(t, "connections/zookeeper.tf", "zk-1.example.com:2181", downAddr(t), "zk-2.example.com:2181", zookeeper.Addr)
		lifecycle(t, On(t, survivor), block, "ann")
		check(t, "--uris zookeeper://"+zookeeper.Addr+"/elsewhere", 1, "no metastore is registered under /elsewhere")
		check(t, "--timeout 3s --uris zookeeper://"+survivor.Addr, 1, "cannot read /hive_metastore from the ZooKeeper")
	})
}
