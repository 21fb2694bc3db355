package review

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/access/readers"
	"terraform-provider-metastore/internal/command/audit"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/reconcile/dependents"
	"terraform-provider-metastore/internal/reconcile/masking"
)

// watched is a column that has a tag before the plan or after it, under the name that it has afterwards.
type watched struct {
	mask.Place
	tags map[string]string
	from []mask.Place
	// before and after are nil at a time when the column does not show the values.
	before, after *readers.Target
}

// moment is the catalog before the plan, or after it.
type moment struct {
	lineage *dependents.Lineage
	mask.Survey
	// reached has the columns that show the values of a place. It is filled on demand.
	reached map[mask.Place]map[mask.Place]bool
}

// sightLake has the tagged columns of one server whose readers a plan may change.
type sightLake struct {
	env reconcile.Env
	// objects are all of the server's, and changed those that the plan does something to.
	objects, changed []*object
	byName           map[meta.Name]*object
	// renamed leads from an old name to the new one, and formerly back.
	renamed, formerly map[meta.Name]meta.Name
	before, after     moment
	columns           []*watched
	hidden            []meta.Name
}

func isAccess(o *object) bool { return slices.Contains(readers.Kinds, o.Kind) }

// databasesGuardedBy has patterns for the databases in which a resource of access control can change who reads.
func databasesGuardedBy(o *object) (patterns []string) {
	for _, values := range []attrs.Object{o.Before, o.After} {
		switch {
		case values == nil || !isAccess(o):
		case values.Has("database") && values.Known("database"):
			patterns = append(patterns, values.Text("database"))
		case o.Kind == "mask_policy" && values.Known("databases"):
			patterns = append(patterns, values.Strings("databases")...)
		default:
			return []string{"*"}
		}
	}
	return patterns
}

// newSightLake looks at the objects that change, at the databases whose access does, and at the views on all of those.
func newSightLake(ctx context.Context, env reconcile.Env, objects []*object) (_ *sightLake, err error) {
	l := &sightLake{env: env, objects: objects, byName: map[meta.Name]*object{}, renamed: map[meta.Name]meta.Name{}, formerly: map[meta.Name]meta.Name{}}
	changes := env.Views.With(dependents.Changes{})
	names := masking.NamesIn(changes)
	for _, o := range objects {
		isStored := o.noun() == "table" || o.noun() == "view"
		if isStored || o.Kind == "database" {
			l.byName[o.id] = o
		}
		if o.action == planfile.Keep {
			continue
		}
		if l.changed = append(l.changed, o); isStored && o.key == "" && o.action == planfile.Update {
			// It may get another owner or folder.
			names = append(names, o.id)
			l.renamed[planfile.Name(o.state)], l.formerly[o.id] = o.id, planfile.Name(o.state)
		}
	}
	if patterns := slices.Concat(attrs.Convert(l.changed, databasesGuardedBy)...); len(patterns) > 0 {
		databases, err := masking.Databases(ctx, env.Catalog(), patterns)
		if err != nil {
			return nil, err
		}
		names = append(names, databases...)
	}
	if len(names) == 0 || len(l.changed) == 0 {
		return l, nil
	}
	graph, err := env.Views.Graph(ctx, env.Catalog())
	if err != nil {
		return nil, err
	}
	if l.before, err = momentOf(ctx, graph, env.Catalog(), dependents.Changes{}, names); err != nil {
		return nil, err
	}
	if l.after, err = momentOf(ctx, graph, env.Catalog(), changes, l.before.Objects); err != nil {
		return nil, err
	}
	if env.Client != nil {
		l.hidden = l.after.Hidden
	}
	l.watch(ctx)
	return l, nil
}

func momentOf(ctx context.Context, graph *dependents.Graph, source dependents.Catalog, changes dependents.Changes, names []meta.Name) (m moment, err error) {
	m.reached = map[mask.Place]map[mask.Place]bool{}
	if m.lineage, err = graph.Lineage(ctx, source, changes); err == nil {
		m.Survey, err = masking.Survey(ctx, m.lineage, names)
	}
	return m, err
}

func renamedIn(names map[meta.Name]meta.Name, place mask.Place) mask.Place {
	place.Table = cmp.Or(names[place.Table], place.Table)
	return place
}

// watch follows a column also at the time when it has no tag. So a new tag is no gain, and a tag that goes is no loss.
func (l *sightLake) watch(ctx context.Context) {
	columns := map[mask.Place]*watched{}
	isTaggedBefore, isTaggedAfter := map[mask.Place]bool{}, map[mask.Place]bool{}
	note := func(t mask.Tagged, isTagged map[mask.Place]bool, names map[meta.Name]meta.Name) {
		place := renamedIn(names, t.Place)
		if isTagged[place] = true; columns[place] == nil {
			columns[place] = &watched{Place: place, tags: map[string]string{}}
		}
		columns[place].tags[strings.ToLower(t.Tag)] = t.Value
		if t.IsOwn {
			t.From = []mask.Place{t.Place}
		}
		for _, from := range t.From {
			columns[place].from = append(columns[place].from, renamedIn(names, from))
		}
	}
	for _, t := range l.before.Columns {
		note(t, isTaggedBefore, l.renamed)
	}
	for _, t := range l.after.Columns {
		note(t, isTaggedAfter, nil)
	}
	for _, place := range slices.SortedFunc(maps.Keys(columns), mask.Place.Compare) {
		c, former := columns[place], renamedIn(l.formerly, place)
		if isTaggedBefore[place] || slices.ContainsFunc(c.from, func(from mask.Place) bool { return l.before.shows(ctx, former, renamedIn(l.formerly, from)) }) {
			c.before = l.target(ctx, place, false)
		}
		if isTaggedAfter[place] || slices.ContainsFunc(c.from, func(from mask.Place) bool { return l.after.shows(ctx, place, from) }) {
			c.after = l.target(ctx, place, true)
		}
		l.columns = append(l.columns, c)
	}
}

// shows reports whether a column is the source, or has its values. A source that cannot be followed has none.
func (m moment) shows(ctx context.Context, column, source mask.Place) bool {
	if m.reached[source] == nil {
		m.reached[source] = map[mask.Place]bool{}
		reach, _ := m.lineage.Reach(ctx, source.Table, source.Column)
		for _, name := range reach.Sources {
			m.reached[source][mask.Place{Table: source.Table, Column: name}] = true
		}
		for _, r := range reach.Columns {
			m.reached[source][mask.Place{Table: r.View, Column: r.Column}] = true
		}
	}
	return m.reached[source][column]
}

// target has the owner and the folder that the server has, unless a resource says otherwise.
func (l *sightLake) target(ctx context.Context, place mask.Place, isAfter bool) *readers.Target {
	stored := renamedIn(l.formerly, place)
	var target readers.Target
	if read := l.env.Catalog().Tables(ctx, stored.Table.Database, []string{stored.Table.Object})[0]; read.Err == nil {
		target = audit.TargetOf(read.Table, place.Column)
	}
	if target.Place = stored; isAfter {
		target.Place = place
	}
	if o := l.byName[place.Table]; o != nil && o.key == "" {
		values := o.Before
		if isAfter {
			values = o.After
		}
		target.Owner.Type = cmp.Or(target.Owner.Type, readers.User)
		target.Owner.Name, target.Location = cmp.Or(planfile.Text(values, "owner"), target.Owner.Name), cmp.Or(planfile.Text(values, "location"), target.Location)
	}
	return &target
}

// edits put the plan's access resources into the systems, as they are before it and after it.
func (l *sightLake) edits() (before, after readers.Edit) {
	was, will := readers.Declared{}, readers.Declared{}
	for _, o := range l.objects {
		if isAccess(o) && o.Before != nil {
			was[o.Kind] = append(was[o.Kind], o.Before)
		}
		if values := o.After; isAccess(o) && (values != nil || o.Action == planfile.Forget) {
			will[o.Kind] = append(will[o.Kind], o.Latest())
		}
	}
	before = readers.Edit{Added: was, Tagged: l.before.Columns, StoredName: func(name meta.Name) (meta.Name, bool) { return name, true }}
	after = readers.Edit{Removed: was, Added: will, Tagged: l.after.Columns, StoredName: func(name meta.Name) (meta.Name, bool) {
		o := l.byName[name]
		return cmp.Or(l.formerly[name], name), o == nil || o.action != planfile.Create && o.action != planfile.Replace
	}}
	return before, after
}

// unknown names the changed resources that may give more sight than the plan can tell.
func (l *sightLake) unknown() (names []string) {
	for _, o := range l.changed {
		isUnknown := func(attribute string) bool { return o.Expressions.Has(attribute) && !o.After.Known(attribute) }
		if isAccess(o) && slices.ContainsFunc(slices.Collect(maps.Keys(o.After)), isUnknown) {
			names = append(names, o.Address)
		}
	}
	return append(names, attrs.Convert(l.after.Pending, meta.Name.String)...)
}
