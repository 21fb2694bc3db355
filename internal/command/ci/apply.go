package ci

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/command/review"
	"terraform-provider-metastore/internal/command/rules"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/parallel"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/project/repository"
	"terraform-provider-metastore/internal/report"
)

const noLastingState = `nothing was applied, since the state of %s would be lost with this checkout.
Set a backend for all folders in %s at the top of the repository, such as:

  backend "s3" {
    bucket = "terraform-state"
    key    = "metastore/${folder}.tfstate"
    region = "eu-west-1"
  }

On a machine whose disk lasts, this will do:

  backend "local" { path = "../lake-state/${folder}.tfstate" }`

// Apply plans the folders, reviews the plans together, and applies those without errors. The house rules play no part.
func Apply(ctx context.Context, options Options) (Result, error) {
	return run(ctx, "apply", options, changesToApply, (*job).applyAll)
}

// changesToApply never falls back on every folder, which would put back drift that no review has shown.
func changesToApply(ctx context.Context, r *repository.Repository, base string) (repository.Changes, error) {
	changes, err := r.ChangesSince(ctx, base)
	if errors.Is(err, repository.ErrShallow) {
		err = fmt.Errorf("nothing was applied: %w. Run git fetch --unshallow, or leave out --base to apply every folder", err)
	}
	return changes, err
}

// applier works in rounds. Each plans the folders that are left, reviews them together, and applies those that wait for no
// other. So every plan that is applied was made after those that it depends on, and has been reviewed.
type applier struct {
	*job
	// settled has the plans of the folders that are applied or outside the job. Their claims count in later rounds.
	settled []*plan
	// stopped has the folders that will not be applied, and hasBrokenCycle those that were tried before their turn.
	stopped, hasBrokenCycle map[string]bool
	// listed names the folders whose changes and warnings are in the report.
	listed  []string
	applied int
}

func (j *job) applyAll(ctx context.Context) error {
	if lost := slices.DeleteFunc(slices.Clone(j.folders), j.repository.KeepsState); len(lost) > 0 {
		return fmt.Errorf(noLastingState, catalog.SomeNames(attrs.Convert(lost, (*repository.Folder).Name)), repository.SettingsFile)
	}
	a := &applier{job: j, stopped: map[string]bool{}, hasBrokenCycle: map[string]bool{}}
	for left, isFirst := j.folders, true; len(left) > 0; isFirst = false {
		plans := j.planAll(ctx, left, true)
		if isFirst {
			a.settled = j.planNeighbours(ctx, plans)
		}
		left = a.round(ctx, plans)
	}
	j.result.Report.Summary = fmt.Sprintf("Planned %s, and applied changes in %d.", j.scope(), a.applied)
	return nil
}

// round returns the folders that need another.
func (a *applier) round(ctx context.Context, plans []*plan) (left []*repository.Folder) {
	failed := slices.DeleteFunc(slices.Clone(plans), func(p *plan) bool { return p.Plan != nil })
	waiting := slices.DeleteFunc(plans, func(p *plan) bool { return p.Plan == nil })
	after := a.stopFaulty(ctx, waiting)
	waiting = a.stopDependents(waiting, after)

	ready, appliedBefore := a.ready(waiting, after), a.applied
	waiting = slices.DeleteFunc(waiting, func(p *plan) bool { return slices.Contains(ready, p) })
	for i, retries := range a.applyReady(ctx, ready, after) {
		if retries {
			left = append(left, ready[i].Folder)
		}
	}
	for _, p := range a.stopDependents(waiting, after) {
		left = append(left, p.Folder)
	}
	for _, p := range failed {
		// A data source may read what another folder has just created.
		if a.applied > appliedBefore {
			left = append(left, p.Folder)
		} else {
			a.fail(p.failures...)
			a.listFolder(p.Name(), "its plan failed")
		}
	}
	return left
}

// stopFaulty reviews the plans, and returns their order. Without a whole review, it stops them all.
func (a *applier) stopFaulty(ctx context.Context, plans []*plan) (after map[string][]string) {
	none, findingsBefore := &rules.Set{}, len(a.result.Report.Findings)
	verdict, err := a.judge(ctx, slices.Concat(a.settled, plans), func(string) (*rules.Set, error) { return none, nil })
	if err == nil && len(a.result.Report.Findings) > findingsBefore {
		err = errors.New("a server could not be read")
	}
	if err != nil {
		for _, p := range plans {
			a.stop(p, fmt.Sprintf("its plan could not be reviewed: %v", err))
		}
		return nil
	}
	// An earlier round has listed the changes and the warnings, unless a folder's plan failed there.
	if a.listed != nil && !slices.ContainsFunc(plans, func(p *plan) bool { return !slices.Contains(a.listed, p.Name()) }) {
		verdict.Report = &report.Report{Findings: slices.DeleteFunc(verdict.Report.Findings, func(f report.Finding) bool { return f.Level != finding.Error })}
	}
	a.include(verdict.Report)
	for _, p := range plans {
		a.listed = append(a.listed, p.Name())
		if verdict.Faulty[p.Name()] {
			a.stop(p, "the review of its plan found errors")
		}
	}
	return verdict.After
}

func (a *applier) stop(p *plan, reason string) {
	a.stopped[p.Name()] = true
	a.fail(report.Finding{Finding: finding.Finding{Code: finding.CodeNotApplied, Object: p.Name(), Message: "It was not applied, since " + reason}})
	a.listFolder(p.Name(), "not applied")
}

// stopDependents stops each plan that must follow a stopped one, and returns those that are not stopped.
func (a *applier) stopDependents(plans []*plan, after map[string][]string) []*plan {
	for hasStopped := true; hasStopped; {
		hasStopped = false
		for _, p := range plans {
			if i := slices.IndexFunc(after[p.Name()], func(name string) bool { return a.stopped[name] }); i >= 0 && !a.stopped[p.Name()] {
				a.stop(p, "it must follow "+after[p.Name()][i]+", which was not applied")
				hasStopped = true
			}
		}
	}
	return slices.DeleteFunc(plans, func(p *plan) bool { return a.stopped[p.Name()] })
}

// ready lists the plans that wait for no other. If views of several folders need each other's new tables, it picks one of those.
func (a *applier) ready(plans []*plan, after map[string][]string) []*plan {
	ready := slices.DeleteFunc(slices.Clone(plans), func(p *plan) bool { return len(after[p.Name()]) > 0 })
	if len(ready) > 0 {
		return ready
	}
	inFirstCycle := slices.DeleteFunc(slices.Clone(plans), func(p *plan) bool {
		return slices.ContainsFunc(plans, func(other *plan) bool {
			return review.Reaches(after, p.Name(), other.Name()) && !review.Reaches(after, other.Name(), p.Name())
		})
	})
	untried := max(slices.IndexFunc(inFirstCycle, func(p *plan) bool { return !a.hasBrokenCycle[p.Name()] }), 0)
	return inFirstCycle[untried:min(untried+1, len(inFirstCycle))]
}

// applyReady tells for each plan whether its folder gets another try. One that went before its turn gets one, since its
// tables are there by then even if its views failed.
func (a *applier) applyReady(ctx context.Context, plans []*plan, after map[string][]string) (retries []bool) {
	type end struct {
		outcome  string
		findings []report.Finding
		err      error
	}
	ends := parallel.Map(a.Parallel, plans, func(p *plan) (e end) {
		// Without changes, an apply still saves the drift that a pull has declared. The next pull merges from there.
		if p.hasChanges || slices.ContainsFunc(p.Resources, func(r *planfile.Resource) bool { return r.Drifted }) {
			e.outcome, e.findings, e.err = a.apply(ctx, p)
		}
		return e
	})
	retries = make([]bool, len(plans))
	for i, p := range plans {
		switch name := p.Name(); {
		case ends[i].err != nil && len(after[name]) > 0 && !a.hasBrokenCycle[name]:
			a.hasBrokenCycle[name], retries[i] = true, true
		case ends[i].err != nil:
			a.stopped[name] = true
			a.fail(ends[i].findings...)
			a.listFolder(name, "its apply failed, and may have made some of its changes")
		default:
			p.isContext, a.settled = true, append(a.settled, p)
			a.add(ends[i].findings...)
			if p.hasChanges {
				a.applied++
				a.listFolder(name, "applied. "+ends[i].outcome)
			}
		}
	}
	return retries
}
