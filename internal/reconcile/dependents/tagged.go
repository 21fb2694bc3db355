package dependents

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
)

// Place is where a tag is declared: on a column or a nested field, on a table or a view, or on a database.
type Place struct {
	// Table has no Object for a database.
	Table meta.Name
	// Column is a canonical path, or empty.
	Column string
}

// String is database.table.column, or as much of it as there is.
func (p Place) String() string { return strings.TrimSuffix(p.Table.String()+"."+p.Column, ".") }

// TaggedColumn is one tag, with one value, that a column of a table or a view carries.
type TaggedColumn struct {
	Table  meta.Name
	IsView bool
	// Column is a top-level column, in lower case. Type is Hive's, and is empty if it is not known.
	Column, Type string
	Tag, Value   string
	// Fields has the paths of the nested fields that carry the tag, such as address.zip. It is nil if the whole column does.
	Fields []string
	// Own is set if the tag is declared on this very column or its fields. From lists all other places that it comes from.
	Own  bool
	From []Place
	// Assumed is set if the column carries the tag only because a view on the way could not be analysed.
	Assumed bool
	// Computed is set unless the column only repeats the tagged values, so that its last four characters are theirs.
	Computed bool
}

// Tagged is what TaggedColumns finds. Its lists are ordered by table, and then as the table has its columns.
type Tagged struct {
	Columns []TaggedColumn
	// Elsewhere has the columns of views in other databases that inherit a tag through a table or a view of these.
	Elsewhere []TaggedColumn
	// Stray has the tags on a column or a field that its table lacks, as after an engine renamed a column of a Hive table.
	Stray []Place
	// Pending has the planned tables and views whose columns, query or tags are known only when the change is made.
	Pending []meta.Name
	// Hidden has the databases, tables and views that could not be read, so that tagged columns may be missing.
	Hidden []meta.Name
	// OnHidden has the views that read any of those, directly or not, and so may inherit more tags than are listed.
	OnHidden []meta.Name
}

// TaggedColumns lists the columns of the databases' tables and views that carry tags, their own or inherited ones. A column
// inherits the tags of its table and its database, and a view's column also those of the columns whose values reach it.
func (l *Lineage) TaggedColumns(ctx context.Context, databases []string) (Tagged, error) {
	var inside []meta.Name
	databases = slices.Compact(slices.Sorted(slices.Values(attrs.Convert(databases, strings.ToLower))))
	for _, database := range databases {
		listed, err := l.list(ctx, database)
		if err != nil {
			return Tagged{}, err
		}
		inside = append(inside, attrs.Convert(listed, func(object string) meta.Name { return meta.NewName(database, object) })...)
	}
	found, err := l.TaggedColumnsOf(ctx, inside)
	for _, database := range databases {
		if name := meta.NewName(database, ""); l.changes.UnknownTags[name] {
			found.Pending = append(found.Pending, name)
		}
	}
	return found, err
}

// TaggedColumnsOf is TaggedColumns for some tables and views. Elsewhere then has the columns of all other views that inherit
// through them.
func (l *Lineage) TaggedColumnsOf(ctx context.Context, inside []meta.Name) (Tagged, error) {
	var found Tagged
	named := attrs.Keyed(inside, func(name meta.Name) meta.Name { return name })
	inside = sortedNames(named)
	isInside := func(name meta.Name) bool { return named[name] == name }
	outside := slices.DeleteFunc(reachedFrom(l.readers, inside), isInside)
	ordered, hasCycle := l.upstream(slices.Concat(inside, outside))
	all, err := l.declaredMarks(ctx, ordered)
	if err != nil {
		return found, err
	}
	l.spread(ordered, hasCycle, all, l.isUntagged)
	for _, name := range inside {
		found.Columns = append(found.Columns, l.taggedColumns(name, all[name])...)
		found.Stray = append(found.Stray, l.stray(name)...)
	}
	if len(outside) > 0 {
		passed := map[meta.Name]marks{}
		for _, name := range inside {
			passed[name] = all[name]
		}
		l.spread(slices.DeleteFunc(slices.Clone(ordered), isInside), hasCycle, passed, l.isUntagged)
		for _, name := range outside {
			found.Elsewhere = append(found.Elsewhere, l.taggedColumns(name, passed[name])...)
		}
	}
	for _, name := range slices.SortedFunc(slices.Values(ordered), compareNames) {
		if table := l.changes.Tables[name]; table != nil && table.Pending && l.changes.IcebergViews[name] == nil || l.changes.UnknownTags[name] {
			found.Pending = append(found.Pending, name)
		}
	}
	found.Hidden, found.OnHidden = sortedNames(l.hidden), l.onHidden(ordered)
	return found, nil
}

// onHidden picks the views that read something hidden from the names, which upstream has ordered.
func (l *Lineage) onHidden(ordered []meta.Name) []meta.Name {
	found := map[meta.Name]bool{}
	isUnknown := func(name meta.Name) bool {
		return found[name] || l.hidden[name] || l.hidden[meta.NewName(name.Database, "")]
	}
	for _, name := range ordered {
		if v := l.views[name]; v != nil && (v.namesHidden || slices.ContainsFunc(v.reads, isUnknown)) {
			found[name] = true
		}
	}
	return sortedNames(found)
}

// declaredMarks reads the objects, and marks their columns with the tags that need no lineage.
func (l *Lineage) declaredMarks(ctx context.Context, names []meta.Name) (map[meta.Name]marks, error) {
	if err := l.readTables(ctx, names); err != nil {
		return nil, err
	}
	all, ofDatabase := map[meta.Name]marks{}, map[string]map[string]string{}
	for _, name := range names {
		o := l.objects[name]
		if o == nil {
			continue
		}
		if _, isRead := ofDatabase[name.Database]; !isRead {
			var err error
			if ofDatabase[name.Database], err = l.databaseTags(ctx, name.Database); err != nil {
				return nil, err
			}
		}
		if len(ofDatabase[name.Database]) > 0 || !o.tags.IsEmpty() {
			l.settleColumns(name)
			all[name] = l.ownMarks(name, ofDatabase[name.Database])
		}
	}
	return all, nil
}

// ownMarks lets the nearest place decide a tag's value: the column, then its table, then the database.
func (l *Lineage) ownMarks(name meta.Name, ofDatabase map[string]string) marks {
	o, own := l.objects[name], marks{}
	for path, values := range o.tags.Columns {
		column, fields, _ := o.locate(path)
		for tag, value := range values {
			own.add(column, mark{tag: tag, value: value, from: Place{name, tags.Canonical(path)}, fields: fields.String()}, nil)
		}
	}
	inherit := func(values map[string]string, from meta.Name) {
		for _, c := range o.Columns {
			column := strings.ToLower(c.Name)
			for tag, value := range values {
				m := mark{tag: tag, value: value, from: Place{Table: from}}
				isNearer := func(near mark) bool { return near.fields == "" && strings.EqualFold(near.tag, tag) }
				if !slices.ContainsFunc(slices.Collect(maps.Keys(own[column])), isNearer) && !l.isUntagged(name, column, m) {
					own.add(column, m, nil)
				}
			}
		}
	}
	inherit(o.tags.Object, name)
	inherit(ofDatabase, meta.NewName(name.Database, ""))
	return own
}

// isUntagged reports a mark that a view declares its column not to inherit.
func (l *Lineage) isUntagged(name meta.Name, column string, m mark) bool {
	o := l.objects[name]
	for path, names := range o.tags.Untagged {
		if o.isView && slices.ContainsFunc(names, func(tag string) bool { return strings.EqualFold(tag, m.tag) }) {
			own, fields, exists := o.locate(path)
			// A field of a type that is not known does not stand for its column.
			if exists && own == column && m.path().HasPrefix(fields) && (fields != nil || len(tags.PathOf(path)) == 1) {
				return true
			}
		}
	}
	return false
}

func (l *Lineage) stray(name meta.Name) (places []Place) {
	if o := l.objects[name]; o != nil && o.Columns != nil {
		for _, path := range slices.Sorted(maps.Keys(o.tags.Columns)) {
			if _, _, exists := o.locate(path); !exists {
				places = append(places, Place{name, tags.Canonical(path)})
			}
		}
	}
	return places
}

// taggedColumns has, for a table whose columns are not known, those that its tags name.
func (l *Lineage) taggedColumns(name meta.Name, all marks) (found []TaggedColumn) {
	if len(all) == 0 {
		return nil
	}
	o := l.objects[name]
	columns := o.Columns
	if columns == nil {
		columns = attrs.Convert(slices.Sorted(maps.Keys(all)), func(column string) meta.Column { return meta.Column{Name: column} })
	}
	for _, c := range columns {
		column := strings.ToLower(c.Name)
		carried := slices.SortedFunc(maps.Keys(all[column]), compareMarks)
		for len(carried) > 0 {
			end := 1
			for end < len(carried) && strings.EqualFold(carried[end].tag, carried[0].tag) && carried[end].value == carried[0].value {
				end++
			}
			found = append(found, withMarks(TaggedColumn{Table: name, IsView: o.isView, Column: column, Type: c.Type}, carried[:end]))
			carried = carried[end:]
		}
	}
	return found
}

func compareMarks(a, b mark) int {
	return cmp.Or(cmp.Compare(strings.ToLower(a.tag), strings.ToLower(b.tag)), cmp.Compare(a.value, b.value),
		compareNames(a.from.Table, b.from.Table), cmp.Compare(a.from.Column, b.from.Column), cmp.Compare(a.tag, b.tag))
}

// withMarks takes the marks of one tag and value, in order.
func withMarks(c TaggedColumn, carried []mark) TaggedColumn {
	c.Tag, c.Value, c.Assumed = carried[0].tag, carried[0].value, true
	isWhole := false
	for _, m := range carried {
		c.Assumed, isWhole = c.Assumed && m.assumed, isWhole || m.fields == ""
		c.Computed = c.Computed || m.computed
		c.Fields = append(c.Fields, tags.Path{c.Column}.String()+"."+m.fields)
		if m.from.Table == c.Table && m.from.Column != "" && tags.PathOf(m.from.Column)[0] == c.Column {
			c.Own = true
		} else {
			c.From = append(c.From, m.from)
		}
	}
	c.From, c.Fields = slices.Compact(c.From), slices.Compact(slices.Sorted(slices.Values(c.Fields)))
	if isWhole {
		c.Fields = nil
	}
	return c
}
