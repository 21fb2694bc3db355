package trinorules

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
)

// pathColumns are hidden columns that show the values of partition keys, and a masked column may be one.
var pathColumns = []string{"$path", "$partition"}

type renderer struct {
	Rules
	catalog string
	masks   map[meta.Name][]columnRule
	// exempt has, for a masked table that is no view, the exceptions of all its masks.
	exempt map[meta.Name]mask.Principals
	// tables has the masked and the known tables of each database.
	tables map[string][]string
}

// JSON renders rules without Problems.
func (r Rules) JSON() (string, error) {
	w := renderer{Rules: r, masks: map[meta.Name][]columnRule{}, exempt: map[meta.Name]mask.Principals{}, tables: map[string][]string{}}
	if !slices.Contains(r.Catalogs, mask.AnyCatalog) {
		w.catalog = anyOf(r.Catalogs)
	}
	w.collect()
	databases, err := classesOf(w.databasePatterns())
	if err != nil {
		return "", err
	}
	rendered := file{Schemas: w.schemaRules(), Tables: []tableRule{}}
	for _, database := range databases {
		rules, err := w.rulesIn(database)
		if err != nil {
			return "", err
		}
		rendered.Tables = append(rendered.Tables, rules...)
	}
	// What no rule matches is denied.
	for len(rendered.Tables) > 0 && len(rendered.Tables[len(rendered.Tables)-1].Privileges) == 0 {
		rendered.Tables = rendered.Tables[:len(rendered.Tables)-1]
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err = encoder.Encode(rendered)
	return text.String(), err
}

// collect finds the masks of each table, and the tables that need rules of their own.
func (w *renderer) collect() {
	ofTable := map[meta.Name][]*mask.Policy{}
	missing := mask.Survey{Columns: w.Ahead}.NewSince(mask.Survey{Columns: w.Tagged})
	for _, c := range mask.Cover(w.Policies, slices.Concat(w.Tagged, missing), mask.TrinoWithFiles) {
		isMaskedInside := c.IsMaskedAtSource && w.readsUnderMasks(c)
		// A hash of a hash would no longer join with the table.
		if isMaskedInside && (c.Mask.Kind == mask.Hash || c.Mask.Kind == mask.Custom) {
			continue
		}
		if w.masks[c.Table] == nil {
			w.tables[c.Table.Database] = append(w.tables[c.Table.Database], c.Table.Object)
		}
		isAhead := slices.ContainsFunc(w.Ahead, func(t mask.Tagged) bool { return t.Place == c.Place })
		w.masks[c.Table] = append(w.masks[c.Table], columnRule{
			Name: c.Column, Mask: maskSQL(c.Column, c.Policies, maskedValue(c)), mustExist: !isAhead && !isMaskedInside,
		})
		for _, p := range c.Policies {
			if !c.IsView && !slices.Contains(ofTable[c.Table], p) {
				ofTable[c.Table] = append(ofTable[c.Table], p)
			}
		}
	}
	for table, policies := range ofTable {
		w.exempt[table] = mask.Column{Policies: policies}.Except()
		for _, hidden := range pathColumns {
			w.masks[table] = append(w.masks[table], columnRule{Name: hidden, Mask: maskSQL(hidden, policies, "NULL")})
		}
	}
	for _, name := range w.Known {
		if !w.IsOpen {
			w.tables[name.Database] = append(w.tables[name.Database], name.Object)
		}
	}
}

// readsUnderMasks reports whether the masks of its tables are sure to hold inside a column's view. They do not for an owner
// who gets a rule without masks, and anyone may be in any group.
func (w *renderer) readsUnderMasks(c mask.Column) bool {
	owner, isPlain := w.RunsAs[c.Table]
	return isPlain && (owner == "" || !slices.ContainsFunc(w.Access, func(a Access) bool {
		except := c.Except()
		mayBeExempt := slices.Contains(except.Users, owner) || len(except.Groups) > 0
		return a.rights().writes() && mayBeExempt && (slices.Contains(a.Who.Users, owner) || len(a.Who.Groups) > 0)
	}))
}

func (w *renderer) databasePatterns() (patterns []string) {
	for database := range w.tables {
		patterns = append(patterns, database)
	}
	for _, a := range w.Access {
		patterns = append(patterns, a.Databases...)
	}
	for _, f := range w.Filters {
		patterns = append(patterns, f.Databases...)
	}
	for _, p := range w.Policies {
		if !w.IsOpen {
			patterns = append(patterns, p.Databases...)
		}
	}
	return patterns
}

// schemaRules lets those create and drop a database who own all that can be in it.
func (w *renderer) schemaRules() []schemaRule {
	rules := []schemaRule{}
	for _, a := range w.Access {
		if !slices.Contains(a.Privileges, ownership) || !slices.Contains(a.Tables, "*") {
			continue
		}
		var schemas []string
		for _, pattern := range a.Databases {
			schemas = append(schemas, class{patterns: []string{pattern}}.regex())
		}
		whose := []match{{User: anyOf(a.Who.Users)}, {Group: anyOf(a.Who.Groups)}}
		if whose = slices.DeleteFunc(whose, func(m match) bool { return m == match{} }); slices.Contains(a.Who.Groups, mask.Everyone) {
			whose = []match{{}}
		}
		for _, m := range whose {
			m.Catalog, m.Schema = w.catalog, strings.Join(schemas, "|")
			rules = append(rules, schemaRule{m, true})
		}
	}
	return rules
}

// rulesIn leaves no table of the databases to a later class.
func (w *renderer) rulesIn(database class) (rules []tableRule, _ error) {
	here := w.Rules
	here.Access = slices.DeleteFunc(slices.Clone(w.Access), func(a Access) bool { return !database.isIn(a.Databases) })
	here.Filters = slices.DeleteFunc(slices.Clone(w.Filters), func(f RowFilter) bool { return !database.isIn(f.Databases) })
	patterns, isListed := slices.Clone(w.tables[database.name]), map[string]bool{}
	for _, name := range patterns {
		isListed[name] = true
	}
	for _, a := range here.Access {
		patterns = append(patterns, a.Tables...)
	}
	for _, f := range here.Filters {
		patterns = append(patterns, f.Tables...)
	}
	tables, err := classesOf(patterns)
	if err != nil {
		return nil, err
	}
	isClosed := !w.IsOpen && slices.ContainsFunc(w.Policies, func(p mask.Policy) bool { return database.isIn(p.Databases) })
	// Named tables that are treated alike share their rules.
	var treatments []treatment
	var regexes [][]string
	positions := map[string]int{}
	for _, table := range tables {
		t, err := here.treatmentOf(table)
		if err != nil {
			return nil, fmt.Errorf("on %s in %s, %w", table, database, err)
		}
		name := meta.Name{Database: database.name, Object: table.name}
		if t.masks, t.unmasked = w.masks[name], w.exempt[name]; isClosed && !isListed[table.name] {
			t = t.unreadable()
		}
		key := fmt.Sprintf("%#v", t)
		if i, isAlike := positions[key]; isAlike && table.name != "" {
			regexes[i] = append(regexes[i], table.regex())
			continue
		}
		positions[key], treatments, regexes = len(treatments), append(treatments, t), append(regexes, []string{table.regex()})
	}
	for i, t := range treatments {
		rules = append(rules, t.rules(match{Catalog: w.catalog, Schema: database.regex()}, "(?:"+strings.Join(regexes[i], "|")+")")...)
	}
	return rules, nil
}
