package dependents

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
	"terraform-provider-metastore/internal/parallel"
	"terraform-provider-metastore/internal/syntax/query"
)

// Lineage follows the values of columns through all the views of a catalog, as some changes would leave it. It reads only
// the tables that a question needs, in bulk. It is not safe for concurrent use.
type Lineage struct {
	catalog Catalog
	changes Changes
	// databases has the names of the server's, in order.
	databases []string
	// changed has the names of the changed tables and views, by database.
	changed map[string][]string
	views   map[meta.Name]*tracedView
	// readers has, for a table or a view, the views that may read it.
	readers map[meta.Name][]meta.Name
	// objects has the tables and views that have been read. One that is missing or hidden is nil.
	objects map[meta.Name]*object
	// listed has the names of the tables and views of each database that has been listed, in order.
	listed map[string][]string
	hidden map[meta.Name]bool
}

// object is a table or a view, as far as lineage needs it.
type object struct {
	Table
	isView bool
	tags   tags.Set
	// seen has the object as the queries of each dialect see it.
	seen map[string]query.Table
}

// Lineage takes the catalog anew, since the graph may have been read through one that reaches no files.
func (g *Graph) Lineage(ctx context.Context, source Catalog, changes Changes) (*Lineage, error) {
	l := &Lineage{
		catalog: source, changes: changes, databases: g.databases, views: map[meta.Name]*tracedView{}, readers: map[meta.Name][]meta.Name{},
		objects: map[meta.Name]*object{}, listed: map[string][]string{}, hidden: map[meta.Name]bool{}, changed: map[string][]string{},
	}
	for _, name := range changes.names() {
		l.changed[name.Database] = append(l.changed[name.Database], name.Object)
	}
	for _, name := range g.Hidden {
		l.hidden[name] = true
	}
	if err := l.addViews(ctx, g); err != nil {
		return nil, err
	}
	for _, name := range sortedNames(l.views) {
		v := l.views[name]
		if err := l.findReads(ctx, v); err != nil {
			return nil, err
		}
		for _, read := range v.reads {
			l.readers[read] = append(l.readers[read], name)
		}
	}
	return l, nil
}

// unlessHidden notes what the server will not show, and returns the error of a server that is down.
func (l *Lineage) unlessHidden(ctx context.Context, name meta.Name, err error) error {
	if err == nil || errors.Is(err, driver.ErrNotFound) {
		return nil
	}
	if down := l.catalog.ErrIfServerDown(ctx, err); down != nil {
		return fmt.Errorf("reading %s: %w", name, down)
	}
	l.hidden[name] = true
	return nil
}

// list returns the names of a database's tables and views after the changes, in order.
func (l *Lineage) list(ctx context.Context, database string) ([]string, error) {
	names, isListed := l.listed[database]
	if isListed {
		return names, nil
	}
	if _, exists := slices.BinarySearch(l.databases, database); exists {
		var err error
		names, err = l.catalog.TableNames(ctx, database)
		if err := l.unlessHidden(ctx, meta.NewName(database, ""), err); err != nil {
			return nil, err
		}
	}
	names = slices.DeleteFunc(slices.Concat(names, l.changed[database]), func(object string) bool { return l.changes.drops(meta.NewName(database, object)) })
	slices.Sort(names)
	l.listed[database] = slices.Compact(names)
	return l.listed[database], nil
}

// upstream lists the names and all that they read, each after what it reads. In a cycle that cannot hold.
func (l *Lineage) upstream(names []meta.Name) (ordered []meta.Name, hasCycle bool) {
	isDone := map[meta.Name]bool{}
	var visit func(meta.Name)
	visit = func(name meta.Name) {
		if done, isStarted := isDone[name]; isStarted {
			hasCycle = hasCycle || !done
			return
		}
		isDone[name] = false
		if v := l.views[name]; v != nil {
			for _, read := range v.reads {
				visit(read)
			}
		}
		isDone[name], ordered = true, append(ordered, name)
	}
	for _, name := range names {
		visit(name)
	}
	return ordered, hasCycle
}

const parallelFiles = 16

// readTables fills in the objects of the names that are no views.
func (l *Lineage) readTables(ctx context.Context, names []meta.Name) error {
	byDatabase := map[string][]string{}
	for _, name := range names {
		if _, isRead := l.objects[name]; isRead || l.views[name] != nil {
			continue
		}
		l.objects[name] = nil
		planned := l.changes.Tables[name]
		if set, isTagged := l.changes.Tags[name]; planned != nil && (isTagged || !planned.Pending) {
			l.objects[name] = &object{Table: *planned, tags: set}
		}
		if _, isTagged := l.changes.Tags[name]; !l.changes.drops(name) && (l.objects[name] == nil || !isTagged) {
			byDatabase[name.Database] = append(byDatabase[name.Database], name.Object)
		}
	}
	var entries []*meta.Table
	for _, database := range slices.Sorted(maps.Keys(byDatabase)) {
		for i, result := range l.catalog.Tables(ctx, database, byDatabase[database]) {
			name := meta.NewName(database, byDatabase[database][i])
			if result.Err == nil {
				entries = append(entries, result.Table)
			} else if err := l.unlessHidden(ctx, name, result.Err); err != nil {
				return err
			}
		}
	}
	return l.addTables(ctx, entries)
}

// addTables reads a format's metadata only for a table whose entry may be out of date.
func (l *Lineage) addTables(ctx context.Context, entries []*meta.Table) error {
	type read struct {
		entry  *meta.Table
		object *object
		err    error
	}
	reads := make([]*read, len(entries))
	for i, entry := range entries {
		reads[i] = &read{entry: entry}
	}
	parallel.Do(parallelFiles, reads, func(r *read) { r.object, r.err = storedObject(ctx, l.catalog, r.entry) })
	for _, r := range reads {
		name := r.entry.FullName()
		if r.err != nil {
			l.hidden[name] = true
		}
		if planned := l.changes.Tables[name]; planned != nil && planned.Columns != nil {
			r.object.Table = *planned
		}
		if set, isPlanned := l.changes.Tags[name]; isPlanned {
			r.object.tags = set
		}
		l.objects[name] = r.object
	}
	return ctx.Err()
}

// databaseTags reads the tags of a database.
func (l *Lineage) databaseTags(ctx context.Context, database string) (map[string]string, error) {
	name := meta.NewName(database, "")
	if set, isPlanned := l.changes.Tags[name]; isPlanned {
		return set.Object, nil
	}
	if _, exists := slices.BinarySearch(l.databases, database); !exists {
		return nil, nil
	}
	stored, err := l.catalog.Database(ctx, database)
	if err != nil {
		return nil, l.unlessHidden(ctx, name, err)
	}
	return tags.Of(stored.Properties).Object, nil
}
