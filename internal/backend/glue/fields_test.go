//go:build servers

package glue_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/gluetest"
	"terraform-provider-metastore/internal/test/testenv"
)

const ownStorage = `{
	"Columns": [{"Name": "ID", "Type": "BIGINT", "Comment": "", "Parameters": {"iceberg.field.id": "1"}}],
	"Location": "s3://lake/crawled/", "AdditionalLocations": ["s3://lake/more/"], "Compressed": true, "StoredAsSubDirectories": true,
	"NumberOfBuckets": -1, "Parameters": {"classification": "json"}, "SerdeInfo": {"Name": "own", "SerializationLibrary": "a.Serde"},
	"SkewedInfo": {"SkewedColumnNames": ["id"], "SkewedColumnValues": ["1"], "SkewedColumnValueLocationMaps": {"1": "s3://lake/one"}}
}`

func without(object any, keys ...string) gluetest.Object {
	text, _ := json.Marshal(object)
	var copied gluetest.Object
	_ = json.Unmarshal(text, &copied)
	for _, key := range keys {
		delete(copied, key)
	}
	return copied
}

func TestGluesOwnFieldsSurviveAnUpdate(t *testing.T) {
	l := newLake(t)
	for name, fields := range map[string]string{
		"crawled": `"Description": "Glue's own", "Retention": 7, "LastAccessTime": 1700000000, "LastAnalyzedTime": 1700000001,
			"PartitionKeys": [{"Name": "dt", "Type": "string", "Parameters": {"k": "v"}}], "StorageDescriptor": ` + ownStorage,
		"link": `"TargetTable": {"CatalogId": "123456789012", "DatabaseName": "other", "Name": "t", "Region": "us-east-1"}`,
	} {
		gluetest.Moto(t, "CreateTable", `{"DatabaseName": %q, "TableInput": {"Name": %q, "Parameters": {"theirs": ""}, %s}}`, l.db, name, fields)
		want := without(l.stored(name), "VersionId")
		want["Parameters"] = map[string]any{"theirs": "", "tier": "gold"}
		from := meta.TableSpec{Database: l.db, Name: name}
		to := from
		setTier(&to)
		_, err := l.client().UpdateTable(t.Context(), catalog.TableUpdate{
			From: to.FullName(), To: to.FullName(), Edit: meta.Diff(from.Fields(), to.Fields(), meta.PrivateState{}),
		})
		l.must(err)
		l.equal(name, without(l.stored(name), "VersionId", "UpdateTime"), want)
	}

	// A new column keeps the fields of the others, in the table and in its partitions.
	gluetest.Moto(t, "CreatePartition", `{"DatabaseName": %q, "TableName": "crawled", "PartitionInput":
		{"Values": ["1"], "Parameters": {"numRows": "7"}, "StorageDescriptor": %s}}`, l.db, ownStorage)
	l.must(l.update("crawled", addColumn))
	want := without(json.RawMessage(ownStorage))
	want["Columns"] = append(want["Columns"].([]any), map[string]any{"Name": "qty", "Type": "int"})
	partition := gluetest.Moto(t, "GetPartition", `{"DatabaseName": %q, "TableName": "crawled", "PartitionValues": ["1"]}`, l.db)
	l.equal("the table's storage", without(l.stored("crawled")["StorageDescriptor"]), want)
	l.equal("the partition's storage", without(partition.At("Partition", "StorageDescriptor")), want)
	l.equal("the partition's parameter", partition.At("Partition", "Parameters", "numRows"), "7")
}

func TestADatabaseKeepsItsOwnFieldsAndNeedsNoLocation(t *testing.T) {
	l := newLake(t)
	l.db, l.settings.Glue.Warehouse = testenv.UniqueName("linked"), ""
	gluetest.Moto(t, "CreateDatabase", `{"DatabaseInput": {"Name": %q, "Description": "Old", "CreateTableDefaultPermissions": [],
		"TargetDatabase": {"CatalogId": "123456789012", "DatabaseName": "other"}}}`, l.db)
	read := func() gluetest.Object {
		return without(gluetest.Moto(t, "GetDatabase", `{"Name": %q}`, l.db)["Database"])
	}
	want := without(read(), "Description")
	edit := meta.Diff(meta.DatabaseSpec{Name: l.db, Comment: new("Old")}.Fields(), meta.DatabaseSpec{Name: l.db}.Fields(), meta.PrivateState{})
	_, err := l.client().UpdateDatabase(t.Context(), l.db, edit)
	l.must(err)
	l.equal("the database", read(), want)

	_, err = l.client().CreateTable(t.Context(), l.spec("orders"))
	l.says(err, "needs a location")
	refusal, _ := errors.AsType[finding.Finding](err)
	l.equal("the setting to configure", refusal.Remedy.Target, "glue.warehouse")
}

func TestEveryCallNamesTheCatalog(t *testing.T) {
	l := newLake(t)
	l.settings.Glue.CatalogID = "210987654321"
	l.must(l.addDays(1))
	l.must(l.update("orders", addColumn))
	l.must(l.client().DropPartitions(t.Context(), catalog.PartitionChange{Table: l.orders(), Prior: days(1)}))
	l.must(l.client().DropTable(t.Context(), l.orders(), catalog.DropOptions{}))
	l.must(l.client().DropDatabase(t.Context(), l.db, false, meta.PrivateState{}))
	for _, call := range l.Calls("") {
		l.equal("the catalog of "+call.Operation, call.Request["CatalogId"], "210987654321")
	}
}

// text is often near a limit, and sometimes has a character that some field refuses.
func text(t *rapid.T) string {
	odd := rapid.SampledFrom([]string{"", "", "", "", "", "", "\t", "\n", "\r", "\x01", "\x7f", "\uffff", "😀"}).Draw(t, "character")
	length := rapid.SampledFrom([]int{1, 1, 1, 127, 128, 129, 254, 255, 256, 1024, 1025, 2048, 2049, 2056, 2057}).Draw(t, "length")
	return odd + strings.Repeat("é", length)
}

func TestThePlanRefusesExactlyWhatTheModelDoes(t *testing.T) {
	l := newLake(t)
	const table, database = `{"DatabaseName": "d", "TableInput": {"Name": "t", `, `{"DatabaseInput": {"Name": "d", `
	places := map[string]func(string) any{
		table + `"Owner": $}}`:                                     func(s string) any { return &meta.Table{Owner: s} },
		table + `"ViewOriginalText": $}}`:                          func(s string) any { return &meta.View{SQL: s} },
		table + `"Parameters": {$: ""}}}`:                          func(s string) any { return &meta.Table{Properties: map[string]string{s: ""}} },
		table + `"Parameters": {"k": $}}}`:                         func(s string) any { return &meta.Table{Comment: s} },
		database + `"Description": $}}`:                            func(s string) any { return &meta.Database{Comment: s} },
		database + `"LocationUri": $}}`:                            func(s string) any { return &meta.Database{Location: s} },
		table + `"PartitionKeys": [{"Name": $}]}}`:                 func(s string) any { return &meta.Table{PartitionKeys: []meta.Column{{Name: s}}} },
		table + `"PartitionKeys": [{"Name": "c", "Comment": $}]}}`: func(s string) any { return &meta.Table{Columns: []meta.Column{{Comment: s}}} },
		table + `"StorageDescriptor": {"Location": $}}}`:           func(s string) any { return &meta.Table{Location: s} },
		table + `"StorageDescriptor": {"InputFormat": $}}}`:        func(s string) any { return &meta.Table{Storage: meta.Storage{InputFormat: s}} },
	}
	rapid.Check(t, func(t *rapid.T) {
		value := text(t)
		quoted, _ := json.Marshal(value)
		for request, object := range places {
			operation := "CreateTable"
			if strings.HasPrefix(request, database) {
				operation = "CreateDatabase"
			}
			verdict := gluetest.CheckRequest(operation, without(json.RawMessage(strings.Replace(request, "$", string(quoted), 1))))
			if problems := l.backend().CheckLimits(object(""), object(value)); (verdict == nil) != (len(problems) == 0) {
				t.Fatalf("%s: the model says %v, and the plan says %v", request, verdict, problems)
			}
		}
	})
}
