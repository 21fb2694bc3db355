//go:build files

// Package files_test has real engines judge what the provider says about data files.
package files_test

import (
	"context"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/storage/filestore"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { Main(m) }

var declaredTypes = []string{
	"boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "decimal(9,2)", "decimal(7,2)", "decimal(12,2)", "decimal(12,4)", "decimal(20,0)",
	"string", "varchar(30)", "binary", "date", "timestamp", "timestamp_ntz", "array<int>",
}

var quickSpark = []string{"-Dspark.sql.codegen.factoryMode=NO_CODEGEN", "-Dspark.sql.adaptive.enabled=false"}

var disk = filestore.New(filestore.Settings{})

type engine struct {
	reader evolve.Reader
	prefix string
	sql    func(ctx context.Context, statement string) ([][]string, error)
}

func TestSpark4JudgesEveryPairOfTypes(t *testing.T) {
	engine{evolve.Reader{Engine: "spark", Version: "4.1"}, "", testenv.NewIcebergSpark(t, quickSpark...).SQL}.judgeTypes(t)
}

func TestSpark3JudgesEveryPairOfTypes(t *testing.T) {
	engine{evolve.Reader{Engine: "spark", Version: "3.5"}, "", testenv.NewIcebergSpark3(t, quickSpark...).SQL}.judgeTypes(t)
}

func TestTrinoJudgesEveryPairOfTypes(t *testing.T) {
	engine{evolve.Reader{Engine: "trino"}, "hive.", testenv.NewTrino(t).SQL}.judgeTypes(t)
}

// judgeTypes makes a table for each format and declared type, with a partition for each stored type.
func (e engine) judgeTypes(t *testing.T) {
	lake, root := New(t).WithDatabase(), t.TempDir()
	writeStoredTypes(t, root)
	client := catalog.New(lake.Outside, catalog.Config{User: User})
	judge := catalog.New(lake.Outside, catalog.Config{Files: disk, Readers: []evolve.Reader{e.reader}})
	for _, format := range []string{"parquet", "orc", "avro"} {
		t.Run(format, func(t *testing.T) {
			for i, declared := range declaredTypes {
				spec := meta.TableSpec{
					Database: lake.DB, Name: fmt.Sprint(format, i), Format: &format, Location: new("file:" + filepath.Join(root, format)),
					Columns: []meta.ColumnSpec{{Name: "c", Type: declared}}, PartitionKeys: []meta.ColumnSpec{{Name: "stored", Type: "string"}},
				}
				if declared == "timestamp_ntz" && (format == "avro" || e.reader.Engine == "trino") {
					continue
				} else if declared == "timestamp_ntz" {
					spec.Using = &format
				}
				table, err := client.CreateTable(t.Context(), spec)
				must(t, err)
				var present []stored
				partitions := meta.PartitionLocations{}
				for _, s := range storedTypes {
					if _, err := os.Stat(filepath.Join(root, format, "stored="+s.name)); err == nil {
						present, partitions["stored="+s.name] = append(present, s), ""
					}
				}
				_, err = client.CreatePartitions(t.Context(), table.FullName(), partitions)
				must(t, err)
				for _, s := range present {
					e.judgePair(t, judge, table, s)
				}
			}
		})
	}
}

// showsRaw reports a pair that the plan lets pass although the value looks otherwise: the number in which a file keeps a date
// or a time, the bytes of a decimal, and the other way round. In Avro it also passes what has no bounds to judge by.
func showsRaw(format, declared string, s stored) bool {
	isClock := slices.Contains([]string{"date", "millis", "micros", "local", "nanos"}, s.name)
	return format != "orc" && (isClock && strings.HasSuffix(declared, "int") || s.name == "int" && declared == "date" ||
		s.name == "decimal" && declared == "binary") || format == "avro" && s.name == "int" && (declared == "tinyint" || declared == "smallint")
}

// judgePair fails the test if the plan passes what the engine gets wrong, or refuses for Spark what Spark reads.
func (e engine) judgePair(t *testing.T, judge *catalog.Client, table *meta.Table, s stored) {
	var files []catalog.TableFile
	for file, err := range disk.List(t.Context(), table.Location+"/stored="+s.name) {
		must(t, err)
		files = append(files, catalog.TableFile{File: file})
	}
	found, err := judge.JudgeFiles(t.Context(), table, files)
	must(t, err)
	declared, isRefused := table.Columns[0].Type, found.Err() != nil
	if !isRefused && showsRaw(table.Storage.Format(), declared, s) || isRefused && testing.Short() {
		return
	}
	switch err := e.reads(t.Context(), table, s); {
	case !isRefused && err != nil:
		t.Errorf("%s passes as %s, but %v", s.name, declared, err)
	// The limits of a listed reader include faults that only other filters show, which `make test-type-changes` has.
	case isRefused && err == nil && e.reader.Engine == "spark" && s.name != "decimal":
		t.Errorf("%s is refused as %s, and it reads", s.name, declared)
	case isRefused && err == nil:
		t.Logf("%s is refused as %s, and this value reads", s.name, declared)
	}
}

// reads returns why the engine does not get the stored value, without a filter or with one.
func (e engine) reads(ctx context.Context, table *meta.Table, s stored) error {
	declared, from := table.Columns[0].Type, fmt.Sprintf(" FROM %s%s WHERE stored = '%s'", e.prefix, table.FullName(), s.name)
	column, shown := "c", "c"
	switch {
	case e.reader.Engine != "trino":
	case declared == "float" && s.name == "float":
		// Trino rounds a real to seven digits when it casts it to text.
		shown, declared = "CAST(CAST(c AS double) AS varchar)", "real"
	case declared == "binary":
		column, shown, declared = "from_utf8(c)", "from_utf8(c)", "string"
	case strings.HasPrefix(declared, "array"):
		shown = "json_format(CAST(c AS json))"
	default:
		shown, declared = "CAST(c AS varchar)", strings.Replace(declared, "float", "real", 1)
	}
	rows, err := e.sql(ctx, "SELECT "+shown+from)
	if err != nil {
		return fmt.Errorf("it fails: %.400w", err)
	} else if len(rows) != 1 || !s.is(rows[0][0]) {
		return fmt.Errorf("it gives %q for %s", rows, s.text)
	}
	filter := fmt.Sprintf("%s = CAST('%s' AS %s)", column, rows[0][0], declared)
	switch {
	case s.text == "NULL":
		filter = "c IS NULL"
	case strings.HasPrefix(declared, "array"):
		filter = "element_at(c, 1) = 7"
	case declared == "string":
		filter = fmt.Sprintf("%s = '%s'", column, rows[0][0])
	}
	if rows, err = e.sql(ctx, "SELECT stored"+from+" AND "+filter); err != nil || len(rows) != 1 {
		return fmt.Errorf("a filter finds %d rows: %.400w", len(rows), err)
	}
	return nil
}

// is reports whether an engine's text stands for the stored value.
func (s stored) is(got string) bool {
	if number, err := strconv.ParseFloat(got, 32); s.name == "float" {
		return err == nil && number == float64(storedFloat)
	}
	a, isNumber := new(big.Rat).SetString(got)
	if b, isNumberToo := new(big.Rat).SetString(s.text); isNumber && isNumberToo {
		return a.Cmp(b) == 0
	}
	return strings.TrimSuffix(strings.TrimSuffix(got, ".000"), " 00:00:00") == s.text
}
