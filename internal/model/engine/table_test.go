package engine_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

const (
	schemaKey   = "spark.sql.sources.schema"
	sparkSchema = `{"type":"struct","fields":[` +
		`{"name":"OrderId","type":"integer","nullable":false,"metadata":{"comment":"Key","scale":9007199254740993}},` +
		`{"name":"Code","type":"string","nullable":true,"metadata":{"__CHAR_VARCHAR_TYPE_STRING":"varchar(5)"}},` +
		`{"name":"Log","type":{"type":"array","containsNull":false,"elementType":{"type":"struct","fields":[` +
		`{"name":"SeenAt","type":"timestamp_ntz","nullable":true,"metadata":{}}]}},"nullable":true,"metadata":{}},` +
		`{"name":"Day","type":"date","nullable":true,"metadata":{}}]}`
)

// jsonDatasource is an external table that Hive cannot read, as Spark stores it.
func jsonDatasource() *meta.Table {
	table := meta.TableSpec{
		Database: "shop", Name: "events", Format: new("sequencefile"), Location: new("s3a://lake/shop/events-__PLACEHOLDER__"),
		Columns:         []meta.ColumnSpec{{Name: "col", Type: "array<string>", Comment: new("from deserializer")}},
		PartitionKeys:   []meta.ColumnSpec{{Name: "day", Type: "date"}},
		SerdeProperties: map[string]string{"path": "s3a://raw/events"},
		Properties: map[string]string{
			"spark.sql.sources.provider": "JSON", schemaKey: sparkSchema,
			schemaKey + ".numPartCols": "1", schemaKey + ".partCol.0": "Day",
			schemaKey + ".numBuckets": "4", schemaKey + ".numBucketCols": "1", schemaKey + ".bucketCol.0": "OrderId",
		},
	}.New("ann")
	table.Origin = "origin"
	return table
}

func equal[T any](t rapid.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s is\n%+v, want\n%+v", what, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s\nlacks %s", text, part)
		}
	}
}

func store(t rapid.TB, stored *meta.Table, edit func(*meta.Table)) *meta.Table {
	t.Helper()
	edited := engine.Logical(stored)
	edit(edited)
	out, err := engine.Stored(stored, edited)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestLogicalShowsWhatSparkSees(t *testing.T) {
	logical := engine.Logical(jsonDatasource())
	equal(t, "columns", logical.Columns, []meta.Column{
		{Name: "OrderId", Type: "int", Comment: "Key"}, {Name: "Code", Type: "varchar(5)"}, {Name: "Log", Type: "array<struct<SeenAt:timestamp_ntz>>"},
	})
	equal(t, "keys", logical.PartitionKeys, []meta.Column{{Name: "Day", Type: "date"}})
	equal(t, "buckets", logical.Bucketing.String(), "4 buckets by orderid")
	equal(t, "format", logical.Storage.Format(), "json")
	equal(t, "location", logical.Location, "s3a://raw/events")
	equal(t, "kind", engine.KindOf(logical), engine.Spark)
	equal(t, "the logical table of a logical table", engine.Logical(logical), logical)
}

func TestStoredLeavesWhatWasNotEdited(t *testing.T) {
	want := jsonDatasource()
	want.Owner = "ops"
	equal(t, "table", store(t, jsonDatasource(), func(t *meta.Table) { t.Owner = "ops" }), want)
}

func TestStoredKeepsWhatOnlySparkKnows(t *testing.T) {
	stored := jsonDatasource()
	out := store(t, stored, func(t *meta.Table) {
		t.Columns[0].Type, t.Columns[1].Type, t.Columns[2].Type = "bigint", "string", "array<struct<SeenAt:timestamp_ntz,By:int>>"
		t.Columns = append(t.Columns, meta.Column{Name: "UnitPrice", Type: "decimal(9,2)", Comment: "Net"})
		t.Location, t.Bucketing = "s3a://raw/moved", meta.Bucketing{Count: 8, Columns: []string{"code"}}
	})
	contains(t, out.Properties[schemaKey],
		`{"metadata":{"comment":"Key","scale":9007199254740993},"name":"OrderId","nullable":false,"type":"long"}`,
		`{"metadata":{},"name":"Code","nullable":true,"type":"string"}`,
		`"containsNull":false`, `"name":"SeenAt","nullable":true,"type":"timestamp_ntz"},{"metadata":{},"name":"By"`,
		`{"metadata":{"comment":"Net"},"name":"UnitPrice","nullable":true,"type":"decimal(9,2)"},{"metadata":{},"name":"Day"`)
	equal(t, "stand-in", out.Columns, stored.Columns)
	equal(t, "placeholder", out.Location, stored.Location)
	equal(t, "path", out.SerdeProperties["path"], "s3a://raw/moved")
	equal(t, "bucket column", out.Properties[schemaKey+".bucketCol.0"], "Code")
	equal(t, "Hive's buckets", out.Bucketing, meta.Bucketing{})
	equal(t, "the input", stored, jsonDatasource())
}

func TestRefusals(t *testing.T) {
	appendColumn := func(columnType string) func(*meta.Table) {
		return func(t *meta.Table) { t.Columns = append(t.Columns, meta.Column{Name: "x", Type: columnType}) }
	}
	property := func(key, value string) func(*meta.Table) {
		return func(t *meta.Table) { t.Properties[key] = value }
	}
	avro := func(t *meta.Table) {
		t.Storage, _ = meta.StorageOf("avro")
		t.Properties = map[string]string{"avro.schema.url": "s3a://lake/orders.avsc"}
	}
	for _, c := range []struct {
		setup, edit       func(*meta.Table)
		attribute, reason string
	}{
		{nil, appendColumn("uniontype<int,string>"), "columns", "does not exist in Spark"},
		{property(schemaKey, "{"), appendColumn("int"), "columns", "unreadable"},
		{nil, func(t *meta.Table) { t.Storage, _ = meta.StorageOf("rcfile") }, "format", "JSON datasource"},
		{nil, func(t *meta.Table) { t.SerdeProperties["path"] = "/x" }, "serde_properties", "set location"},
		{nil, func(t *meta.Table) { t.Bucketing.SortBy = []meta.SortColumn{{Name: "code", Descending: true}} }, "sort_columns", "ascending"},
		{func(t *meta.Table) { t.Type = meta.ManagedTable }, func(t *meta.Table) { t.Name = "new" }, "name", "rename the table in Spark"},
		{property("spark.sql.sources.provider", "DELTA"), func(t *meta.Table) { t.Location = "/x" }, "location", "transaction log"},
		{property("spark.sql.sources.provider", "hudi"), func(t *meta.Table) { t.Name = "new" }, "name", "timeline"},
		{avro, appendColumn("int"), "columns", "avro.schema.url"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			stored := jsonDatasource()
			if c.setup != nil {
				c.setup(stored)
			}
			edited := engine.Logical(stored)
			c.edit(edited)
			for _, base := range []*meta.Table{stored, engine.Logical(stored)} {
				_, err := engine.Stored(base, edited)
				refusal, ok := errors.AsType[finding.Finding](err)
				if !ok || refusal.Path.Attribute() != c.attribute || !strings.Contains(refusal.Message, c.reason) {
					t.Errorf("the error is %v", err)
				}
			}
		})
	}
}

// anyType draws canonical types that both Spark and Trino have.
func anyType(t *rapid.T, depth int) string {
	switch rapid.IntRange(0, min(3, 3*depth)).Draw(t, "shape") {
	case 1:
		return "array<" + anyType(t, depth-1) + ">"
	case 2:
		return "map<string," + anyType(t, depth-1) + ">"
	case 3:
		return "struct<a b:" + anyType(t, depth-1) + ",c:" + anyType(t, depth-1) + ">"
	default:
		return rapid.SampledFrom(strings.Fields(
			"boolean tinyint smallint int bigint float double string binary date timestamp decimal(12,2) char(3) varchar(40)")).Draw(t, "type")
	}
}

func anyColumns(t *rapid.T) []meta.Column {
	var columns []meta.Column
	for _, n := range rapid.SliceOfNDistinct(rapid.IntRange(0, 20), 1, 12, rapid.ID).Draw(t, "names") {
		comment := strings.Repeat(`注"`, rapid.IntRange(0, 300).Draw(t, "comment"))
		columns = append(columns, meta.Column{Name: fmt.Sprint("c", n), Type: anyType(t, 2), Comment: comment})
	}
	return columns
}

func TestEditedColumnsReadBackFromSparkSchema(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stored := jsonDatasource()
		for range 3 {
			columns := anyColumns(t)
			stored = store(t, stored, func(table *meta.Table) { table.Columns = slices.Clone(columns) })
			equal(t, "columns", engine.Logical(stored).Columns, columns)
			for key, value := range stored.Properties {
				if len(value) > 4000 || !utf8.ValidString(value) {
					t.Fatalf("%s has %d bytes, or is cut inside a character", key, len(value))
				}
			}
		}
	})
}
