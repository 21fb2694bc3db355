package dependents

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
	"terraform-provider-metastore/internal/parallel"
	"terraform-provider-metastore/internal/syntax/query"
)

// IcebergViewCatalog is a Catalog that can also read the metadata file of an Iceberg view.
type IcebergViewCatalog interface {
	IcebergView(ctx context.Context, name meta.Name) (*iceberg.View, error)
}

// tracedView is a view of any kind.
type tracedView struct {
	// queries has one for each engine of an Iceberg view, and otherwise one.
	queries []*view
	// reads has all the tables and views that exist and that a query may read, in order.
	reads []meta.Name
	// namesHidden is set if a query may read a database whose tables cannot be listed, so that reads may lack some.
	namesHidden bool
	// trace is nil until it is needed.
	trace *trace
}

// addViews takes the server's views that the changes leave alone, and the changed ones.
func (l *Lineage) addViews(ctx context.Context, g *Graph) error {
	var inFiles []meta.Name
	for name, v := range g.views {
		// A view whose new query is not known yet goes on with the stored one.
		if pending := l.changes.Tables[name]; l.changes.Has(name) && (pending == nil || !pending.Pending) {
			continue
		}
		switch {
		case v.entry == nil:
			l.addView(name, tags.Of(v.Properties), v)
		case iceberg.IsView(v.entry):
			inFiles = append(inFiles, name)
		default:
			l.addView(name, tags.Of(v.entry.Properties), parsedView(engine.DecodeAnyView(v.entry)))
		}
	}
	l.readIcebergViews(ctx, g, inFiles)

	lake := After(l.catalog, l.changes)
	for _, name := range sortedNames(l.changes.Views) {
		if declared := l.changes.Views[name]; declared != nil {
			v := lake.declaredView(ctx, declared)
			if derived := lake.columnsOf(ctx, declared); IsDerived(declared) && derived != nil {
				v.Columns, v.run.Outputs, v.isPositional = derived, nil, true
			}
			l.addView(name, tags.Of(v.Properties), v)
		}
	}
	for name, declared := range l.changes.IcebergViews {
		l.addView(name, tags.Of(declared.Properties), icebergQueries(declared)...)
	}
	return cmp.Or(lake.outage, ctx.Err())
}

func (l *Lineage) addView(name meta.Name, set tags.Set, queries ...*view) {
	if planned, isPlanned := l.changes.Tags[name]; isPlanned {
		set = planned
	}
	l.views[name], l.objects[name] = &tracedView{queries: queries}, &object{isView: true, tags: set}
	if len(queries) > 0 {
		l.objects[name].Columns = queries[0].Columns
	}
}

// readIcebergViews leaves a view whose file cannot be read with the one query that its entry repeats, as not analysed.
func (l *Lineage) readIcebergViews(ctx context.Context, g *Graph, names []meta.Name) {
	type read struct {
		name meta.Name
		view *iceberg.View
	}
	reads := make([]*read, len(names))
	for i, name := range names {
		reads[i] = &read{name: name}
	}
	if source, readsFiles := l.catalog.(IcebergViewCatalog); readsFiles {
		parallel.Do(parallelFiles, reads, func(r *read) { r.view, _ = source.IcebergView(ctx, r.name) })
	}
	for _, r := range reads {
		if r.view != nil {
			l.addView(r.name, tags.Of(r.view.Properties), icebergQueries(r.view)...)
			continue
		}
		entry := g.views[r.name].entry
		l.hidden[r.name] = true
		l.addView(r.name, tags.Of(entry.Properties), &view{View: &meta.View{Database: entry.Database, Name: entry.Name, Columns: entry.Columns}, run: g.views[r.name].run})
	}
}

func icebergQueries(v *iceberg.View) (queries []*view) {
	for _, engineName := range slices.Sorted(maps.Keys(v.SQL)) {
		decoded := &meta.View{Database: v.Database, Name: v.Name, Dialect: string(query.DialectOf(engineName)), Columns: v.QueryColumns()}
		run := engine.ViewQuery{SQL: v.SQL[engineName], Database: cmp.Or(v.DefaultDatabase, v.Database), Outputs: v.SparkOutputs()}
		queries = append(queries, parsedView(decoded, run))
	}
	return queries
}

// findReads takes a name in another catalog for the one here, since that catalog can be this metastore under a second name.
// Where a query is not analysed, or names what is no table, as in "orders$files", it goes by the words.
func (l *Lineage) findReads(ctx context.Context, v *tracedView) error {
	for _, q := range v.queries {
		var text strings.Builder
		if q.query == nil {
			text.WriteString(q.run.SQL)
		}
		for _, table := range q.tables {
			name := meta.NewName(table.Database, table.Name)
			listed, err := l.list(ctx, name.Database)
			if err != nil {
				return err
			}
			if _, exists := slices.BinarySearch(listed, name.Object); exists {
				v.reads = append(v.reads, name)
			} else {
				text.WriteString(table.String() + " ")
			}
		}
		if q.query == nil && q.run.SQL == "" {
			l.hidden[q.FullName()] = true
		}
		if err := l.addMentioned(ctx, v, text.String(), q.run.Database); err != nil {
			return err
		}
	}
	slices.SortFunc(v.reads, compareNames)
	v.reads = slices.Compact(v.reads)
	return nil
}

// addMentioned has the view read each table and view whose name is in the text. The name of its database must be there too,
// unless that is the query's home. Without a home, any database can be it.
func (l *Lineage) addMentioned(ctx context.Context, v *tracedView, text, home string) error {
	if text == "" {
		return nil
	}
	words := wordsOf(text)
	for _, database := range slices.Concat(l.databases, slices.Sorted(maps.Keys(l.changed))) {
		if home != "" && !strings.EqualFold(home, database) && !words.has(database) {
			continue
		}
		listed, err := l.list(ctx, database)
		if err != nil {
			return err
		}
		v.namesHidden = v.namesHidden || l.hidden[meta.NewName(database, "")]
		for _, object := range listed {
			if words.has(object) {
				v.reads = append(v.reads, meta.NewName(database, object))
			}
		}
	}
	return nil
}

// words are those of a text, in lower case.
type words struct {
	text string
	set  map[string]bool
}

func isOutsideWords(r rune) bool { return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') }

func wordsOf(text string) words {
	w := words{text: strings.ToLower(text), set: map[string]bool{}}
	for word := range strings.FieldsFuncSeq(w.text, isOutsideWords) {
		w.set[word] = true
	}
	return w
}

// has also finds a name of several words, such as order-items.
func (w words) has(name string) bool {
	return w.set[name] || strings.ContainsFunc(name, isOutsideWords) && strings.Contains(w.text, name)
}
