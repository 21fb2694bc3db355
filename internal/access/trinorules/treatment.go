package trinorules

import (
	"slices"

	"terraform-provider-metastore/internal/model/mask"
)

// metadataSuffix matches what follows a table's name in that of its metadata. Those tables show values too, such as each
// file's smallest and largest, and no mask reaches them.
const metadataSuffix = `\$.*`

// treatment is all that the rules say of a class of tables.
type treatment struct {
	grants []grant
	filter string
	masks  []columnRule
	// unfiltered are the exceptions of all filters, and unmasked those of all masks.
	unfiltered, unmasked mask.Principals
}

func (r Rules) treatmentOf(table class) (t treatment, err error) {
	t.grants, err = merge(slices.DeleteFunc(slices.Clone(r.Access), func(a Access) bool { return !table.isIn(a.Tables) }), r.FirstRuleWins)
	filters := slices.DeleteFunc(slices.Clone(r.Filters), func(f RowFilter) bool { return !table.isIn(f.Tables) })
	for i, f := range filters {
		if t.unfiltered = t.unfiltered.AlsoIn(f.Except); i == 0 {
			t.unfiltered = f.Except
		}
	}
	t.filter = filterSQL(filters)
	return t, err
}

func (t treatment) unreadable() treatment {
	t.grants = slices.Clone(t.grants)
	for i := range t.grants {
		t.grants[i].rights = t.grants[i].unreadable()
	}
	return t
}

func (t treatment) rules(place match, tables string) []tableRule {
	if t.filter == "" && t.masks == nil && !slices.ContainsFunc(t.grants, func(g grant) bool { return len(g.hidden) > 0 }) {
		return t.rulesOn(place, tables+"(?:"+metadataSuffix+")?")
	}
	return append(t.rulesOn(place, tables), treatment{grants: t.unreadable().grants}.rulesOn(place, tables+metadataSuffix)...)
}

func (t treatment) rulesOn(place match, tables string) (rules []tableRule) {
	grants := t.grants
	// The last grant is for everyone, and stands in for those just before it that give the same.
	for last := len(grants) - 1; last > 0 && grants[last-1].equal(grants[last].rights); last-- {
		grants = slices.Delete(slices.Clone(grants), last-1, last)
	}
	add := func(grants []grant, filter string, masks []columnRule) {
		for _, g := range grants {
			rules = append(rules, g.rule(place, tables, filter, masks))
		}
	}
	for _, g := range grants {
		if g.writes() {
			add(g.narrowed(t.unmasked.AlsoIn(t.unfiltered)), "", nil)
			add(g.narrowed(t.unmasked), t.filter, nil)
			add(g.narrowed(t.unfiltered), "", t.masks)
		}
		add([]grant{g}, t.filter, t.masks)
	}
	return rules
}

func (g grant) rule(place match, tables, filter string, masks []columnRule) tableRule {
	place.User, place.Group = anyOf(g.users), anyOf(g.groups)
	rule := tableRule{match: place, Table: tables, Privileges: append([]string{}, g.privileges...)}
	if len(g.privileges) > 0 {
		rule.Columns = slices.DeleteFunc(slices.Clone(masks), func(c columnRule) bool { return slices.Contains(g.hidden, c.Name) })
		rule.Filter = needingColumns(filter, rule.Columns)
	}
	for _, name := range g.hidden {
		rule.Columns = append(rule.Columns, columnRule{Name: name, Allow: new(false)})
	}
	return rule
}
