package ddl

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/sql/hivetype"
	"terraform-provider-metastore/internal/sql/lex"
)

// Print writes a spec as a Hive statement with one column or property a line. It leaves out the database, so that the
// text serves any, and the owner, for which SQL has no clause.
func Print(spec meta.TableSpec) string { return printUsing(spec, "") }

// printUsing writes Spark's form if it is given a datasource.
func printUsing(spec meta.TableSpec, datasource string) string {
	text := "CREATE " + printKind(spec) + "TABLE " + lex.QuoteName(spec.Name)
	body := printColumns(spec.Columns, spec)
	for _, c := range spec.Constraints {
		if !isInline(c) {
			body = append(body, printConstraint(c, spec.Database))
		}
	}
	if len(spec.Columns) > 0 {
		text += printList("", body)
	}
	clauses, storage := []string{text}, printStorage(spec)
	if datasource != "" {
		clauses, storage = append(clauses, "USING "+datasource, printProperties("OPTIONS", spec.SerdeProperties)), ""
	}
	if spec.Comment != nil && *spec.Comment != "" {
		clauses = append(clauses, "COMMENT "+lex.QuoteString(*spec.Comment))
	}
	clauses = append(clauses, printList("PARTITIONED BY", printColumns(spec.PartitionKeys, spec)), printBucketing(spec.Bucketing), storage)
	if spec.Location != nil {
		clauses = append(clauses, "LOCATION "+lex.QuoteString(*spec.Location))
	}
	clauses = append(clauses, printProperties("TBLPROPERTIES", spec.Properties))
	return lines(clauses...) + ";\n"
}

func lines(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

// printList is empty for no items.
func printList(keyword string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return keyword + " (\n  " + strings.Join(items, ",\n  ") + "\n)"
}

func printKind(spec meta.TableSpec) string {
	switch {
	case spec.External == nil:
		return ""
	case *spec.External:
		return "EXTERNAL "
	case strings.EqualFold(spec.Properties[meta.PropertyTransactional], "true"):
		return ""
	default:
		return "MANAGED "
	}
}

func printColumns(columns []meta.ColumnSpec, spec meta.TableSpec) []string {
	inline := map[string]string{}
	for _, c := range spec.Constraints {
		if isInline(c) {
			inline[strings.ToLower(c.Columns[0])] += " " + printConstraint(c, spec.Database)
		}
	}
	items := make([]string, len(columns))
	for i, c := range columns {
		items[i] = lex.QuoteName(c.Name) + " " + printType(c.Type) + inline[strings.ToLower(c.Name)]
		if c.Comment != nil {
			items[i] += " COMMENT " + lex.QuoteString(*c.Comment)
		}
	}
	return items
}

func printType(text string) string {
	parsed, err := hivetype.Parse(text)
	if err != nil {
		return lex.QuoteString(text)
	}
	return parsed.SQL()
}

// isInline reports a constraint that is printed after its column's type.
func isInline(c meta.ConstraintSpec) bool {
	return len(c.Columns) == 1 && (c.Type == meta.NotNull || c.Type == meta.Default || c.Type == meta.Check)
}

func printConstraint(c meta.ConstraintSpec, database string) string {
	var text string
	switch c.Type {
	case meta.PrimaryKey:
		text = "PRIMARY KEY " + printNames(c.Columns)
	case meta.Unique:
		text = "UNIQUE " + printNames(c.Columns)
	case meta.ForeignKey:
		table := lex.QuoteName(c.ReferencedTable.Object)
		if !strings.EqualFold(c.ReferencedTable.Database, database) {
			table = lex.QuoteName(c.ReferencedTable.Database) + "." + table
		}
		text = "FOREIGN KEY " + printNames(c.Columns) + " REFERENCES " + table + " " + printNames(c.ReferencedColumns)
	case meta.NotNull:
		text = "NOT NULL"
	case meta.Default:
		text = "DEFAULT " + c.Expression
	case meta.Check:
		text = "CHECK (" + c.Expression + ")"
	}
	if c.Name != nil {
		text = "CONSTRAINT " + lex.QuoteName(*c.Name) + " " + text
	}
	return text + printSwitch(c.Enabled, " ENABLE NOVALIDATE", " DISABLE NOVALIDATE") + printSwitch(c.Rely, " RELY", " NORELY")
}

func printSwitch(value *bool, on, off string) string {
	switch {
	case value == nil:
		return ""
	case *value:
		return on
	default:
		return off
	}
}

func printNames(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = lex.QuoteName(name)
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}

func printBucketing(b *meta.Bucketing) string {
	if b == nil || b.Count <= 0 {
		return ""
	}
	text := "CLUSTERED BY " + printNames(b.Columns)
	if len(b.SortBy) > 0 {
		sorted := make([]string, len(b.SortBy))
		for i, c := range b.SortBy {
			sorted[i] = lex.QuoteName(c.Name) + printSwitch(&c.Descending, " DESC", " ASC")
		}
		text += " SORTED BY (" + strings.Join(sorted, ", ") + ")"
	}
	return fmt.Sprintf("%s INTO %d BUCKETS", text, b.Count)
}

// storedAsNames leaves out JSONFILE, which only Hive 4 knows.
var storedAsNames = map[string]string{
	"parquet": "PARQUET", "orc": "ORC", "avro": "AVRO", "text": "TEXTFILE", "csv": "TEXTFILE", "json": "TEXTFILE",
	"sequencefile": "SEQUENCEFILE", "rcfile": "RCFILE",
}

func printStorage(spec meta.TableSpec) string {
	properties := printProperties("WITH SERDEPROPERTIES", spec.SerdeProperties)
	if spec.Format == nil && spec.Serde == nil && spec.InputFormat == nil && spec.OutputFormat == nil {
		return properties
	}
	storage := meta.TableSpec{Format: spec.Format, Serde: spec.Serde, InputFormat: spec.InputFormat, OutputFormat: spec.OutputFormat}.New("").Storage
	name := storedAsNames[storage.Format()]
	usual, _ := meta.StorageOf(fileFormats[name])
	var rowFormat string
	if storage != usual || properties != "" {
		rowFormat = "ROW FORMAT SERDE " + lex.QuoteString(storage.Serde)
	}
	if name == "" || storage.InputFormat != usual.InputFormat || storage.OutputFormat != usual.OutputFormat {
		name = "INPUTFORMAT " + lex.QuoteString(storage.InputFormat) + "\nOUTPUTFORMAT " + lex.QuoteString(storage.OutputFormat)
	}
	return lines(rowFormat, properties, "STORED AS "+name)
}

func printProperties(keyword string, properties map[string]string) string {
	var items []string
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		items = append(items, lex.QuoteString(key)+" = "+lex.QuoteString(properties[key]))
	}
	return printList(keyword, items)
}
