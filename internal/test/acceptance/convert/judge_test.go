//go:build convert

package convert_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

// zone is Spark's. In UTC, a timestamp with a zone and one without could not be told apart.
const zone = "America/Los_Angeles"

// table is a case. It has a column id, which tells its rows apart.
type table struct {
	name string
	// python writes files with write(way, table, **options). sql creates and fills the table $t, whose folder is $dir.
	python string
	sql    []string
	// formats has those of the partitions that are not in the table's, which Spark cannot set.
	formats map[string]string
	// bySerde has Spark read the Hive table with Hive's own readers.
	bySerde bool
	// refusal is a part of the reason, if the table must be refused.
	refusal string
}

// judge asks engines about the tables of one database.
type judge struct {
	*acctest.Lake
	spark *testenv.Spark
	// before has what Spark has answered for each Hive table.
	before map[string]*answers
}

// answers are a table's rows, and the ids of those that pass each filter.
type answers struct {
	rows    [][]string
	columns []column
	filters []filter
	ids     map[filter]string
	// pushed has Spark's answers where ORC's own reader skips too much: for a null field of a null struct.
	pushed map[filter]string
}

// column is a column, or a field of a struct, with its type in Spark.
type column struct{ path, sparkType string }

type filter struct{ column, operator, value string }

func (f filter) isNullField() bool { return f.operator == "IS NULL" && strings.Contains(f.column, ".") }

func newSpark(t *testing.T) *testenv.Spark {
	const catalog = "-Dspark.sql.catalog.spark_catalog"
	return testenv.NewIcebergSpark(t, "-Duser.timezone="+zone, "-Dfile.encoding=UTF-8", "-Dspark.sql.adaptive.enabled=false",
		"-Dspark.sql.codegen.factoryMode=NO_CODEGEN", catalog+"=org.apache.iceberg.spark.SparkSessionCatalog", catalog+".type=hive", catalog+".cache-enabled=false")
}

func newJudge(t *testing.T, spark *testenv.Spark) *judge {
	return &judge{Lake: acctest.New(t).WithDatabase(), spark: spark, before: map[string]*answers{}}
}

func (j *judge) folder(name string) string { return j.Database().Location + "/" + name }

func (j *judge) sql(t *testing.T, name, statement string) [][]string {
	t.Helper()
	if strings.Contains(statement, "$dir") {
		statement = strings.ReplaceAll(statement, "$dir", j.folder(name))
	}
	return j.spark.MustSQL(t, j.Expand(strings.ReplaceAll(statement, "$t", j.DB+"."+name)))
}

const pythonHelpers = `
import os, datetime as dt, decimal, pyarrow.parquet as pq, pyarrow.orc as orc
def place(way):
    path = os.path.join(folder, way)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return path
def write(way, table, **options):
    table = table if isinstance(table, pa.Table) else pa.table(table)
    (orc if way.endswith('.orc') else pq).write_table(table, place(way), **options)
def ints(*values): return pa.array(values, pa.int32())
def with_ids(**columns):
    fields = [pa.field(name, values.type, metadata={'PARQUET:field_id': str(id)}) for name, (id, values) in columns.items()]
    return pa.table([values for _, values in columns.values()], schema=pa.schema(fields))
`

// run creates the tables, converts them with the command, and compares what Spark reads before and after.
func (j *judge) run(t *testing.T, tables []table) {
	script := pythonHelpers
	for _, c := range tables {
		script += fmt.Sprintf("folder = %q\n%s\n", strings.TrimPrefix(j.folder(c.name), "file:"), c.python)
	}
	testenv.PyArrow(t, script)
	for _, c := range tables {
		t.Run("before/"+c.name, func(t *testing.T) {
			defer j.sql(t, c.name, "RESET")
			for _, statement := range c.sql {
				j.sql(t, c.name, statement)
			}
			for name, format := range c.formats {
				partition := j.Partition(c.name, name)
				partition.Origin = nil
				partition.Details.Storage, _ = meta.StorageOf(format)
				j.Must(j.Outside.AlterPartitions(t.Context(), j.Table(c.name), []*meta.Partition{partition}))
			}
			if c.bySerde {
				j.sql(t, c.name, "SET spark.sql.hive.convertMetastoreParquet=false")
				j.sql(t, c.name, "SET spark.sql.hive.convertMetastoreOrc=false")
			}
			if c.refusal == "" {
				j.before[c.name] = j.ask(t, c.name, nil)
			}
		})
	}
	ready, refusals := convert(t, j.Lake, "--dry-run"), convert(t, j.Lake)
	acctest.Equal(t, "the dry run's refusals", ready, refusals)
	for _, c := range tables {
		t.Run("after/"+c.name, func(t *testing.T) {
			switch refusal := refusals[c.name]; {
			case c.refusal == "" && refusal == "" && j.before[c.name] != nil:
				j.compare(t, c.name)
			case c.refusal == "" || !strings.Contains(refusal, c.refusal):
				delete(j.before, c.name)
				t.Fatalf("refused with %q, want %q", refusal, c.refusal)
			case j.Table(c.name).Properties[meta.PropertyMetadataLocation] != "":
				t.Fatal("it was converted all the same")
			}
		})
	}
}

func (j *judge) compare(t *testing.T, name string) {
	t.Helper()
	before := j.before[name]
	after := j.ask(t, name, before.filters)
	acctest.Equal(t, "the rows", after.rows, before.rows)
	for _, f := range before.filters {
		if after.ids[f] != before.ids[f] && (!f.isNullField() || after.ids[f] != before.pushed[f]) {
			t.Errorf("the ids under %v are %q, and were %q", f, after.ids[f], before.ids[f])
		}
	}
}

// columns lists those of a simple type, also inside structs.
func (j *judge) columns(t *testing.T, name, prefix string) (all []column) {
	for _, row := range j.sql(t, name, "DESCRIBE QUERY SELECT "+prefix+"* FROM $t") {
		path := prefix + "`" + row[0] + "`"
		if all = append(all, column{path, row[1]}); strings.HasPrefix(row[1], "struct") {
			all = append(all, j.columns(t, name, path+".")...)
		}
	}
	return all
}

func (c column) isNested() bool { return strings.Contains(c.sparkType, "<") }

// ask makes up filters from the table's own values, unless it is given some.
func (j *judge) ask(t *testing.T, name string, filters []filter) *answers {
	t.Helper()
	a := &answers{rows: j.sql(t, name, "SELECT * FROM $t"), columns: j.columns(t, name, ""), filters: filters}
	slices.SortFunc(a.rows, slices.Compare)
	if filters == nil {
		a.filters = j.filters(t, name, a.columns)
	}
	types := map[string]string{}
	for _, c := range a.columns {
		types[strings.ToLower(c.path)] = regexp.MustCompile(`^varchar.*`).ReplaceAllString(c.sparkType, "string")
	}
	condition := func(f filter) string {
		if f.operator == "IS NULL" {
			return f.column + " " + f.operator
		}
		value := strings.NewReplacer(`\`, `\\`, "'", `\'`, "$", `\u0024`).Replace(f.value)
		return fmt.Sprintf("%s %s CAST('%s' AS %s)", f.column, f.operator, value, types[strings.ToLower(f.column)])
	}
	run := func(query string) [][]string { return j.sql(t, name, query) }
	if filters != nil {
		a.ids = idsUnder(filters, "$t", run, condition)
		return a
	}
	a.pushed = idsUnder(slices.DeleteFunc(slices.Clone(a.filters), func(f filter) bool { return !f.isNullField() }), "$t", run, condition)
	// The Hive table is read once, and each filter is tried on each row, so that no reader can skip anything.
	rows := j.sql(t, name, "SELECT id, "+strings.Join(attrs.Convert(a.filters, condition), ", ")+" FROM $t")
	slices.SortFunc(rows, slices.Compare)
	a.ids = map[filter]string{}
	for _, row := range rows {
		for i, f := range a.filters {
			if row[i+1] == "true" {
				a.ids[f] += row[0] + " "
			}
		}
	}
	return a
}

// filters has each column's least, middle and greatest value, where a wrong bound would show.
func (j *judge) filters(t *testing.T, name string, columns []column) (filters []filter) {
	var selected []string
	simple := slices.DeleteFunc(slices.Clone(columns), column.isNested)
	for _, c := range simple {
		selected = append(selected, fmt.Sprintf("min(%[1]s), max(%[1]s), first(%[1]s, true)", c.path))
	}
	values := j.sql(t, name, "SELECT "+strings.Join(selected, ", ")+" FROM $t")[0]
	for _, c := range columns {
		filters = append(filters, filter{c.path, "IS NULL", ""})
	}
	for i, c := range simple {
		if least, greatest, some := values[3*i], values[3*i+1], values[3*i+2]; least != "NULL" {
			filters = append(filters, filter{c.path, "<=", least}, filter{c.path, ">=", greatest}, filter{c.path, "=", some})
		}
	}
	return filters
}

// idsUnder asks for several filters in each query.
func idsUnder(filters []filter, table string, run func(query string) [][]string, condition func(filter) string) map[filter]string {
	ids := map[filter]string{}
	for some := range slices.Chunk(filters, 16) {
		var parts []string
		for i, f := range some {
			parts = append(parts, fmt.Sprintf("SELECT %d, id FROM %s WHERE %s", i, table, condition(f)))
		}
		rows := run(strings.Join(parts, " UNION ALL "))
		slices.SortFunc(rows, slices.Compare)
		for _, row := range rows {
			var i int
			_, _ = fmt.Sscan(row[0], &i)
			ids[some[i]] += row[1] + " "
		}
	}
	return ids
}

// askTrino compares Trino's reading of the converted tables with Spark's of the Hive tables.
func (j *judge) askTrino(t *testing.T, trino *testenv.Trino) {
	for _, name := range slices.Sorted(maps.Keys(j.before)) {
		t.Run(name, func(t *testing.T) {
			before, table := j.before[name], "lake."+j.DB+"."+name
			run := func(query string) [][]string {
				rows, err := trino.SQL(t.Context(), query)
				if err != nil {
					t.Fatal(err)
				}
				return rows
			}
			// The conversion has said that this Trino fails on INT96 timestamps. The other columns are still compared.
			rows, err := trino.SQL(t.Context(), "SELECT * FROM "+table)
			hasINT96 := err != nil && strings.Contains(err.Error(), " int96 ")
			if hasINT96 {
				rows = run("SELECT id FROM " + table)
			} else if err != nil {
				t.Fatal(err)
			}
			acctest.Equal(t, "the number of rows", len(rows), len(before.rows))
			types := map[string]string{}
			for _, c := range j.columns(t, name, "") {
				types[strings.ToLower(c.path)] = c.sparkType
			}
			// Trino sorts NaN in its own way.
			filters := slices.DeleteFunc(slices.Clone(before.filters), func(f filter) bool {
				own := types[strings.ToLower(f.column)]
				return hasINT96 && strings.Contains(own, "timestamp") ||
					f.operator != "IS NULL" && (f.operator != "=" && f.operator != ">=" || own == "float" || own == "double")
			})
			ids := idsUnder(filters, table, run, func(f filter) string {
				path, value, own := strings.ReplaceAll(f.column, "`", `"`), strings.ReplaceAll(f.value, "'", "''"), types[strings.ToLower(f.column)]
				switch {
				case f.operator == "IS NULL":
					return path + " IS NULL"
				case own == "timestamp":
					return fmt.Sprintf("%s %s CAST('%s %s' AS timestamp(6) with time zone)", path, f.operator, value, zone)
				}
				own = strings.NewReplacer("timestamp_ntz", "timestamp(6)", "string", "varchar", "binary", "varbinary").Replace(own)
				return fmt.Sprintf("%s %s CAST('%s' AS %s)", path, f.operator, value, own)
			})
			for _, f := range filters {
				acctest.Equal(t, fmt.Sprint("the ids under ", f), ids[f], before.ids[f])
			}
		})
	}
}

const pyIcebergScript = `
import json, datetime, decimal, zoneinfo
from pyiceberg.table import StaticTable
def text(value):
    if value is None: return 'NULL'
    if isinstance(value, bool): return str(value).lower()
    if isinstance(value, datetime.datetime):
        value = value.astimezone(zoneinfo.ZoneInfo(sys.argv[2])) if value.tzinfo else value
        return value.replace(tzinfo=None).isoformat(' ', 'microseconds').rstrip('0').rstrip('.')
    if isinstance(value, decimal.Decimal): return format(value, 'f')
    return str(value) if isinstance(value, (int, str, datetime.date)) else '?'
found = {}
for name, file in json.loads(sys.argv[1]).items():
    try:
        table = StaticTable.from_metadata(file)
        if all(task.file.file_format == 'PARQUET' for task in table.scan().plan_files()):
            keys = [table.schema().find_column_name(field.source_id) for field in table.spec().fields]
            found[name] = [['no key' if value is None and column in keys else text(value) for column, value in row.items()]
                for row in table.scan().to_arrow().to_pylist()]
    except Exception as error:
        found[name] = [[repr(error)]]
print(json.dumps(found))
`

// askPyIceberg compares the values of simple types in the tables of Parquet files, the only ones that it can read.
func (j *judge) askPyIceberg(t *testing.T) {
	files := map[string]string{}
	for name := range j.before {
		files[name] = j.Table(name).Properties[meta.PropertyMetadataLocation]
	}
	argument, err := json.Marshal(files)
	j.Must(err)
	var found map[string][][]string
	j.Must(json.Unmarshal([]byte(testenv.PyArrow(t, pyIcebergScript, string(argument), zone)), &found))
	if len(found) == 0 {
		t.Fatal("pyiceberg read no table")
	}
	for name, rows := range found {
		slices.SortFunc(rows, slices.Compare)
		agree := func(ours, sparks []string) bool {
			return slices.EqualFunc(ours, sparks, func(a, b string) bool {
				// The conversion has said that this pyiceberg takes a partition value of zero for none.
				return a == b || a == "?" && b != "NULL" || a == "no key" && slices.Contains([]string{"NULL", "0", "false"}, b)
			})
		}
		if !slices.EqualFunc(rows, j.before[name].rows, agree) {
			t.Errorf("%s:\npyiceberg %q\nSpark     %q", name, rows, j.before[name].rows)
		}
	}
}
