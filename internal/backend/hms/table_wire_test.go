//go:build servers

package hms

import (
	"reflect"
	"testing"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// oddTable has fields that no declaration touches, and one that wireTable lacks.
type oddTable struct {
	Name       string `thrift:"1"`
	Database   string `thrift:"2"`
	LastAccess int32  `thrift:"5"`
	Retention  int32  `thrift:"6"`
	Storage    struct {
		Columns    []wireColumn               `thrift:"1"`
		Compressed bool                       `thrift:"5"`
		Serde      pair[string, string]       `thrift:"7"`
		Parameters map[string]string          `thrift:"10"`
		Skew       pair[[]string, [][]string] `thrift:"11"`
		InFolders  bool                       `thrift:"12"`
	} `thrift:"7"`
	Type string `thrift:"12"`
}

func TestAnAlterReturnsEveryOtherFieldAsItCame(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	settings, err := connection.Settings{URIs: []string{testenv.SharedMetastore(t).URI}, User: "tester"}.Resolve()
	must(err)
	client, err := New(settings)
	must(err)
	defer client.Close()
	ctx, name := t.Context(), meta.NewName(testenv.UniqueName("odd"), "skewed")
	must(client.CreateDatabase(ctx, &meta.Database{Name: name.Database}))
	defer func() { must(client.DropDatabase(ctx, name.Database, true)) }()

	odd := oddTable{Name: name.Object, Database: name.Database, LastAccess: 9, Retention: 7, Type: string(meta.ManagedTable)}
	odd.Storage.Columns = []wireColumn{{Name: "null_comment", Type: new("int")}, {Name: "empty_comment", Type: new("int"), Comment: new("")}}
	odd.Storage.Compressed, odd.Storage.InFolders, odd.Storage.Parameters = true, true, map[string]string{"theirs": "1"}
	odd.Storage.Serde, odd.Storage.Skew = args2("named", "a.Serde"), args2([]string{"null_comment"}, [][]string{{"1"}, {"2"}})
	must(client.do(ctx, createTable, args2(odd, newEnvironment())))
	readOdd := func() oddTable {
		result, err := call[wrapped[oddTable]](ctx, client, getTable, newTableRequest(client, name.Database, name.Object))
		must(err)
		return result.Value
	}
	want := readOdd()
	if !reflect.DeepEqual(want.Storage, odd.Storage) {
		t.Fatalf("the server stored %+v, not %+v", want.Storage, odd.Storage)
	}

	before, err := client.Table(ctx, name)
	must(err)
	after := before.Clone()
	after.Columns = append(after.Columns, meta.Column{Name: "added", Type: "int"})
	must(client.AlterTable(ctx, before, after, driver.AlterOptions{}))
	want.Storage.Columns = append(want.Storage.Columns, wireColumn{Name: "added", Type: new("int")})
	if got := readOdd(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
