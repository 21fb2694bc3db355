package dependents

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// Break is a view that would fail after some changes.
type Break struct {
	View meta.Name
	// Causes are the changed tables and views through which it fails. A changed view that fails by itself has none.
	Causes []meta.Name
	Reason string
}

// Finding words the break. Its object is the view, and so is its subject, without the database if the causes share it.
func (b Break) Finding(level finding.Level) finding.Finding {
	message := fmt.Sprintf("The view %s would fail: %s.", b.View, b.Reason)
	if len(b.Causes) > 0 {
		message = fmt.Sprintf("The change to %s breaks the view %s: %s.", Joined(b.Causes), b.View, b.Reason)
	}
	subject := b.View.Object
	if slices.ContainsFunc(b.Causes, func(cause meta.Name) bool { return cause.Database != b.View.Database }) {
		subject = b.View.String()
	}
	return finding.Finding{Code: finding.CodeViewBroken, Level: level, Object: b.View.String(), Subject: subject, Message: message}
}

// Broken lists, in order, the views that would fail after the changes for a reason that they do not have now: those on
// the server that the changes leave alone, and the changed ones. A view that reads a failing view fails too.
func (g *Graph) Broken(ctx context.Context, changes Changes) ([]Break, error) {
	return g.brokenFrom(ctx, changes, changes.names())
}

// brokenFrom looks only at some of the changed objects, and at the views that read them.
func (g *Graph) brokenFrom(ctx context.Context, changes Changes, changed []meta.Name) ([]Break, error) {
	before, after := After(g.catalog, Changes{}), After(g.catalog, changes)
	suspects := g.suspects(ctx, after, changed)
	g.readAhead(ctx, suspects)

	broken := map[meta.Name]Break{}
	readers := map[meta.Name][]meta.Name{}
	for _, name := range sortedNames(suspects) {
		v := suspects[name]
		var causes []meta.Name
		for _, read := range v.reads {
			readers[read] = append(readers[read], name)
			if changes.Has(read) {
				causes = append(causes, read)
			}
		}
		if causes == nil && !changes.Has(name) {
			continue
		}
		known := before.failures(ctx, g.views[name])
		reasons := slices.DeleteFunc(after.failures(ctx, v), func(reason string) bool { return slices.Contains(known, reason) })
		if len(reasons) > 0 {
			broken[name] = Break{View: name, Causes: causes, Reason: summarized(reasons)}
		}
	}
	for pending := sortedNames(broken); len(pending) > 0; pending = pending[1:] {
		failing := broken[pending[0]]
		for _, name := range readers[failing.View] {
			if _, isListed := broken[name]; !isListed {
				broken[name] = Break{View: name, Causes: failing.Causes, Reason: fmt.Sprintf("it reads the view %s", failing.View)}
				pending = append(pending, name)
			}
		}
	}
	if err := cmp.Or(before.outage, after.outage); err != nil {
		return nil, err
	}
	return slices.SortedFunc(maps.Values(broken), func(a, b Break) int { return compareNames(a.View, b.View) }), nil
}

// suspects has the changed views and those that read what changes, as they would be afterwards.
func (g *Graph) suspects(ctx context.Context, after *Lake, changed []meta.Name) map[meta.Name]*view {
	suspects := map[meta.Name]*view{}
	for _, name := range slices.Concat(changed, g.downstream(changed)) {
		declared := after.changes.Views[name]
		switch {
		case suspects[name] != nil:
		case declared != nil:
			suspects[name] = after.declaredView(ctx, declared)
		case !after.changes.Has(name):
			suspects[name] = g.views[name]
		}
	}
	return suspects
}

// readAhead has the client cache what the views read, in one call for each hundred tables of a database. A failed read
// is met again where the table is needed.
func (g *Graph) readAhead(ctx context.Context, views map[meta.Name]*view) {
	byDatabase := map[string][]string{}
	for _, v := range views {
		for _, read := range v.reads {
			if meta.CheckDatabaseName(read.Database) == nil && meta.CheckObjectName(read.Object) == nil {
				byDatabase[read.Database] = append(byDatabase[read.Database], read.Object)
			}
		}
	}
	for database, names := range byDatabase {
		slices.Sort(names)
		g.catalog.Tables(ctx, database, slices.Compact(names))
	}
}

// failures says why a view would fail, leaving aside the views that it reads. A nil view has none.
func (l *Lake) failures(ctx context.Context, v *view) []string {
	if v == nil {
		return nil
	}
	result := l.analyse(ctx, v)
	switch {
	case result == nil:
		return nil
	case len(result.Problems) > 0:
		return result.Problems
	case IsDerived(v.View) && len(v.Columns) > 0 && !result.Partial && len(v.Columns) != len(result.Columns):
		return []string{fmt.Sprintf("it lists %d columns, and its query returns %d", len(v.Columns), len(result.Columns))}
	default:
		return v.mismatches(result)
	}
}
