package refactor_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
)

// The places in which a configuration can declare a table.
const (
	alone   = "alone"
	inList  = "list"
	setOne  = "one"
	setTwo  = "two"
	blanket = "allow_breaking_changes = true"
)

type declaration struct {
	name, place, label string
	iceberg            bool
	columns            []string
}

func (d declaration) address() string {
	if d.iceberg {
		return "iceberg_table." + d.label
	}
	return "table." + d.label
}

// configuration is a lake as a careless team declares it: every blanket permission is left on, and sets adopt anything.
type configuration struct {
	tables []declaration
	// labels has the label of each set.
	labels map[string]string
	// settings has more lines for a set, and blocks has moved, removed and import blocks. Both last for one change.
	settings map[string]string
	blocks   []string
}

func (c configuration) next() configuration {
	return configuration{tables: slices.Clone(c.tables), labels: maps.Clone(c.labels), settings: map[string]string{}}
}

func (c configuration) in(place string) []declaration {
	return slices.DeleteFunc(slices.Clone(c.tables), func(d declaration) bool { return d.place != place })
}

func (c configuration) text() []string {
	parts := slices.Clone(c.blocks)
	for _, d := range c.in(alone) {
		noun, _, _ := strings.Cut(d.address(), ".")
		parts = append(parts, resourceOf(noun, d.label, strconv.Quote(d.name), strings.Join(d.columns, ", "), blanket, "force_destroy = true", createFirst))
	}
	parts = append(parts, counted(strings.Join(attrs.Convert(c.in(inList), func(d declaration) string { return strconv.Quote(d.name) }), ", ")))
	for _, place := range []string{setOne, setTwo} {
		statements := attrs.Convert(c.in(place), func(d declaration) string {
			statement := d.name + " (" + strings.Join(d.columns, ", ") + ")"
			if d.iceberg {
				statement += " USING iceberg"
			}
			return statement
		})
		names := strings.Join(attrs.Convert(c.in(place), func(d declaration) string { return strconv.Quote(d.name) }), ", ")
		parts = append(parts, set(c.labels[place], statements, `adopt = ["*"]`, "allow_breaking_changes = ["+names+"]", c.settings[place], createFirst))
	}
	return parts
}

// move declares a table elsewhere. With care, it adds what the guide on refactoring says.
func (c *configuration) move(i int, place, label string, careful bool) {
	old := c.tables[i]
	d := &c.tables[i]
	d.place, d.label = place, label
	switch {
	case old.place == alone && place == alone && careful:
		c.blocks = append(c.blocks, moved(old.address(), d.address()))
		return
	case old.place == alone && careful:
		c.blocks = append(c.blocks, removed(old.address()))
	case old.place != alone && careful:
		c.settings[old.place] = fmt.Sprintf("release = [%q]", old.name)
	case old.place != alone:
		c.settings[old.place] = fmt.Sprintf("drop = [%q]\nforce_destroy = [%[1]q]", old.name)
	}
	if place == alone && careful {
		c.blocks = append(c.blocks, importing(d.address(), d.name))
	}
}
