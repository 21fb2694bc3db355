package dictionary

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
)

// SourcesFile is the name under which dbt's projects usually keep their sources.
const SourcesFile = "sources.yml"

// Sources is a database as a source of dbt 1.10 or later, with its tables and views.
func (d *Database) Sources() string {
	y := &yaml{}
	y.line(0, "version: 2\n\nsources:")
	y.text(1, "- name", d.Name)
	y.text(2, "schema", d.Name)
	// A name may be a keyword.
	y.line(2, "quoting: {schema: true, identifier: true, column: true}")
	y.about(2, d.about)
	if len(d.tables) == 0 {
		y.line(2, "tables: []")
		return y.String()
	}
	y.line(2, "tables:")
	for _, t := range d.tables {
		y.text(3, "- name", t.name.Object)
		y.about(4, t.about)
		if len(t.columns) > 0 {
			y.line(4, "columns:")
		}
		for _, c := range t.columns {
			y.column(5, c)
		}
	}
	return y.String()
}

// yaml writes lines at a depth of two spaces each.
type yaml struct{ strings.Builder }

func (y *yaml) line(depth int, text string) {
	y.Builder.WriteString(strings.Repeat("  ", depth) + text + "\n")
}

// text leaves out an empty value.
func (y *yaml) text(depth int, key, value string) {
	if value != "" {
		y.line(depth, key+": "+scalar(value))
	}
}

func (y *yaml) column(depth int, c column) {
	y.text(depth, "- name", c.name)
	y.text(depth+1, "data_type", c.dataType)
	values := map[string][]string{}
	for _, tagged := range c.tags {
		values[tagged.Tag] = append(values[tagged.Tag], tagged.Value)
	}
	a := about{comment: c.comment, tags: map[string]string{}}
	for tag, all := range values {
		a.tags[tag] = strings.Join(all, ", ")
	}
	y.about(depth+1, a)
}

// about puts the tags' values under meta, since dbt's own tags are only names.
func (y *yaml) about(depth int, a about) {
	y.text(depth, "description", a.comment)
	if a.owner == "" && len(a.tags) == 0 {
		return
	}
	names := slices.Sorted(maps.Keys(a.tags))
	y.line(depth, "config:")
	if len(names) > 0 {
		y.line(depth+1, "tags: ["+strings.Join(attrs.Convert(names, scalar), ", ")+"]")
	}
	y.line(depth+1, "meta:")
	y.text(depth+2, "owner", a.owner)
	if len(names) > 0 {
		y.line(depth+2, "tags:")
	}
	for _, tag := range names {
		// dbt takes no key for a template.
		y.line(depth+3, strconv.Quote(tag)+": "+scalar(a.tags[tag]))
	}
}

// scalar gives the text back after both YAML and Jinja have read it. Each escape of Go's is one of YAML's too.
func scalar(text string) string {
	isTemplate := slices.ContainsFunc([]string{"{{", "{%", "{#", "}}", "%}", "#}", "\r"}, func(mark string) bool { return strings.Contains(text, mark) })
	if !isTemplate && !strings.HasSuffix(text, "\n") {
		return strconv.Quote(text)
	}
	// A raw block would end at the text's own endraw, so the text becomes a string for Jinja to print.
	var literal strings.Builder
	for _, r := range text {
		if r < ' ' || strings.ContainsRune(`\'{}`, r) {
			fmt.Fprintf(&literal, `\x%02x`, r)
		} else {
			literal.WriteRune(r)
		}
	}
	return strconv.Quote("{{ '" + literal.String() + "' }}")
}
