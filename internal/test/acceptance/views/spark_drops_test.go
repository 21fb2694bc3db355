//go:build spark

package views_test

import (
	"regexp"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile/dependents"
	"terraform-provider-metastore/internal/test/viewtest"
)

// probe, with a view's name after it, has Spark resolve the view and read no rows.
const probe = "CREATE OR REPLACE TEMPORARY VIEW probe AS SELECT * FROM $db."

var (
	wordPattern = regexp.MustCompile(`\w+`)
	// unnamedColumns matches what can use a column without naming it: a star other than count(*) or a product, TABLE,
	// and NATURAL JOIN.
	unnamedColumns = regexp.MustCompile(`(?i)(select|distinct|[,.])\s*\*|^table\b|\bnatural\b`)
)

// wordsOf has, for each view, the words of its query and of the views that it names. "*" stands for unnamedColumns.
func wordsOf(cases []viewtest.Case) map[string]map[string]bool {
	views := map[string]map[string]bool{}
	for _, c := range cases {
		words := map[string]bool{"*": unnamedColumns.MatchString(c.SQL)}
		for _, word := range wordPattern.FindAllString(strings.ToLower(c.SQL), -1) {
			words[word] = true
			for inner, has := range views[word] {
				words[inner] = words[inner] || has
			}
		}
		views[c.Name] = words
	}
	return views
}

// judgeDrops drops each column in turn, and compares the views that then fail in Spark with those that the analyser names.
// Spark is spared only the views that neither the analyser nor their words connect with the column.
func (j judge) judgeDrops(tables []*meta.Table, cases []viewtest.Case) {
	graph, err := dependents.Load(j.t.Context(), j.client())
	j.Must(err)
	words := wordsOf(cases)
	columns, asked, failed, wrong := 0, 0, 0, 0
	for _, table := range tables {
		for _, dropped := range slices.Concat(table.Columns, table.PartitionKeys) {
			isDropped := func(c meta.Column) bool { return c.Name == dropped.Name }
			without := table.Clone()
			without.Columns = slices.DeleteFunc(without.Columns, isDropped)
			without.PartitionKeys = slices.DeleteFunc(without.PartitionKeys, isDropped)
			broken, err := graph.Broken(j.t.Context(), dependents.Changes{
				Tables: map[meta.Name]*dependents.Table{table.FullName(): dependents.TableOf(without)},
			})
			j.Must(err)
			j.replace(without)
			columns++
			for _, c := range cases {
				isNamed := slices.ContainsFunc(broken, func(b dependents.Break) bool { return b.View == j.Name(c.Name) })
				if has := words[c.Name]; !isNamed && (!has[table.Name] || !has[dropped.Name] && !has["*"]) {
					continue
				}
				asked++
				_, err := j.try(probe + "`" + c.Name + "`")
				if err != nil {
					failed++
				}
				if isNamed != (err != nil) {
					wrong++
					j.t.Errorf("without %s.%s, %s is named: %v, and Spark says: %.400v", table.Name, dropped.Name, c.Name, isNamed, err)
				}
			}
		}
		j.replace(table)
	}
	j.t.Logf("%d columns dropped: Spark was asked %d times and failed %d times; the analyser differs %d times", columns, asked, failed, wrong)
}

// replace drops and creates, since the metastore refuses an alter that shifts the types of columns.
func (j judge) replace(table *meta.Table) {
	j.Must(j.Outside.DropTable(j.t.Context(), table.FullName(), false))
	j.CreateTable(table)
}
