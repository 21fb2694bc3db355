package mask

import (
	"context"
	"slices"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
)

// Survey has the tagged columns of some objects.
type Survey struct {
	// Objects are those that were looked at. The name of a database stands for all that is in it.
	Objects []meta.Name
	Columns []Tagged
	// Hidden are the databases, tables and views that the server would not show. OnHidden are the views that read any of those.
	Hidden, OnHidden []meta.Name
	// Stray are the tagged columns that their table lacks, as after an engine has renamed one.
	Stray []Place
	// Pending are the planned ones whose columns, query or tags are known only when the change is made.
	Pending []meta.Name
}

// Knows returns a test of whether a table or a view has no tagged column but those in the survey.
func (s Survey) Knows() func(meta.Name) bool {
	isSeen := map[meta.Name]bool{}
	for _, name := range s.Objects {
		isSeen[name] = true
	}
	return func(name meta.Name) bool {
		return (isSeen[name] || isSeen[meta.Name{Database: name.Database}]) && !s.Hides(name)
	}
}

// Hides reports whether a table or a view may have tags that could not be read.
func (s Survey) Hides(name meta.Name) bool {
	return slices.Contains(s.Hidden, name) || slices.Contains(s.Hidden, meta.Name{Database: name.Database}) || slices.Contains(s.OnHidden, name)
}

// NewSince lists the tags that may need more of a mask than the earlier survey's did: those that are new on their column,
// come from another database, or are on a column that a view now computes.
func (s Survey) NewSince(earlier Survey) []Tagged {
	type tag struct {
		Place
		name, value string
	}
	before := attrs.Keyed(earlier.Columns, func(t Tagged) tag { return tag{t.Place, t.Tag, t.Value} })
	return slices.DeleteFunc(slices.Clone(s.Columns), func(t Tagged) bool {
		was, existed := before[tag{t.Place, t.Tag, t.Value}]
		isNewDatabase := func(from Place) bool {
			isThere := func(old Place) bool { return old.Table.Database == from.Table.Database }
			return !isThere(t.Place) && !slices.ContainsFunc(was.From, isThere)
		}
		return existed && (was.IsComputed || !t.IsComputed) && !slices.ContainsFunc(t.From, isNewDatabase)
	})
}

// AlsoAsIn adds what the other survey says of the same columns. The masks of the result are right for both.
func (s Survey) AlsoAsIn(other Survey) Survey {
	isHere := map[Place]bool{}
	for _, t := range s.Columns {
		isHere[t.Place] = true
	}
	s.Columns = slices.Concat(s.Columns, slices.DeleteFunc(slices.Clone(other.Columns), func(t Tagged) bool { return !isHere[t.Place] }))
	return s
}

// Write is a change of the catalog, as far as masks are concerned. Both surveys cover the objects that it changes, and the
// views on them.
type Write interface {
	// Planned surveys the catalog as the write would leave it. It has no objects if no mask can depend on the write.
	Planned(context.Context) (Survey, error)
	// Stored surveys the catalog as it is at the time of the call.
	Stored(context.Context) (Survey, error)
}

// Step masks what one part of a write will need, just before that part is made. It is safe for concurrent use.
type Step func(Write) error

// Lake surveys the databases that match some patterns, some more tables and views, and all views that inherit from those.
type Lake func(ctx context.Context, patterns []string, more []meta.Name) (Survey, error)
