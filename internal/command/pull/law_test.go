package pull_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/test/inprocess"
)

// Three seeds cover both line ends, and an apply before the pull.
var seeds = flag.Uint64("seeds", 3, "how many seeded runs of outside edits to pull")

// everything applies testdata/everything, with the given line end.
func everything(t *testing.T, newline string) *project {
	t.Helper()
	content := filesIn(t, "testdata/everything")
	for name, text := range content {
		// A line end inside a heredoc is part of the value, and so HCL files keep theirs.
		if strings.HasSuffix(name, ".sql") {
			content[name] = strings.ReplaceAll(text, "\n", newline)
		}
	}
	return applied(t, content)
}

var resourceHead = regexp.MustCompile(`resource "metastore_(\w+)" "(\w+)"`)

// everythingOf applies the part of testdata/everything that is about one type of resource: the database, the resources of
// that type, those that they refer to, and their twins in the set. A plan of it costs a fraction of one of the whole.
func everythingOf(t *testing.T, noun string) *project {
	t.Helper()
	all, content := filesIn(t, "testdata/everything"), files{}
	blocks := strings.SplitAfter(strings.TrimSpace(all["main.tf"]), "\n}\n")
	// A block stands after those that it refers to.
	for _, block := range slices.Backward(blocks) {
		head := resourceHead.FindStringSubmatch(block)
		kind, name := head[1], head[2]
		if kind == noun || kind == "database" || strings.Contains(content["main.tf"], "metastore_"+kind+"."+name+".") {
			content["main.tf"] = block + content["main.tf"]
		}
		for _, twin := range []string{"tables/" + name + "_set.sql", "views/" + name + "_set.sql"} {
			if kind == noun && all[twin] != "" {
				content[twin] = all[twin]
			}
		}
	}
	if len(content) > 1 {
		content["main.tf"] += blocks[slices.IndexFunc(blocks, func(block string) bool { return strings.Contains(block, "metastore_table_set") })]
	}
	return applied(t, content)
}

var remark = regexp.MustCompile(`(?m)(?:^| )(?:#|--) [^\r\n]*`)

// changedLines has the lines that only one text has. A comma, and the spaces around one, are no change.
func changedLines(before, after string) []string {
	counts := map[string]int{}
	for sign, text := range map[int]string{-1: before, 1: after} {
		for line := range strings.Lines(text) {
			counts[strings.Join(strings.Fields(strings.ReplaceAll(line, ",", "")), " ")] += sign
		}
	}
	maps.DeleteFunc(counts, func(line string, count int) bool { return count == 0 || line == "" })
	return slices.Sorted(maps.Keys(counts))
}

// obeysTheLaw pulls, and checks that the plan is then empty and that only lines with one of the words have changed. It
// returns that plan.
func (p *project) obeysTheLaw(flags string, words []string, options ...inprocess.Option) *inprocess.Plan {
	p.t.Helper()
	before := filesIn(p.t, p.tf.Dir)
	report := p.run(0, p.pullArguments(flags, options...))
	for name, after := range filesIn(p.t, p.tf.Dir) {
		explains := func(line, prefix string) bool {
			return slices.ContainsFunc(words, func(word string) bool {
				return strings.HasPrefix(word, prefix) && strings.Contains(strings.ToLower(line), strings.TrimPrefix(word, "-"))
			})
		}
		for _, line := range changedLines(before[name], after) {
			if !explains(line, "") {
				p.t.Fatalf("no edit explains the line %q of %s:\n%s", line, name, report)
			}
		}
		for _, comment := range remark.FindAllString(before[name], -1) {
			if comment = strings.TrimSpace(comment); strings.Count(after, comment) != strings.Count(before[name], comment) && !explains(comment, "-") {
				p.t.Fatalf("%s has lost the comment %q:\n%s", name, comment, report)
			}
		}
		if strings.Contains(before[name], "\r\n") && strings.Count(after, "\r\n") != strings.Count(after, "\n") {
			p.t.Fatalf("%s has mixed line ends: %q", name, after)
		}
	}
	plan := p.tf.MustPlan()
	if len(plan.Differences()) > 0 {
		p.t.Fatalf("the plan is not empty after:\n%s\n%v\n%s", report, plan.Differences(), plan)
	}
	return plan
}

// appliesSavedWithNoWrite saves the cost of planning again.
func (p *project) appliesSavedWithNoWrite(plan *inprocess.Plan) {
	p.t.Helper()
	p.Server.Reset()
	if said := plan.Apply(); said.HasError() || len(p.Server.Writes()) > 0 {
		p.t.Fatalf("the apply after the pull failed, or wrote %v:\n%s", p.Server.Writes(), said)
	}
}

func TestAfterAPullThePlanIsEmptyAndNothingElseHasChanged(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, n := rand.New(rand.NewPCG(seed, 0)), 10
			p := everything(t, []string{"\n", "\r\n"}[seed%2])
			for range 3 {
				var words []string
				for range 1 + random.IntN(25) {
					edit := outsideEdits[random.IntN(len(outsideEdits))]
					t.Log(edit.attribute, edit.words)
					n++
					edit.make(p, n)
					words = append(words, strings.Split(edit.words, "|")...)
				}
				// Some other change is merged first. Its apply puts back what it can, and passes the held drift by.
				// If it fails, it has saved drift that it did not get to, which only --all tells from an edit.
				flags := ""
				if seed%3 == 2 && p.tf.TryApply().HasError() {
					flags = "--all"
				}
				plan := p.obeysTheLaw(flags, words)
				// The pull request is merged, or still open when the next night comes.
				if random.IntN(3) > 0 {
					p.appliesSavedWithNoWrite(plan)
					p.tf.PlansNothing()
				} else {
					p.tf.Apply(inprocess.RefreshOnly)
				}
			}
		})
	}
}
