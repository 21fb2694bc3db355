package glue_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/backend/glue"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/gluetest"
)

// source is a database in a real metastore, with much that Glue lacks.
func source(t *testing.T) *Lake {
	t.Helper()
	lake := New(t)
	lake.Must(lake.Outside.CreateDatabase(t.Context(), meta.DatabaseSpec{Name: lake.DB, Comment: new("Two\nlines"), Properties: map[string]string{"a": "1"}}.New("ann")))
	for name, edit := range map[string]func(*meta.Table){
		"orders": func(t *meta.Table) {
			t.Comment, t.Columns[0].Comment, t.Columns[1].Comment, t.Properties["tier"] = "All ${orders}", "The key", "Two\nlines", "gold"
		},
		"bucketed": func(t *meta.Table) {
			t.Storage, _ = meta.StorageOf("text")
			t.SerdeProperties = map[string]string{"field.delim": "\x01"}
			t.Bucketing = meta.Bucketing{Count: 4, Columns: []string{"id"}, SortBy: []meta.SortColumn{{Name: "note", Descending: true}}}
		},
		"managed": func(t *meta.Table) {
			t.Type = meta.ManagedTable
			delete(t.Properties, meta.PropertyExternal)
		},
		"acid": func(t *meta.Table) {
			t.Type, t.Properties = meta.ManagedTable, map[string]string{meta.PropertyTransactional: "true"}
			t.Storage, _ = meta.StorageOf("orc")
			t.Bucketing = meta.Bucketing{Count: 1, Columns: []string{"id"}}
		},
		"events": func(t *meta.Table) {
			t.Properties["table_type"], t.Properties[meta.PropertyMetadataLocation] = "ICEBERG", "s3://lake/events/1.metadata.json"
		},
	} {
		table := lake.Orders()
		table.Name = name
		edit(table)
		lake.CreateTable(table)
	}
	spark, err := engine.StoredNew(meta.TableSpec{
		Database: lake.DB, Name: "visits", Using: new("parquet"), Location: new(lake.Database().Location + "/visits"),
		Columns: []meta.ColumnSpec{{Name: "id", Type: "bigint"}},
	}.New(User))
	lake.Must(err)
	lake.CreateTable(spark)
	lake.Must(lake.Outside.AddConstraint(t.Context(), driver.TableConstraint{
		Table: lake.Name("orders"), Constraint: meta.Constraint{Type: meta.PrimaryKey, Name: lake.DB + "_pk", Columns: []string{"id"}},
	}))
	lake.Must(lake.Outside.AddPartitions(t.Context(), lake.Table("orders"), []*meta.Partition{{Values: []string{"1"}}}))
	for _, dialect := range meta.Dialects {
		view, err := engine.EncodeView(meta.ViewSpec{
			Database: lake.DB, Name: dialect, Dialect: &dialect, SQL: "SELECT id\nFROM orders", Columns: []meta.ColumnSpec{{Name: "id", Type: "bigint", Comment: new("a\nb")}},
		}.New("ann"), nil)
		lake.Must(err)
		lake.CreateTable(view)
	}
	lake.Must(lake.Outside.CreateFunction(t.Context(), meta.FunctionSpec{Database: lake.DB, Name: "clean", ClassName: "a.B"}.New("ann")))
	return lake
}

// The provider of a test has another address than the installed one.
var requirement = regexp.MustCompile(`(?s)\nterraform \{.*?\n\}\n`)

// exported joins a folder's configuration, but for the named files.
func exported(lake *Lake, folder string, except ...string) string {
	paths, err := filepath.Glob(filepath.Join(folder, "*.tf"))
	lake.Must(err)
	var whole strings.Builder
	for _, path := range paths {
		text, err := os.ReadFile(path)
		lake.Must(err)
		if !slices.Contains(except, filepath.Base(path)) {
			whole.Write(requirement.ReplaceAll(text, nil))
		}
	}
	return strings.ReplaceAll(whole.String(), "${path.module}", folder)
}

func TestAnExportFromAMetastoreAppliesToMotoAndPlansEmpty(t *testing.T) {
	t.Parallel()
	for _, style := range []string{"hcl", "sql"} {
		t.Run(style, func(t *testing.T) {
			t.Parallel()
			lake, a, out := source(t), newAccount(t), t.TempDir()
			a.db = lake.DB
			folder := filepath.Join(out, lake.DB)
			command(t, 0, "export", "--uris", lake.URI, "--database", lake.DB, "--out", out, "--style", style, "--target", "glue", "--glue-endpoint", gluetest.MotoURL())
			skipped, err := os.ReadFile(filepath.Join(folder, "skipped.txt"))
			lake.Must(err)
			for _, line := range []string{
				"grants on $db", "owner of $db: a Glue database has no owner", "a constraint of $db.orders", "a comment of $db.orders: the comment of column note",
				"a comment of $db.hive", "partitions of $db.orders: it has 1", "named below): they stay outside S3", "table $db.acid: Glue has no transactions",
				"table $db.events: its iceberg metadata is in s3://lake/events/1.metadata.json",
			} {
				says(t, string(skipped), lake.Expand(line))
			}
			carried := []string{"orders", "bucketed", "managed", "visits"}
			if strings.Contains(exported(lake, folder), "import {") {
				t.Error("the export has import blocks")
			}

			Run(t, resource.TestStep{
				// This is moto alone, which has no functions.
				Config: exported(lake, folder, "functions.tf"),
				Check:  Then(func() { sameOnGlue(t, lake, carried) }),
			}, resource.TestStep{
				Config: a.config(exported(lake, folder, "provider.tf")),
				Check:  Then(func() { exportsFromGlue(t, a, lake) }),
			})
		})
	}
}

func sameOnGlue(t *testing.T, lake *Lake, tables []string) {
	t.Helper()
	moto := catalog.New(glue.New(gluetest.Settings(t, gluetest.MotoURL())), catalog.Config{})
	for _, name := range tables {
		want := engine.Logical(lake.Table(name))
		for i := range want.Columns {
			want.Columns[i].Comment = strings.TrimPrefix(want.Columns[i].Comment, "Two\nlines")
		}
		spec := want.Adopt(nil)
		spec.Owner = nil // A statement names none.
		got, err := moto.Table(t.Context(), lake.Name(name))
		lake.Must(err)
		lake.Must(catalog.CheckStored(spec.Fields(), got))
	}
	for _, dialect := range meta.Dialects {
		view, err := moto.View(t.Context(), lake.Name(dialect))
		lake.Must(err)
		Equal(t, "the view", []string{view.Dialect, view.SQL}, []string{dialect, "SELECT id\nFROM orders"})
	}
}

// exportsFromGlue exports the new catalog itself, which imports with no change.
func exportsFromGlue(t *testing.T, a *account, lake *Lake) {
	t.Helper()
	out := t.TempDir()
	says(t, command(t, 0, "export", "--glue-endpoint", a.URL, "--database", a.db, "--out", out), "1 metastore_function", "3 metastore_view")
	Run(t, resource.TestStep{
		Config: exported(lake, filepath.Join(out, a.db)), PlanOnly: true,
	})
}
