// Package engines_test changes live tables, and tables and views that engines made. The tests behind the build tags
// spark and trino have the real engines judge the result.
package engines_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const allow = "allow_breaking_changes = true"

// parseColumns reads columns written as "id bigint; note string -- A comment".
func parseColumns(text string) []meta.Column {
	var columns []meta.Column
	for column := range strings.SplitSeq(text, "; ") {
		var c meta.Column
		column, c.Comment, _ = strings.Cut(column, " -- ")
		c.Name, c.Type, _ = strings.Cut(column, " ")
		columns = append(columns, c)
	}
	return columns
}

// columns is an attribute that declares what parseColumns reads.
func columns(attribute, text string) string {
	var entries []string
	for _, c := range parseColumns(text) {
		comment := "null"
		if c.Comment != "" {
			comment = fmt.Sprintf("%q", c.Comment)
		}
		entries = append(entries, fmt.Sprintf("{ name = %q, type = %q, comment = %s }", c.Name, c.Type, comment))
	}
	return attribute + " = [" + strings.Join(entries, ", ") + "]"
}

// block declares an object in the lake's database. Its name is "label" or, to rename it, "label:name".
func block(kind, name string, attributes ...string) string {
	label, newName, renamed := strings.Cut(name, ":")
	if !renamed {
		newName = label
	}
	return fmt.Sprintf("resource \"metastore_%s\" %q {\ndatabase = \"$db\"\nname = %q\n%s\n}\n", kind, label, newName, strings.Join(attributes, "\n"))
}

func table(name, columnsText string, attributes ...string) string {
	return block("table", name, append(attributes, columns("columns", columnsText))...)
}

func view(name, dialect, sql, columnsText string, attributes ...string) string {
	return block("view", name, append(attributes, fmt.Sprintf("dialect = %q\nsql = %q", dialect, sql), columns("columns", columnsText))...)
}

func importing(kind string, names ...string) string {
	var blocks string
	for _, name := range names {
		blocks += fmt.Sprintf("import {\nto = metastore_%s.%s\nid = \"$db.%[2]s\"\n}\n", kind, name)
	}
	return blocks
}
