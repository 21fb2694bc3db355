//go:build servers

package glue_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/backend/glue"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/catalogtest"
	"terraform-provider-metastore/internal/test/gluetest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { gluetest.Main(m) }

func TestConformance(t *testing.T) {
	t.Parallel()
	catalogtest.Run(t, glue.New(gluetest.Settings(t, gluetest.Start(t).URL)))
}

// lake is a database behind a stand-in of its own.
type lake struct {
	*gluetest.StandIn
	t        *testing.T
	db       string
	settings connection.Settings
}

// newLake makes the test parallel. The database has the table orders (id bigint), partitioned by dt.
func newLake(t *testing.T) *lake {
	t.Helper()
	t.Parallel()
	l := &lake{StandIn: gluetest.Start(t), t: t, db: testenv.UniqueName("shop")}
	l.settings = gluetest.Settings(t, l.URL)
	l.must(l.backend().CreateDatabase(t.Context(), &meta.Database{Name: l.db}))
	l.must(l.backend().CreateTable(t.Context(), l.spec("orders").New("tester")))
	l.Reset(nil)
	return l
}

func (l *lake) backend() *glue.Client { return glue.New(l.settings) }

func (l *lake) client() *catalog.Client {
	return catalog.New(l.backend(), catalog.Config{User: "tester"})
}

func (l *lake) orders() meta.Name { return meta.NewName(l.db, "orders") }

func (l *lake) spec(name string) meta.TableSpec {
	return meta.TableSpec{
		Database: l.db, Name: name,
		Columns: []meta.ColumnSpec{{Name: "id", Type: "bigint"}}, PartitionKeys: []meta.ColumnSpec{{Name: "dt", Type: "string"}},
	}
}

// update plans an edit of a table that spec declares, and applies it.
func (l *lake) update(name string, edit func(*meta.TableSpec)) error {
	from, to := l.spec(name), l.spec(name)
	edit(&to)
	_, err := l.client().UpdateTable(l.t.Context(), catalog.TableUpdate{
		From: from.FullName(), To: to.FullName(), Edit: meta.Diff(from.Fields(), to.Fields(), meta.PrivateState{}), Cascade: true,
	})
	return err
}

func addColumn(spec *meta.TableSpec) {
	spec.Columns = append(spec.Columns, meta.ColumnSpec{Name: "qty", Type: "int"})
}

func setTier(spec *meta.TableSpec) { spec.Properties = map[string]string{"tier": "gold"} }

// days names the partitions dt=0 and up, in their default folders.
func days(count int) meta.PartitionLocations {
	partitions := meta.PartitionLocations{}
	for day := range count {
		partitions[fmt.Sprintf("dt=%d", day)] = ""
	}
	return partitions
}

func (l *lake) addDays(count int) error {
	_, err := l.client().CreatePartitions(l.t.Context(), l.orders(), days(count))
	return err
}

// stored reads a table from moto.
func (l *lake) stored(table string) gluetest.Object {
	return gluetest.Moto(l.t, "GetTable", `{"DatabaseName": %q, "Name": %q}`, l.db, table)["Table"].(map[string]any)
}

// columnCounts reads the partitions of orders from moto, and counts them by their number of columns.
func (l *lake) columnCounts() map[int]int {
	counts := map[int]int{}
	for _, partition := range gluetest.Moto(l.t, "GetPartitions", `{"DatabaseName": %q, "TableName": "orders"}`, l.db)["Partitions"].([]any) {
		counts[len(gluetest.Object(partition.(map[string]any)).At("StorageDescriptor", "Columns").([]any))]++
	}
	return counts
}

// on has the first calls of an operation meet a fault.
func (l *lake) on(operation string, times int, fault gluetest.Fault) {
	l.Reset(func(call gluetest.Call) gluetest.Fault {
		if call.Operation == operation && call.Number <= times {
			return fault
		}
		return gluetest.Fault{}
	})
}

const always = 1 << 30

func (l *lake) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l *lake) equal(what string, got, want any) {
	l.t.Helper()
	if !reflect.DeepEqual(got, want) {
		l.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// says expects an error with the phrases, which does not read as "deleted".
func (l *lake) says(err error, phrases ...string) {
	l.t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) || errors.Is(err, driver.ErrNotFound) {
			l.t.Errorf("got %v, want a failure with %q", err, phrase)
		}
	}
}
