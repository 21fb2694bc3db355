package infer_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/command/infer"
	"terraform-provider-metastore/internal/ddl"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/datatest"
	"terraform-provider-metastore/internal/test/inprocess"
	"terraform-provider-metastore/internal/test/memory"
	"terraform-provider-metastore/internal/test/reporttest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const folder = "s3://vendor/Sales-2026"

// files are by their way from the folder.
type files map[string]string

func (f files) putInto(storage *memory.Files) *memory.Files {
	for way, content := range f {
		storage.Put(folder+"/"+way, content)
	}
	return storage
}

func (f files) infer(t *testing.T) (infer.Result, error) {
	return infer.Run(t.Context(), infer.Options{Files: f.putInto(memory.NewFiles()), Location: folder + "/"})
}

// outline has the format, the columns, the keys after a slash, and the options that are not the usual ones.
func outline(t *testing.T, statement string) string {
	t.Helper()
	parsed, err := ddl.Parse(statement, meta.NewName("shop", "sales_2026"))
	if err != nil {
		t.Fatalf("%v in\n%s", err, statement)
	}
	table := parsed.CreateSpec().New("")
	list := func(columns []meta.Column) string {
		return strings.Join(attrs.Convert(columns, func(c meta.Column) string { return c.Name + " " + c.Type }), ", ")
	}
	text := strings.TrimSuffix(table.Storage.Format()+": "+list(table.Columns)+" / "+list(table.PartitionKeys), " / ")
	for _, key := range slices.Sorted(maps.Keys(table.SerdeProperties)) {
		if option := key + "=" + table.SerdeProperties[key]; !slices.Contains([]string{"sep=,", `quote="`, `escape="`, "header=true"}, option) {
			text += " " + option
		}
	}
	return text
}

func csv(content string) files { return files{"a.csv": content} }

func TestDeclarations(t *testing.T) {
	type (
		narrow struct {
			ID   int32
			Note string
		}
		wide struct {
			ID  int64 `parquet:"id"`
			Day int32 `parquet:"dt"`
		}
		clashing struct{ ID, Note float64 }
	)
	orc, err := os.ReadFile("../../catalog/datafile/testdata/orders.zlib.orc")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		files files
		want  string
		says  []string
	}{
		"plain": {csv("id,Zip Code,price,paid,day,at\n1,01234,9.5,true,2026-01-31,2026-01-31T10:00:00Z\n2,,7,FALSE,,2026-01-31\n"),
			"csv: id bigint, zip_code string, price double, paid boolean, day date, at timestamp", []string{`keeps the spelling of "01234" (a.csv, line 2)`, "0 warnings"}},
		"codes":       {csv("phone,part,big,exact\n+4930123,12E3,123456789012345678901,0.12345678901234567891\n"), "csv: phone string, part string, big decimal(38,0), exact decimal(38,20)", nil},
		"no header":   {csv("1\tx\n2\ty\n"), "csv: c1 bigint, c2 string header=false sep=\t", []string{"taken for values", "--header yes"}},
		"only text":   {csv("name,city\nAda,Oslo\n"), "csv: name string, city string", []string{"taken for a header"}},
		"odd header":  {csv(",a,A,\n1,2,3,\n"), "csv: c1 bigint, a bigint, a_2 bigint", []string{"more than once"}},
		"one column":  {csv("id\n1\n"), "csv: id bigint", []string{"one column"}},
		"german":      {csv("a;b;c\n1,5;1.234;31.01.2026\n"), "csv: a decimal(18,1), b decimal(18,0), c date dateFormat=d.M.yyyy locale=de-DE sep=;", []string{"decimal comma"}},
		"open number": {csv("a,b\n1,\"1,234\"\n"), "csv: a bigint, b string", []string{`"1,234"`, "thousands or the fraction"}},
		"open date":   {csv("a,b\n1,01/02/2026\n"), "csv: a bigint, b string", []string{"d/M/yyyy or M/d/yyyy"}},
		"stray value": {csv("a,b\n1,2\n2,3\nTotal,NULL\n"), "csv: a string, b bigint nullValue=NULL", []string{`"Total" (a.csv, line 4)`}},
		"quotes":      {csv("a,b\r\n1,\"x\r\n\\\"y\\\"\"\r\n"), `csv: a bigint, b string escape=\ multiLine=true`, nil},
		"apostrophes": {csv("'a','b'\n1,'x, y'\n"), "csv: a bigint, b string escape=' quote='", nil},
		"padded":      {csv("# note\na, b\n1, 2\n"), "csv: a bigint, b bigint comment=# ignoreLeadingWhiteSpace=true ignoreTrailingWhiteSpace=true", nil},
		"ragged":      {csv("a,b\n1,2\n3,4,5\n6,7\n"), "csv: a bigint, b bigint, c3 bigint", []string{"Line 3 of a.csv has more values"}},
		"log":         {csv("started\nread 1, wrote 2\nstopped\n"), "text: value string", []string{"each line is one value"}},
		"hive":        {csv("1\x01\\N\n2\x01b\n"), "text: c1 bigint, c2 string", nil},
		"hive times": {csv("2026-01-31 10:00:00.5\x012026-01-31T10:00:00\x012026-01-31 10:00:00Z\x012026-01-31 10:00\n"),
			"text: c1 timestamp, c2 string, c3 string, c4 string", []string{`Column "c2" is a string, since Hive's text format`}},
		"grown": {files{"dt=2026-01-30/hr=01/a.gz": datatest.Gzip(t, "id,hr\n1,1\n"), "DT=2026-01-31/hr=10/a": "ID,hr,more\n2,10,x\n", "old/a": "x", "_SUCCESS": "x"},
			"csv: id bigint, hr_in_file bigint, more string / dt date, hr string", []string{"such as old/a", "read as null in the shorter"}},
		"sub-folders": {files{"2026/a": "id,b\n1,2\n"}, "csv: id bigint, b bigint recursiveFileLookup=true", []string{"sub-folders such as 2026"}},

		"json": {files{"a": `{"userId": 1, "zip": "007", "b": {"c": [1]}, "odd": 1, "none": null}`, "b": `{"b": {"c": [2.5], "d": true}, "odd": "x", "m": {}}`},
			"json: userId bigint, zip string, b struct<c:array<double>,d:boolean>, odd string, none string, m map<string,string>", []string{`both "1" (a, line 1) and "x" (b, line 1)`}},
		"json NaN":      {files{"a": `{"a": NaN, "b": [-Infinity, 1]}`}, "json: a double, b array<double>", []string{"0 warnings"}},
		"json list":     {files{"a": "[\n{\"a\": 1},\n{\"a\": 2}\n]"}, "json: a bigint multiLine=true", nil},
		"json bad line": {files{"a": "{\"a\": 1}\n{\"b\": \n{\"a\": 2}"}, "json: a bigint", []string{"Line 2 of a is no row"}},
		"json cases":    {files{"a": `{"a": 1, "A": 2}`}, "json: a bigint", []string{`"A" is left out`, "1 error"}},

		"widened": {files{"dt=1/a": datatest.Parquet(t, narrow{}), "dt=2/a": datatest.Parquet(t, wide{})},
			"parquet: ID bigint, Note string / dt int", []string{"int in dt=1/a, and bigint in dt=2/a", `"Note" is in 1 of 2 files`, "0 errors, 3 warnings"}},
		"clashing": {files{"a": datatest.Parquet(t, narrow{}), "b": datatest.Parquet(t, clashing{})},
			"parquet: ID double", []string{`"Note" is left out`, "string in a, and double in b", "1 error"}},
		"nanoseconds": {files{"a": datatest.Parquet(t, struct{ At time.Time }{time.Unix(0, 0)})}, "parquet: At bigint", []string{"in nanoseconds", "only as bigint"}},
		"torn":        {files{"a": datatest.Parquet(t, narrow{}), "b": "PAR1"}, "parquet: ID int, Note string", []string{"Sales-2026/b is damaged", "1 error"}},
		"orc": {files{"a": string(orc)}, "orc: OrderId bigint, note string, price decimal(20,2), weight double, day date, tags array<string>, " +
			"buyer struct<zip:string,sizes:map<string,smallint>>", []string{`"at" is left out`, "an ORC file which Spark cannot read"}},
		"avro": {files{"a": datatest.Avro(t, `{"name": "Id", "type": ["null", "int"]}`, map[string]any{"Id": 1})}, "avro: id int", nil},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := c.files.infer(t)
			if err != nil {
				t.Fatal(err)
			}
			if got := outline(t, result.Text); got != c.want {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
			reporttest.Says(t, result.Report, c.says...)
		})
	}
}

func TestFoldersThatNoTableReads(t *testing.T) {
	for says, f := range map[string]files{
		"does not exist":                              {},
		"has no data file":                            {"_SUCCESS": "x", "empty": ""},
		"is a Parquet file and":                       {"a": datatest.Parquet(t, struct{ ID int64 }{}), "readme": "Hello"},
		"is delimited text and":                       {"a": "a,b\n", "b": `{"a": 1}`},
		`is delimited by ";"`:                         {"a": "a,b\n1,2\n", "b": "a;b\n1;2\n"},
		`column 1 is "a" in`:                          {"a": "a,b\n1,2\n", "b": "b,a\n1,2\n"},
		"is on line 3, and Spark cannot":              csv("Sales,,\n,,\nid,name,day\n1,a,b\n2,c,d\n"),
		"line 2 of " + folder + "/a.csv is not UTF-8": csv("a,b\n1,Zo\xeb\n"),
		"a name that ends in .gz":                     csv(datatest.Gzip(t, "a,b\n")),
		"cannot be read as one JSON":                  {"a": "{\n\"a\": 1\n}\n{\n\"a\": 2\n}"},
		"is on line 2, and Spark cannot":              csv("Buyer,,Order,\nname,city,id,day\na,b,1,2\n"),
		"a Hudi table":                                {".hoodie/hoodie.properties": "x", "a": "a,b\n"},
		"an ACID table":                               {"delta_0000001_0000001_0000/bucket_00000": "ORC"},
		"every folder on the way":                     {"sales/dt=1/a": "a,b\n"},
	} {
		if _, err := f.infer(t); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestAFailedReadIsAnError(t *testing.T) {
	for _, method := range []string{"List", "ReadAt"} {
		storage := csv("a,b\n1,2\n").putInto(memory.NewFiles())
		storage.At(method).Always().Fail(driver.ErrNoAccessToStorage)
		if _, err := infer.Run(t.Context(), infer.Options{Files: storage, Location: folder}); !errors.Is(err, driver.ErrNoAccessToStorage) {
			t.Errorf("without %s: got %v", method, err)
		}
	}
}

// apply declares what infer prints for the folder, and returns the table as the server has it.
func apply(t *testing.T, lake *memory.Lake, location string, asResource bool) *meta.Table {
	t.Helper()
	result, err := infer.Run(t.Context(), infer.Options{Files: lake.Server.Files, Location: location, Name: lake.Name("sales"), AsResource: asResource})
	if err != nil {
		t.Fatal(err)
	}
	tf := inprocess.New(t, lake.Server).Declare(result.Text)
	if strings.HasPrefix(result.Text, "CREATE") {
		tf.Declare(fmt.Sprintf("resource \"metastore_table_set\" \"all\" {\n database = \"shop\"\n tables = { sales = file(%q) }\n}", tf.Write("sales.sql", result.Text)))
	}
	if said := tf.Apply().Diagnostics.String(); strings.Contains(said, "files") && !strings.Contains(said, "regist") {
		t.Error(said)
	}
	return lake.Table("sales")
}

func TestBothStylesApplyAndMakeTheSameTable(t *testing.T) {
	for _, f := range []files{
		{"dt=1/a": "id\t${x}\n1\t\"a\nb\"\n", "dt=2/a": "id\t${x}\n2\t\\N\n"},
		{"dt=1/a": datatest.Avro(t, `{"name": "Id", "type": "int"}`, map[string]any{"Id": 1})},
		{"dt=1/a": `{"a b": {"c.d": "%{x}"}}`},
	} {
		var made []string
		for _, asResource := range []bool{false, true} {
			lake := memory.NewLake(t)
			f.putInto(lake.Server.Files)
			table := apply(t, lake, folder, asResource)
			delete(table.Properties, "transient_lastDdlTime")
			made = append(made, fmt.Sprint(table.Type, table.Columns, table.Storage, table.SerdeProperties, table.Properties, lake.PartitionNames("sales")))
		}
		if made[0] != made[1] || !strings.Contains(made[0], "[dt=1") {
			t.Errorf("the statement makes\n%s\nand the resource\n%s", made[0], made[1])
		}
	}
}

func TestIcebergAndDeltaFoldersAreRegistered(t *testing.T) {
	for _, kind := range []string{"iceberg", "delta"} {
		for _, asResource := range []bool{false, true} {
			source := memory.NewLake(t)
			declaration := `resource "metastore_` + kind + `_table" "old" {
  database = "shop"
  name     = "old"
  location = "file:/warehouse/vendor"
  columns  = [{ name = "id", type = "int" }]
  comment  = "first"
}`
			tf := inprocess.New(t, source.Server)
			tf.Declare(declaration).Apply()
			tf.Declare(strings.Replace(declaration, "first", "second", 1)).Apply()
			source.Must(source.Server.Outside().DropTable(t.Context(), source.Name("old"), false))
			before := source.Server.Files.Under("file:/warehouse/vendor")
			table := apply(t, source, "file:/warehouse/vendor", asResource)
			if after := source.Server.Files.Under("file:/warehouse/vendor"); !slices.Equal(before, after) || table.Comment != "second" {
				t.Errorf("%s: the table has the comment %q, and its files went from %q to %q", kind, table.Comment, before, after)
			}
		}
	}
}

func TestHowCSVIsSavedChangesNoColumn(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		delimiter := rapid.SampledFrom([]string{",", ";", "\t", "|"}).Draw(r, "delimiter")
		lineEnd := rapid.SampledFrom([]string{"\n", "\r\n", "\r", "\n\n"}).Draw(r, "line end")
		quotesAll, text := rapid.Bool().Draw(r, "quotes"), rapid.SampledFrom([]string{"", "\ufeff"}).Draw(r, "mark")
		rows := [][]string{{"id", "zip", "note"}}
		for i := range rapid.IntRange(1, 5).Draw(r, "rows") {
			rows = append(rows, []string{fmt.Sprint(i), "0123", "x" + rapid.StringOf(rapid.RuneFrom([]rune("a ,;|\"'\\\n#é"))).Draw(r, "note")})
		}
		for _, row := range rows {
			text += strings.Join(attrs.Convert(row, func(cell string) string {
				if quotesAll || strings.ContainsAny(cell, delimiter+"\"\n") {
					return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
				}
				return cell
			}), delimiter) + lineEnd
		}
		result, err := csv(text).infer(t)
		if err != nil || !strings.HasPrefix(outline(t, result.Text), "csv: id bigint, zip string, note string") || len(result.Report.Findings) > 0 {
			r.Fatalf("%q gives %v, %s and %v", text, err, result.Text, result.Report)
		}
	})
}

func FuzzText(f *testing.F) {
	f.Add("# x\nid;\"a\\\"\";d\r\n1,5; 2 ;31/01/2026\n")
	f.Add(`{"a": [1, {"b": null}], "A": "2026-01-31"}` + "\n[{}]")
	f.Fuzz(func(t *testing.T, text string) {
		if result, err := csv(text).infer(t); err == nil {
			outline(t, result.Text)
		}
	})
}
