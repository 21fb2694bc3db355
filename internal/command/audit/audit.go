// Package audit answers who can read a table or a column, in every system of access control and through every view.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/access/readers"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/reconcile/dependents"
)

// Row is one way to read one column.
type Row struct {
	readers.Reader
	// Column is the one that was asked about, and At the one that is read: the same, or a view's that shows its values.
	Column string
	At     mask.Place
	// Through has the views from the table to the one that is read, that included. It is empty for the table itself.
	Through []meta.Name
	// IsAssumed is set if a view on the way could not be analysed, and so may not show the values at all.
	IsAssumed bool
}

// Answer says who can read a table or a column.
type Answer struct {
	Table meta.Name
	// Column is empty for the whole table. Columns lists those that the answer covers.
	Column  string
	Columns []string
	Rows    []Row
	// Filters has the views that only filter, join, group or sort by the column.
	Filters []meta.Name
	Gaps    []readers.Gap
}

// IsPartial reports that a read has failed, so that readers may be missing.
func (a Answer) IsPartial() bool {
	return slices.ContainsFunc(a.Gaps, func(gap readers.Gap) bool { return gap.HasFailed })
}

// WhoCanRead takes a column, a nested field, or none for all columns. It fails only if the catalog cannot be read.
func WhoCanRead(ctx context.Context, env reconcile.Env, clients readers.Clients, table meta.Name, column string) (Answer, error) {
	a := Answer{Table: table, Column: strings.ToLower(strings.TrimSpace(column))}
	entry, err := tableOrView(ctx, env.Client, table)
	if err != nil {
		return a, fmt.Errorf("reading %s: %w", table, err)
	}
	lineage, err := env.StoredLineage(ctx)
	if err != nil {
		return a, err
	}
	var ways []Row
	if ways, err = a.follow(ctx, lineage); err != nil {
		return a, err
	}
	systems := clients.Open(ctx)
	a.Gaps = append(systems.Gaps, a.Gaps...)
	a.noteFiles(ctx, env.Client, entry)
	for _, system := range systems.List() {
		if err := a.ask(ctx, env.Client, system, ways); err != nil {
			a.Gaps = append(a.Gaps, readers.Gap{System: system.Name(), Reason: err.Error(), HasFailed: true})
		}
	}
	return a, ctx.Err()
}

func tableOrView(ctx context.Context, client *catalog.Client, name meta.Name) (*meta.Table, error) {
	read := client.Tables(ctx, name.Database, []string{name.Object})[0]
	return read.Table, read.Err
}

// follow lists the places where the values can be read, as rows without a reader.
func (a *Answer) follow(ctx context.Context, lineage *dependents.Lineage) (ways []Row, err error) {
	whole, err := lineage.Reach(ctx, a.Table, a.Column)
	if err != nil {
		return nil, err
	}
	a.Filters, a.Columns = whole.Filters, whole.Sources
	if len(whole.Hidden) > 0 {
		a.Gaps = append(a.Gaps, readers.Gap{System: "views", HasFailed: true,
			Reason: "the server would not show " + catalog.SomeNames(attrs.Convert(whole.Hidden, meta.Name.String))})
	}
	if len(a.Columns) == 0 || a.Columns[0] == "" {
		return nil, fmt.Errorf("the catalog does not have the columns of %s, so name one", a.Table)
	}
	for _, column := range a.Columns {
		reach := whole
		if a.Column == "" && len(whole.Columns) > 0 {
			if reach, err = lineage.Reach(ctx, a.Table, tags.Path{column}.String()); err != nil {
				return nil, err
			}
		}
		ways = append(ways, Row{Column: column, At: mask.Place{Table: a.Table, Column: column}})
		for _, r := range reach.Columns {
			ways = append(ways, Row{Column: column, At: mask.Place{Table: r.View, Column: r.Column}, Through: append(r.Through, r.View), IsAssumed: r.Assumed})
		}
	}
	return ways, nil
}

// noteFiles names the storage that HDFS's answer does not cover.
func (a *Answer) noteFiles(ctx context.Context, client *catalog.Client, entry *meta.Table) {
	switch scheme, _, _ := strings.Cut(entry.Location, ":"); {
	case entry.Location == "" || entry.Type == meta.VirtualView:
	case !readers.IsOnHDFS(entry.Location):
		a.Gaps = slices.DeleteFunc(a.Gaps, func(gap readers.Gap) bool { return gap.System == readers.HDFSName })
		a.Gaps = append(a.Gaps, readers.Gap{System: "the " + scheme + " storage", Reason: "whoever can read " + entry.Location + " reads every column, with no mask"})
	case len(entry.PartitionKeys) > 0:
		elsewhere, err := partitionsElsewhere(ctx, client, entry)
		if err != nil {
			a.Gaps = append(a.Gaps, readers.Gap{System: "the folders of partitions", Reason: err.Error(), HasFailed: true})
		} else if len(elsewhere) > 0 {
			a.Gaps = append(a.Gaps, readers.Gap{System: "the folders of partitions", Reason: "these are outside the table's: " + catalog.SomeNames(elsewhere)})
		}
	}
}

func partitionsElsewhere(ctx context.Context, client *catalog.Client, entry *meta.Table) (locations []string, _ error) {
	names, err := client.PartitionNames(ctx, entry.FullName())
	if err != nil {
		return nil, err
	}
	partitions, err := client.Partitions(ctx, entry.FullName(), names)
	for _, name := range names {
		if p := partitions[name]; p != nil && !strings.HasPrefix(p.Location, strings.TrimRight(entry.Location, "/")+"/") {
			locations = append(locations, p.Location)
		}
	}
	return locations, err
}

func (a *Answer) ask(ctx context.Context, client *catalog.Client, system readers.System, ways []Row) error {
	known := map[mask.Place][]readers.Reader{}
	for _, way := range ways {
		found, isKnown := known[way.At]
		if !isKnown {
			entry, err := tableOrView(ctx, client, way.At.Table)
			if err != nil {
				return err
			}
			if found, err = system.Readers(ctx, TargetOf(entry, way.At.Column)); err != nil {
				return err
			}
			known[way.At] = found
		}
		for _, way.Reader = range found {
			a.Rows = append(a.Rows, way)
		}
	}
	return nil
}

// TargetOf is a column of a stored table or view.
func TargetOf(entry *meta.Table, column string) readers.Target {
	target := readers.Target{
		Place: mask.Place{Table: entry.FullName(), Column: column},
		Owner: meta.Principal{Type: cmp.Or(entry.OwnerType, readers.User), Name: entry.Owner},
	}
	if entry.Type != meta.VirtualView {
		target.Location = entry.Location
	}
	return target
}
