package ddl

import (
	"maps"
	"slices"
	"strconv"

	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/sql/lex"
)

// shownProperties are printed by SHOW CREATE TABLE, but declare nothing.
var shownProperties = []string{"format", "provider", iceberg.PropertyNameMapping}

// Properties of Spark's that stand for something else.
const (
	versionKey     = "format-version"
	orderKey       = "sort-order"
	identifiersKey = "identifier-fields"
)

// settleIcebergProperties takes out the properties that stand for something else, and those that engines keep for themselves.
func (p *icebergParser) settleIcebergProperties() {
	properties := p.spec.Properties
	for _, property := range p.layout.properties {
		key, value := property.key, properties[property.key]
		switch {
		case key == meta.PropertyComment && p.spec.Comment != nil && *p.spec.Comment != value:
			p.Fail(property.start, "the comment is given twice; keep COMMENT")
		case key == meta.PropertyComment:
			p.spec.Comment, p.places["comment"] = &value, property.value
		case key == versionKey:
			version, err := strconv.Atoi(value)
			if err != nil || version < 1 {
				p.Fail(property.value.start, "the format version is a number from 1 to %d", iceberg.NewestFormatVersion)
			}
			p.spec.FormatVersion, p.places["format_version"] = version, property.value
		case key == orderKey && p.spec.SortBy == nil:
			p.spec.SortBy = p.shownOrder(property.value.start, value)
		case key == orderKey:
			p.Fail(property.start, "the order is given twice")
		case key == identifiersKey:
			p.Fail(property.start, "identifier fields cannot be declared; remove the property, and a table that has them keeps them")
		case key == meta.PropertyMetadataLocation:
			p.Fail(property.start, "a statement cannot register existing metadata; remove the property, and list a table that exists in adopt")
		}
	}
	maps.DeleteFunc(properties, func(key, _ string) bool { return declaresNoProperty(key) })
}

func declaresNoProperty(key string) bool {
	return meta.IsEngineProperty(key) || slices.Contains(shownProperties, key) ||
		slices.Contains([]string{meta.PropertyComment, versionKey, orderKey, identifiersKey}, key)
}

func (p *icebergParser) shownOrder(at int, text string) (terms []string) {
	err := lex.ReadFragment(text, func(s *lex.Scanner) {
		for more := true; more; more = s.Symbol(',') {
			terms = append(terms, iceberg.ReadSortField(s))
		}
		if !s.AtEnd() {
			s.Expected("a comma")
		}
	})
	if err != nil {
		p.Fail(at, "%s: %v", orderKey, err)
	}
	return terms
}
