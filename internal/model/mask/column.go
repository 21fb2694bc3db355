package mask

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/syntax/hivetype"
)

// Place is a top-level column of a table or a view. Its names are in lower case.
type Place struct {
	Table  meta.Name
	Column string
}

func (p Place) String() string { return strings.TrimSuffix(p.Table.String()+"."+p.Column, ".") }

// Compare orders places by database, table and column.
func (p Place) Compare(other Place) int {
	return cmp.Or(strings.Compare(p.Table.Database, other.Table.Database), strings.Compare(p.Table.Object, other.Table.Object),
		strings.Compare(p.Column, other.Column))
}

// Tagged is one tag of a column, or of a field inside it.
type Tagged struct {
	Place
	IsView bool
	// Type is empty if it is not known.
	Type       string
	Tag, Value string
	// From has the other places where the tag is declared. That of a table or a database has no column.
	From []Place
	// IsOwn is set if the tag is declared on this column, its table or its database.
	IsOwn bool
	// IsComputed is set unless an inherited column is known to hold just the values of its sources.
	IsComputed bool
}

// Engine is what evaluates a mask.
type Engine int

// The engines.
const (
	// HiveWithRanger and TrinoWithRanger run the expressions of Ranger's definitions.
	HiveWithRanger Engine = iota
	TrinoWithRanger
	// TrinoWithFiles runs the provider's own.
	TrinoWithFiles
)

// Column is a column with the one mask that it gets.
type Column struct {
	Place
	IsView bool
	Type   hivetype.Type
	Mask   Mask
	// Policies are all that cover the column. Only who is an exception of each of them sees its values.
	Policies []*Policy
	// IsMaskedAtSource is set for a view's column that has only inherited tags, from columns that the same policies mask.
	IsMaskedAtSource bool
}

// Except lists the principals that every policy of the column names as an exception.
func (c Column) Except() Principals {
	shared := c.Policies[0].Except
	for _, p := range c.Policies[1:] {
		shared = shared.AlsoIn(p.Except)
	}
	return shared
}

// IsComplex reports a struct, an array, a map or a union.
func (c Column) IsComplex() bool { return isComplex(c.Type) }

func isComplex(t hivetype.Type) bool { return t.Name == "struct" || len(t.Elems) > 0 }

// Cover lists, in order, the columns that some policy covers. Where two masks meet on a column, it gets Null. So does one
// that is given twice with different types, as before and after a change.
func Cover(policies []Policy, tagged []Tagged, engine Engine) []Column {
	columns := map[Place]*Column{}
	for _, t := range tagged {
		for i := range policies {
			p := &policies[i]
			if !p.Covers(t) {
				continue
			}
			columnType := hivetype.Of(t.Type)
			fitted := engine.fit(p.Mask, columnType, t.IsComputed)
			c := columns[t.Place]
			if c == nil {
				c = &Column{Place: t.Place, IsView: t.IsView, Type: columnType, Mask: fitted, IsMaskedAtSource: true}
				columns[t.Place] = c
			}
			if c.Mask != fitted {
				c.Mask = Mask{Kind: Null}
			}
			if isComplex(columnType) {
				c.Type = columnType
			}
			if !slices.Contains(c.Policies, p) {
				c.Policies = append(c.Policies, p)
			}
			isOutside := func(source Place) bool { return !p.hasPlace(source) }
			c.IsMaskedAtSource = c.IsMaskedAtSource && !t.IsOwn && len(t.From) > 0 && !slices.ContainsFunc(t.From, isOutside)
		}
	}
	var covered []Column
	for _, place := range slices.SortedFunc(maps.Keys(columns), Place.Compare) {
		covered = append(covered, *columns[place])
	}
	return covered
}

// fit returns Null in place of a mask that would fail on the type. It does the same where a mask shows a part of a value
// that a view computes: the last four characters of substr(card, 1, 4) are the first four of the card.
func (e Engine) fit(m Mask, t hivetype.Type, isComputed bool) Mask {
	// Ranger's expressions for Trino take no char.
	fits := t.Name == "string" || t.Name == "varchar" || t.Name == "char" && e != TrinoWithRanger
	if m.Kind == Year {
		_, _, isTimestamp := t.TimestampParts()
		fits = t.Name == "date" || isTimestamp && e != HiveWithRanger
	}
	if !fits || isComputed && m.Kind != Redact && m.Kind != Hash {
		return Mask{Kind: Null}
	}
	return m
}
