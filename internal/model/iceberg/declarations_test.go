package iceberg

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-metastore/internal/syntax/lex"
)

func TestPropertiesFollowTheirColumn(t *testing.T) {
	const bloom = "write.parquet.bloom-filter-enabled.column."
	spec := declare(t, "ssn string, old int, items array<struct<sku:string>>, kept int")
	spec.Properties = map[string]string{
		metricsPrefix + "ssn": "none", metricsPrefix + "old": "full", metricsPrefix + "kept": "counts",
		bloom + "items.sku": "true", bloomRatePrefix + "items.element.sku": "0.1", propertyORCBloomFilter: "ssn,old,kept",
	}
	table := created(t, spec, withData)

	renamed := declare(t, "tax_id string, lines array<struct<sku:string>>, kept int")
	renamed.Renames = Renames{"ssn": "tax_id", "items": "lines"}
	equal(t, "the properties", changed(t, table, renamed).Properties, map[string]string{
		metricsPrefix + "tax_id": "none", metricsPrefix + "kept": "counts", PropertyParquetCodec: "zstd",
		bloom + "lines.sku": "true", bloomRatePrefix + "lines.element.sku": "0.1", propertyORCBloomFilter: "tax_id,kept",
	})

	// A key that is still declared stays, or the next plan would add it again. The column is protected all the same.
	renamed.Properties = map[string]string{metricsPrefix + "ssn": "none"}
	after := changed(t, table, renamed).Properties
	equal(t, "the two keys", after[metricsPrefix+"ssn"]+" "+after[metricsPrefix+"tax_id"], "none none")
	equal(t, "the warnings", len(renamed.Warnings()), 1)
}

func TestValuesThatIcebergCannotParseAreRefused(t *testing.T) {
	for entry, phrase := range map[string]string{
		"commit.retry.num-retries=many": "whole number", "commit.retry.num-retries=10": "", "commit.retry.max-wait-ms=3000000000": "whole number",
		"write.target-file-size-bytes=512MB": "without a unit", "write.delete.target-file-size-bytes=5368709120": "",
		"write.format.default=ORC": "", "write.format.default=csv": `"orc"`, "write.merge.mode=merge_on_read": `"merge-on-read"`,
		metricsPrefix + "id=truncate(8)": "", metricsPrefix + "id=off": `"none"`, bloomRatePrefix + "id=5": "between 0 and 1",
		"commit-retry-num-retries=many": "", "write.parquet.compression-codec=zip": `"zstd"`,
	} {
		spec := declare(t, "id int")
		key, value, _ := strings.Cut(entry, "=")
		spec.Properties = map[string]string{key: value}
		says(t, spec.Problems().Err(), phrase)
	}
}

func TestANewTableIsAsSparkMakesIt(t *testing.T) {
	names := func(table *Table) (names []string) {
		for _, field := range table.Metadata.spec().Fields {
			names = append(names, field.Name)
		}
		return names
	}
	spec := declare(t, "id bigint, line2 string, at timestamp", "bucket(16, id)", "truncate(4, line2)", "day(at)")
	table := created(t, spec, "")
	equal(t, "the partition fields", names(table), []string{"id_bucket", "line2_trunc", "at_day"})
	equal(t, "the codec", table.Properties[PropertyParquetCodec], "zstd")
	spec.PartitionBy = []string{"bucket(8, id)"}
	equal(t, "a later field", names(changed(t, table, spec)), []string{"id_bucket_8"})

	delete(table.Properties, PropertyParquetCodec)
	spec.PartitionBy = nil
	equal(t, "the drift of an older table", len(spec.Fields().Differing(table)), 0)
}

func TestOnlyMinusOneAndNullMeanNoSnapshot(t *testing.T) {
	for stored, want := range map[string]string{"-42": "-42", "-1": "", "null": "null", "7": "7", "0": "0"} {
		spec := declare(t, "id int")
		spec.FormatVersion = 3
		table := created(t, spec, `"current-snapshot-id":`+stored)
		spec.Comment = new("Changed")
		equal(t, "what is left of "+stored, string(changed(t, table, spec).Metadata.members["current-snapshot-id"]), want)
	}
}

func TestAnOwnerAlsoChangesSparksProperty(t *testing.T) {
	spec := declare(t, "id int")
	spec.Properties = map[string]string{PropertyOwner: "spark"}
	table := created(t, spec, "")
	spec.Properties, spec.Owner = nil, new("ann")
	equal(t, "the property", changed(t, table, spec).Properties[PropertyOwner], "ann")
}

func TestDefaultsAreStoredAsTheSpecificationSays(t *testing.T) {
	for _, c := range []struct{ columnType, literal, stored, canonical string }{
		{"boolean", "TRUE", `true`, "true"},
		{"bigint", "9007199254740993L", `9007199254740993`, "9007199254740993"},
		{"double", "7", `7.0`, "7.0"},
		{"decimal(5,2)", "-1.5BD", `"-1.50"`, "-1.50"},
		{"string", `"it's"`, `"it's"`, lex.QuoteString("it's")},
		{"string", `''`, `""`, `''`},
		{"date", "'2024-01-31'", `"2024-01-31"`, "DATE '2024-01-31'"},
		{"timestamp", "timestamp_ntz '2024-01-31 10:30:00.50'", `"2024-01-31T10:30:00.5"`, "TIMESTAMP '2024-01-31 10:30:00.5'"},
		{"timestamptz", "'2024-01-31T10:30:00+02:00'", `"2024-01-31T08:30:00+00:00"`, "TIMESTAMP '2024-01-31 08:30:00+00:00'"},
		{"fixed(2)", "x'0aff'", `"0AFF"`, "X'0AFF'"},
		{"int", "null", `null`, ""},
	} {
		column := ColumnSyntax.Column(ColumnSpec{Name: "c", Type: c.columnType, Default: &c.literal})
		stored, err := json.Marshal(column.Details.write)
		must(t, err)
		equal(t, c.literal, []string{string(stored), ColumnSyntax.DefaultText(column)}, []string{c.stored, c.canonical})
	}
	for columnType, literals := range map[string][]string{
		"string": {"new", "'a' 'b'", "current_user()"}, "int": {"2147483648", "'1'", "1.5"}, "decimal(3,2)": {"10", "0.001", "1e999999999"},
		"date": {"'2024-02-30'", "TIME '10:00:00'"}, "timestamptz": {"'2024-01-31 10:30:00'"}, "fixed(2)": {"X'0A'", "'0AFF'"},
		"double": {"NaN"}, "array<int>": {"array()"}, "timestamp": {"'2024-01-31 10:30:00.0000001'"},
	} {
		for _, literal := range literals {
			spec := Spec{Columns: []ColumnSpec{{Name: "c", Type: columnType, Default: &literal}}}
			says(t, spec.Problems().Err(), "default")
		}
	}
}

func TestAnyTextSurvivesAsADefault(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		spec := declare(t, "c string")
		spec.FormatVersion, spec.Columns[0].Default = 3, new(lex.QuoteString(text))
		table := created(t, spec, "")
		equal(t, "the stored value", table.Columns[0].Details.write, any(text))
		equal(t, "the drift", len(table.Spec().Fields().Differing(table))+len(spec.Fields().Differing(table)), 0)
	})
}

func TestADefaultFillsOldRowsOnlyWhenItsColumnIsAdded(t *testing.T) {
	spec := declare(t, "id int")
	table := created(t, spec, withData)
	spec.Columns = append(spec.Columns, ColumnSpec{Name: "state", Type: "string", Required: true, Default: new("'new'")})
	_, report := evolved(table, spec, true)
	says(t, report.Err(), "needs format version 3")

	spec.FormatVersion = 3
	table = changed(t, table, spec)
	spec.Columns[1].Default = new("'open'")
	state := changed(t, table, spec).Columns[1]
	equal(t, "the defaults", []any{state.Details.initial, state.Details.write}, []any{"new", "open"})

	recorded := []ColumnSpec{{Name: "state", Type: "string", Default: new(`"new"`)}}
	equal(t, "the spelling in state", *ColumnSyntax.Tracked(recorded, table.Spec().Columns)[1].Default, `"new"`)
	recorded[0].Default = nil
	equal(t, "an undeclared default in state", ColumnSyntax.Tracked(recorded, table.Spec().Columns)[1].Default, nil)
}

func TestIdentifierFields(t *testing.T) {
	spec := declare(t, "id int not null, key struct<part:string not null> not null, note string, rate double not null")
	spec.IdentifierFields = []string{"KEY.part", "id"}
	table := created(t, spec, withData)
	equal(t, "the stored paths", table.IdentifierFields, []string{"id", "key.part"})
	equal(t, "the drift", len(spec.Fields().Differing(table)), 0)
	for path, phrase := range map[string]string{"note": "must be required", "rate": "other than float", "key": "primitive", "x": "not one of"} {
		spec.IdentifierFields = []string{path}
		says(t, spec.Problems().Err(), phrase)
	}

	without := declare(t, "id int not null")
	_, report := evolved(table, without, true)
	says(t, report.Err(), "identifies the table's rows")
	without.IdentifierFields = []string{"id"}
	equal(t, "the ids", changed(t, table, without).Metadata.schema.IdentifierFieldIDs, []int{1})
}

func TestAChangeThatNeedsAnEmptyTableRequiresOne(t *testing.T) {
	table := created(t, declare(t, "id int"), "")
	for columns, want := range map[string]bool{"id int, more int": false, "id int, more int not null": true, "id int not null": true} {
		after := table.Clone()
		after.Metadata, _ = evolved(table, declare(t, columns), false)
		requirements := Change{Before: table, After: after}.Requirements()
		equal(t, columns, requirements[len(requirements)-1]["type"] == "assert-ref-snapshot-id", want)
	}
}

func TestSnapshotsAreCountedWhateverTheyHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		summary := rapid.MapOf(rapid.StringOf(rapid.RuneFrom([]rune(`{}[]"\\a`))), rapid.String())
		snapshots := rapid.SliceOf(rapid.MapOf(rapid.Just("summary"), summary)).Draw(t, "snapshots")
		text, err := json.Marshal(snapshots)
		must(t, err)
		equal(t, "the count", created(t, declare(t, "id int"), `"snapshots":`+string(text)).Metadata.SnapshotCount, len(snapshots))
	})
}
