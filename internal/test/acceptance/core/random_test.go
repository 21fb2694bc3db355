package core_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"pgregory.net/rapid"

	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

// spellings pairs a type as users write it with the text that the server must get.
var spellings = [][2]string{
	{"INT", "int"}, {"integer", "int"}, {"BigInt", "bigint"}, {"string", "string"}, {"DECIMAL( 9 , 2 )", "decimal(9,2)"},
	{"numeric", "decimal(10,0)"}, {"VARCHAR(20)", "varchar(20)"}, {"double precision", "double"}, {"timestamp", "timestamp"},
	{"Array< Boolean >", "array<boolean>"}, {"map<string, struct<a: INT, b: date>>", "map<string,struct<a:int,b:date>>"},
}

type randomTable struct {
	attributes map[string]any
	columns    []meta.Column
	comment    string
	properties map[string]string
}

// randomTables draws anew all that can change in place, so that any two draws make an edit.
var randomTables = rapid.Custom(func(t *rapid.T) randomTable {
	text := rapid.SampledFrom([]string{"", "plain", " spaced ", "two\nlines", `'"\`, testenv.NonASCII(), "100%_"})
	table := randomTable{attributes: map[string]any{}}
	maybe := func(attribute string, value any) bool {
		declared := rapid.Bool().Draw(t, attribute)
		if declared {
			table.attributes[attribute] = value
		}
		return declared
	}
	var columns []map[string]string
	for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "B", "cc", "D_1", "e"}), 1, 5, rapid.ID).Draw(t, "names") {
		spelling := rapid.SampledFrom(spellings).Draw(t, "type")
		column, stored := map[string]string{"name": name, "type": spelling[0]}, meta.Column{Name: strings.ToLower(name), Type: spelling[1]}
		if rapid.Bool().Draw(t, "commented") {
			stored.Comment = text.Draw(t, "comment")
			column["comment"] = stored.Comment
		}
		columns, table.columns = append(columns, column), append(table.columns, stored)
	}
	table.attributes["columns"] = columns
	if comment := text.Draw(t, "comment"); maybe("comment", comment) {
		table.comment = comment
	}
	table.properties = rapid.MapOf(rapid.SampledFrom([]string{"tier", "Tier", "a.b", "with space"}), text).Draw(t, "properties")
	if !maybe("properties", table.properties) {
		table.properties = map[string]string{}
	}
	maybe("serde_properties", rapid.MapOf(rapid.SampledFrom([]string{"field.delim", "mine"}), rapid.SampledFrom([]string{",", "\t"})).Draw(t, "serde"))
	maybe("format", rapid.SampledFrom(meta.Formats()).Draw(t, "format"))
	maybe("owner", rapid.SampledFrom([]string{"ann", "Bob"}).Draw(t, "owner"))
	if maybe("bucket_count", rapid.IntRange(1, 64).Draw(t, "buckets")) {
		table.attributes["bucket_columns"] = []string{columns[0]["name"]}
		maybe("sort_columns", []map[string]any{{"name": columns[len(columns)-1]["name"], "descending": rapid.Bool().Draw(t, "descending")}})
	}
	maybe("constraints", []map[string]any{{"type": "primary_key", "columns": []string{columns[0]["name"]}}})
	return table
})

// Run fails a step unless the plan after its apply is empty. -rapid.seed draws other tables.
func TestRandomTablesAndEditsSettle(t *testing.T) {
	t.Parallel()
	const tables, rounds = 10, 5
	lake := New(t).WithDatabase()
	seed, err := strconv.Atoi(flag.Lookup("rapid.seed").Value.String())
	lake.Must(err)
	var steps []resource.TestStep
	for round := range rounds {
		var drawn []randomTable
		var blocks []string
		for i := range tables {
			table := randomTables.Example(seed + round*tables + i)
			if i%2 == 0 {
				table.attributes["partition_keys"] = []map[string]string{{"name": "DT", "type": "String", "comment": strconv.Itoa(round)}}
			}
			block := fmt.Sprintf("resource \"metastore_table\" \"t%d\" {\ndatabase = \"$db\"\nname = \"t%[1]d_%d\"\nallow_breaking_changes = true\n", i, round/2)
			for attribute, value := range table.attributes {
				literal, err := json.Marshal(value)
				lake.Must(err)
				block += fmt.Sprintf("%s = %s\n", attribute, literal)
			}
			drawn, blocks = append(drawn, table), append(blocks, block+"}")
		}
		steps = append(steps, resource.TestStep{Config: lake.Config(blocks...), Check: Then(func() {
			for i, want := range drawn {
				got := lake.Table(fmt.Sprintf("t%d_%d", i, round/2))
				if !slices.Equal(got.Columns, want.columns) {
					t.Errorf("round %d: %s has columns %q, want %q", round, got.Name, got.Columns, want.columns)
				}
				Equal(t, got.Name+" comment", got.Comment, want.comment)
				Equal(t, got.Name+" properties", meta.IgnorePatterns{}.Adoptable(got.Properties), want.properties)
			}
		})})
	}
	Run(t, steps...)
}
