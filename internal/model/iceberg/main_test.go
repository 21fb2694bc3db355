package iceberg

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/meta"
)

// tester is a *testing.T or a *rapid.T.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func equal[T any](t tester, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s is %+v, want %+v", what, got, want)
	}
}

func says(t *testing.T, err error, phrase string) {
	t.Helper()
	if phrase == "" && err != nil || phrase != "" && (err == nil || !strings.Contains(err.Error(), phrase)) {
		t.Errorf("the error is %v, want %q", err, phrase)
	}
}

// declare reads columns written as the fields of a struct.
func declare(t tester, columns string, partitionBy ...string) Spec {
	t.Helper()
	parsed, err := ParseType("struct<" + columns + ">")
	must(t, err)
	return Spec{Database: "shop", Name: "orders", Location: new("s3a://lake/orders"), Columns: ColumnSyntax.Specs(parsed.Fields), PartitionBy: partitionBy}
}

// reread takes metadata through its file, with more members if any are given.
func reread(t tester, m *Metadata, more string) *Table {
	t.Helper()
	content, err := m.Encode()
	must(t, err)
	if more != "" {
		content = append(content[:len(content)-1], ","+more+"}"...)
	}
	return read(t, m.File, string(content))
}

func read(t tester, file, content string) *Table {
	t.Helper()
	table, err := Read(&meta.Table{Database: "shop", Name: "orders"}, file, []byte(content))
	must(t, err)
	return table
}

const withData = `"snapshots":[{"snapshot-id":9007199254740993}],"current-snapshot-id":9007199254740993`

func created(t tester, spec Spec, more string) *Table {
	t.Helper()
	first, err := Create(spec.New(""))
	must(t, err)
	return reread(t, first, more)
}

func evolved(table *Table, spec Spec, allow bool) (*Metadata, evolve.Report) {
	return Evolve(table, spec.Fields().Differing(table).WriteTo(table.Clone()), Options{Renames: spec.Renames, Allowed: evolve.AllowIf(allow)})
}

func changed(t tester, table *Table, spec Spec) *Table {
	t.Helper()
	next, report := evolved(table, spec, true)
	must(t, report.Err())
	return reread(t, next, "")
}

func member(t tester, table *Table, name string) string {
	t.Helper()
	text, err := json.Marshal(json.RawMessage(table.Metadata.members[name]))
	must(t, err)
	return string(text)
}
