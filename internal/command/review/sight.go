package review

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/access/rangermask"
	"terraform-provider-metastore/internal/access/readers"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/command/audit"
	"terraform-provider-metastore/internal/command/rules"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/report"
)

// Access is the systems of access control around a catalog that can be asked.
type Access struct {
	readers.Clients
	// Identify tells which mask policies in Ranger are this catalog's.
	Identify func(context.Context) (rangermask.Metastore, error)
}

// shift is someone whose sight of one tagged column changes.
type shift struct {
	audit.Shift
	column *watched
}

// checkSight compares who can read each tagged column before the plan and after it, and has the house rules judge each gain.
func (r *reviewer) checkSight(ctx context.Context) error {
	// columns has the names of those that shift, by principal.
	columns := map[string]map[wording][]string{}
	for _, server := range slices.Sorted(maps.Keys(r.envs)) {
		objects := slices.DeleteFunc(slices.Clone(r.objects), func(o *object) bool { return o.Server != server })
		lake, err := newSightLake(ctx, r.envs[server], objects)
		if err != nil {
			return fmt.Errorf("finding the tagged columns: %w", err)
		}
		// What is hidden may have tagged columns. That is worth a finding only to those who are known to use tags.
		if len(lake.columns) == 0 && (len(lake.hidden) == 0 || r.judgedChange(lake) < 0) {
			continue
		}
		for _, s := range r.shiftsIn(ctx, server, lake) {
			who, how := s.Who.String(), s.words()
			if columns[who] == nil {
				columns[who] = map[wording][]string{}
			}
			columns[who][how] = append(columns[who][how], r.nameOf(s.column))
			if s.After > s.Before {
				r.judgeGain(lake.causeOf(s), s)
			}
		}
	}
	r.sight = report.Section{ID: "sight", Title: "Sight of tagged columns"}
	for _, who := range slices.Sorted(maps.Keys(columns)) {
		entry := report.Entry{Object: who}
		for how, names := range columns[who] {
			entry.Lines = append(entry.Lines, how.verb+" of "+catalog.SomeNames(names)+", "+how.reason)
		}
		slices.Sort(entry.Lines)
		r.sight.Entries = append(r.sight.Entries, entry)
	}
	return ctx.Err()
}

// nameOf withholds every column once a sensitive table or view changes, since lineage may lead from any to that.
func (r *reviewer) nameOf(c *watched) string {
	if r.hidesViews {
		return planfile.Withheld
	}
	var labels []string
	for _, tag := range slices.Sorted(maps.Keys(c.tags)) {
		labels = append(labels, mask.Policy{Tag: tag, Value: c.tags[tag]}.Label())
	}
	return c.Place.String() + " (" + strings.Join(labels, ", ") + ")"
}

// wording is what a line says before the names of the columns, and after them.
type wording struct{ verb, reason string }

func (s shift) words() wording {
	verb := map[[2]audit.Sight]string{
		{audit.None, audit.Masked}: "gains masked sight", {audit.None, audit.Clear}: "gains clear sight",
		{audit.Masked, audit.Clear}: "gains clear, in place of masked, sight", {audit.Clear, audit.Masked}: "loses clear, and keeps masked, sight",
		{audit.Masked, audit.None}: "loses masked sight", {audit.Clear, audit.None}: "loses clear sight",
	}[[2]audit.Sight{s.Before, s.After}]
	return wording{verb, "in " + s.System + " " + s.Reason()}
}

func (r *reviewer) shiftsIn(ctx context.Context, server string, lake *sightLake) (shifts []shift) {
	var stored readers.Systems
	before, after := lake.edits()
	if asked, canAsk := r.systems[server]; canAsk {
		stored = asked.Open(ctx)
		if metastore, err := asked.Identify(ctx); err != nil {
			stored.Gaps = append(stored.Gaps, readers.Gap{System: "the mask policies in Ranger", Reason: err.Error(), HasFailed: true})
		} else {
			before.Metastore, after.Metastore = metastore, metastore
		}
	} else {
		stored.Gaps = []readers.Gap{{System: "the servers' own access rules"}}
	}
	was, will := stored.Edited(before).List(), stored.Edited(after).List()
	failed := map[string]bool{}
	ask := func(systems []readers.System, target *readers.Target) (found []readers.Reader) {
		for _, system := range systems {
			if target == nil || failed[system.Name()] {
				continue
			}
			more, err := system.Readers(ctx, *target)
			if found = append(found, more...); err != nil {
				failed[system.Name()] = true
				stored.Gaps = append(stored.Gaps, readers.Gap{System: system.Name(), Reason: err.Error(), HasFailed: true})
			}
		}
		return found
	}
	for _, column := range lake.columns {
		for _, s := range audit.Shifts(ask(was, column.before), ask(will, column.after)) {
			if system, _, _ := strings.Cut(s.System, ", catalog "); !failed[system] {
				shifts = append(shifts, shift{s, column})
			}
		}
	}
	r.noteGapsOfSight(lake, stored.Gaps)
	return shifts
}

// judgedChange finds the first changed object whose folder has a house rule on sight, or returns -1.
func (r *reviewer) judgedChange(lake *sightLake) int {
	return slices.IndexFunc(lake.changed, func(o *object) bool { return r.folders[o.Resource].Rules.JudgesSight() })
}

// noteGapsOfSight fails the review for a system that does not answer only if a house rule depends on that.
func (r *reviewer) noteGapsOfSight(lake *sightLake, gaps []readers.Gap) {
	var unasked []string
	judged := r.judgedChange(lake)
	if len(lake.hidden) > 0 {
		gaps = append(gaps, readers.Gap{System: "the catalog", HasFailed: true, Reason: "it would not show " + catalog.SomeNames(attrs.Convert(lake.hidden, meta.Name.String))})
	}
	for _, gap := range gaps {
		if !gap.HasFailed {
			unasked = append(unasked, gap.System)
			continue
		}
		f := finding.Finding{Code: finding.CodeNotAsked, Object: gap.System, Message: "It could not be asked who sees tagged columns: " + gap.Reason}
		if judged < 0 {
			f.Level = finding.Warning
		}
		r.add(lake.changed[max(judged, 0)], f, "", "")
	}
	if len(unasked) > 0 {
		r.note("Sight of tagged columns goes by the plan's own resources for these, which were not asked: %s.", strings.Join(unasked, "; "))
	}
	if unknown := lake.unknown(); len(unknown) > 0 {
		r.note("Who sees tagged columns also depends on values of these that are known only after the apply: %s.", catalog.SomeNames(unknown))
	}
}

func (r *reviewer) judgeGain(cause *object, s shift) {
	gain := rules.Sight(rules.Gain{Place: s.column.Place, Tags: s.column.tags, Who: s.Who, System: s.System, Rule: s.Rule, IsMasked: s.After == audit.Masked})
	gain.Withhold(func(string) bool { return r.hidesViews })
	for _, f := range r.folders[cause.Resource].Rules.Check(gain).Broken {
		f.Subject = s.Who.String()
		if f.Object = s.column.Place.String(); r.hidesViews {
			f.Object = planfile.Withheld
		}
		r.add(cause, f, fmt.Sprintf("The plan lets %s read it, in %s by %s", s.Who, s.System, s.Rule), r.waiver(cause, f))
	}
}
