package review

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/report"
)

// access compares all rights before the plan with all after it, so one that only moves to another resource is no change.
func (r *reviewer) access() report.Section {
	before, after := rights{}, rights{}
	for _, r := range r.plan.Resources {
		rule{r, r.Before, before}.collect()
		if r.Action == planfile.Forget {
			rule{r, r.Before, after}.collect()
		} else {
			rule{r, r.After, after}.collect()
		}
	}
	for _, o := range r.objects {
		// A new object has no other grants to lose.
		if o.action == planfile.Create && !o.restores() && (o.noun() == "table" || o.noun() == "view" || o.Kind == "database") {
			delete(after, revocation(o.Server, o.id.String()))
		}
	}
	lines := map[string][]string{}
	compare := func(has, lacks rights, verb, restrictingVerb string) {
		for held := range has {
			if !lacks[held] && held.restricts {
				lines[held.who] = append(lines[held.who], restrictingVerb+" "+held.what)
			} else if !lacks[held] {
				lines[held.who] = append(lines[held.who], verb+" "+held.what)
			}
		}
	}
	compare(after, before, "gains", "loses access by")
	compare(before, after, "loses", "gains access by the end of")
	r.addNewColumns(before, after, lines)
	members := map[string][]string{}
	for held := range after {
		if role, isMembership := strings.CutPrefix(held.what, membership); isMembership {
			members[role] = append(members[role], held.who)
		}
	}
	section := report.Section{ID: "access", Title: "Access"}
	for _, who := range slices.Sorted(maps.Keys(lines)) {
		entry := report.Entry{Object: who, Lines: slices.Compact(slices.Sorted(slices.Values(lines[who])))}
		if len(members[who]) > 0 {
			entry.Action = "and so " + strings.Join(slices.Compact(slices.Sorted(slices.Values(members[who]))), ", ")
		}
		section.Entries = append(section.Entries, entry)
	}
	return section
}

// newColumn finds the name in a summary's line about a column that comes.
var newColumn = regexp.MustCompile(`^add column (?:"((?:[^"\\]|\\.)*)"|(\S+))`)

// addNewColumns lists the columns that a right which stays will cover, as when a view of SELECT * follows its table.
func (r *reviewer) addNewColumns(before, after rights, lines map[string][]string) {
	readers := slices.DeleteFunc(slices.Collect(maps.Keys(after)), func(held right) bool { return held.reads == "" || !before[held] })
	for _, o := range r.objects {
		for _, line := range o.lines {
			match := newColumn.FindStringSubmatch(line)
			for _, held := range readers {
				if match != nil && held.server == o.Server && meta.MatchPattern(held.reads, o.id.String()+"."+match[1]+match[2]) {
					lines[held.who] = append(lines[held.who], fmt.Sprintf("gains the new column %s of %s", match[1]+match[2], o.name))
				}
			}
		}
	}
}
