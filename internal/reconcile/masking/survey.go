package masking

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile/dependents"
)

// Databases names those of the catalog that match one of the patterns.
func Databases(ctx context.Context, source dependents.Catalog, patterns []string) (matched []meta.Name, _ error) {
	all, err := source.DatabaseNames(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the databases: %w", err)
	}
	for _, database := range all {
		if (mask.Policy{Databases: patterns}).HasDatabase(database) {
			matched = append(matched, meta.NewName(database, ""))
		}
	}
	return matched, nil
}

// NamesIn lists the databases, tables and views that the changes touch. A name may come more than once.
func NamesIn(c dependents.Changes) []meta.Name {
	names := slices.AppendSeq(slices.Collect(maps.Keys(c.Tables)), maps.Keys(c.Views))
	return slices.AppendSeq(slices.AppendSeq(names, maps.Keys(c.Tags)), maps.Keys(c.UnknownTags))
}

// Survey lists all tags of the named databases, tables and views, and of the views that inherit one from them.
func Survey(ctx context.Context, lineage *dependents.Lineage, names []meta.Name) (mask.Survey, error) {
	var databases []string
	for _, name := range names {
		if name.Object == "" {
			databases = append(databases, name.Database)
		}
	}
	isOutside := func(name meta.Name) bool { return !slices.Contains(databases, name.Database) }
	whole, err := lineage.TaggedColumns(ctx, databases)
	if err != nil {
		return mask.Survey{}, err
	}
	objects := slices.DeleteFunc(slices.Concat(names, tablesOf(whole.Elsewhere)), func(name meta.Name) bool { return !isOutside(name) })
	single, err := lineage.TaggedColumnsOf(ctx, objects)
	// What a view inherits from the named objects need not be all of its tags, so it is asked about by name.
	if further := slices.DeleteFunc(tablesOf(single.Elsewhere), func(name meta.Name) bool { return !isOutside(name) }); err == nil && len(further) > 0 {
		objects = append(objects, further...)
		single, err = lineage.TaggedColumnsOf(ctx, objects)
	}
	return mask.Survey{
		Objects: slices.Concat(names, objects), Columns: attrs.Convert(slices.Concat(whole.Columns, single.Columns), taggedOf),
		Stray: attrs.Convert(whole.Stray, placeOf), Pending: slices.Concat(whole.Pending, single.Pending),
		Hidden: single.Hidden, OnHidden: slices.Concat(whole.OnHidden, single.OnHidden),
	}, err
}

func tablesOf(columns []dependents.TaggedColumn) []meta.Name {
	return slices.Compact(attrs.Convert(columns, func(c dependents.TaggedColumn) meta.Name { return c.Table }))
}

func placeOf(p dependents.Place) mask.Place { return mask.Place{Table: p.Table, Column: p.Column} }

func taggedOf(c dependents.TaggedColumn) mask.Tagged {
	t := mask.Tagged{
		Place: mask.Place{Table: c.Table, Column: c.Column}, IsView: c.IsView, Type: c.Type, Tag: c.Tag, Value: c.Value, IsOwn: c.Own,
		IsComputed: c.Computed || c.Assumed,
	}
	for _, from := range c.From {
		t.From = append(t.From, placeOf(from))
		t.IsOwn = t.IsOwn || from.Table == c.Table || from.Table == meta.NewName(c.Table.Database, "")
	}
	return t
}
