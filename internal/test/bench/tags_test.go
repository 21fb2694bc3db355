//go:build bench

package bench_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
	"terraform-provider-metastore/internal/reconcile/dependents"
	"terraform-provider-metastore/internal/test/memory"
	"terraform-provider-metastore/internal/test/viewtest"
)

// lineageRow works on a metastore in memory, whose tables the client has cached, so that it times the analysis alone. Every
// column of every table has a tag. The other side is what a plan does to find the views that a change to each table breaks.
func (s *suite) lineageRow() {
	const runs = 5
	ctx, count := s.b.Context(), 10*s.count
	lake, cases := memory.NewLake(s.b), viewtest.Read(s.b, "spark_views").Cases
	changes := dependents.Changes{Tables: map[meta.Name]*dependents.Table{}}
	var databases []string
	for i := range count {
		database, c := fmt.Sprint("db", i/len(cases)), cases[i%len(cases)]
		if i%len(cases) == 0 {
			lake.CreateDatabase(database)
			databases = append(databases, database)
			for _, table := range viewtest.Tables(s.b, database) {
				for _, column := range table.Columns {
					tags.Entry{Column: column.Name, Tag: "pii", Value: "yes"}.WriteTo(&table.Properties)
				}
				lake.CreateTable(table)
				changes.Tables[table.FullName()] = &dependents.Table{Columns: dependents.TableOf(table).Columns[1:]}
			}
		}
		view := &meta.View{Database: database, Name: c.Name, Dialect: meta.DialectSpark, SQL: strings.ReplaceAll(c.SQL, "$db", database), Columns: c.Answers[0]}
		entry, err := engine.EncodeView(view, nil)
		s.must(err)
		lake.CreateTable(entry)
	}
	client, tagged := lake.Client(), 0
	timed := func(work func(*dependents.Graph)) time.Duration {
		start := time.Now()
		graph, err := dependents.Load(ctx, client)
		s.must(err)
		work(graph)
		return time.Since(start)
	}
	var analyses, lineages []time.Duration
	for range runs {
		analyses = append(analyses, timed(func(graph *dependents.Graph) {
			_, err := graph.Broken(ctx, changes)
			s.must(err)
		}))
		lineages = append(lineages, timed(func(graph *dependents.Graph) {
			lineage, err := graph.Lineage(ctx, client, dependents.Changes{})
			s.must(err)
			found, err := lineage.TaggedColumns(ctx, databases)
			s.must(err)
			tagged = len(found.Columns)
		}))
	}
	slices.Sort(analyses)
	slices.Sort(lineages)
	times := ratio(lineages[runs/2], analyses[runs/2])
	s.report(fmt.Sprintf("Lineage of %d views, with %d tagged columns", count, tagged), cost{time: lineages[runs/2]},
		fmt.Sprintf("%.2f times their analysis", times), "under 2 times", times < 2)
}
