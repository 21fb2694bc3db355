package dependents

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"terraform-provider-metastore/internal/model/finding"
)

// Run is what the objects of one plan share: the server's views, which are read once, and the changes planned so far. It
// is safe for concurrent use. A nil Run shares nothing.
type Run struct {
	mutex   sync.Mutex
	planned Changes

	load  sync.Once
	graph *Graph
	err   error
}

// Record notes planned changes, so that a view that is planned later is read against them.
func (r *Run) Record(changes Changes) {
	if r == nil {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.planned.Add(changes)
}

// With returns the changes planned so far, and then those given.
func (r *Run) With(changes Changes) Changes {
	var all Changes
	if r != nil {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		all.Add(r.planned)
	}
	all.Add(changes)
	return all
}

// Graph reads the server's views, unless the run has.
func (r *Run) Graph(ctx context.Context, source Catalog) (*Graph, error) {
	if r == nil {
		return Load(ctx, source)
	}
	r.load.Do(func() { r.graph, r.err = Load(ctx, source) })
	return r.graph, r.err
}

// Check lists the views that one object's changes break, after those planned so far. The findings are warnings about
// what could not be checked.
func (r *Run) Check(ctx context.Context, source Catalog, own Changes) ([]Break, finding.List) {
	var broken []Break
	names := own.names()
	graph, err := r.Graph(ctx, source)
	if err == nil {
		broken, err = graph.brokenFrom(ctx, r.With(own), names)
	}
	if err != nil {
		return nil, unchecked("It is not known whether this breaks any view: %v.", err)
	}
	broken = slices.DeleteFunc(broken, func(b Break) bool { return !slices.ContainsFunc(b.Causes, own.Has) })
	var gaps []string
	unread := slices.DeleteFunc(graph.NotAnalysed(names...), own.Has)
	if len(unread) > 0 {
		gaps = append(gaps, "These views may read what changes, and were not analysed, so they may break: "+Joined(unread)+".")
	}
	if len(graph.Hidden) > 0 {
		gaps = append(gaps, "The server refused to show these objects, so the plan did not check whether the change breaks them: "+Joined(graph.Hidden)+".")
	}
	if gaps == nil {
		return broken, nil
	}
	return broken, unchecked("%s", strings.Join(gaps, " "))
}

func unchecked(format string, args ...any) finding.List {
	return finding.List{{Code: finding.CodeViewNotAnalysed, Level: finding.Warning, Message: fmt.Sprintf(format, args...)}}
}
