package tableset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// Verdict says what a plan really does, since Terraform's diff shows a respelling and a dropped table much alike.
type Verdict struct {
	Created, Replaced, Dropped, Adopted, Released, Respelled []string
	// Taken lists the tables to create whose names are in use. The same run may be about to free them.
	Taken []string
	// Changes has lines such as `orders: add column qty int`.
	Changes []string
	// Warnings are the breaking changes that were allowed, and guards that the same run may yet satisfy.
	Warnings []Fault
	Errors   []Fault
}

// Judge applies the guards to a plan. It writes and locks nothing, and leaves to the apply what it cannot read.
func (s Set) Judge(ctx context.Context, p *Plan) Verdict {
	v := Verdict{Errors: slices.Clone(p.Faults), Released: p.released}
	work := work{creates: p.creates, updates: p.updates}
	if s.Client != nil && p.config.Database != "" {
		if found, err := s.findWork(ctx, p); err == nil {
			work = found
		}
		s.judgeDrops(ctx, p, &v)
		s.Client.Tables(ctx, p.config.Database, namesOf(work.updates)) // fills the cache in few calls
	}
	v.Adopted, v.Taken, v.Errors = sortedKeys(work.adopted), work.taken, append(v.Errors, work.faults...)
	s.judgeChanges(ctx, slices.Concat(work.creates, work.updates), &v)
	for _, name := range namesOf(work.creates) {
		if _, dropped := slices.BinarySearch(p.drops, name); !dropped {
			v.Created = append(v.Created, name)
		}
	}
	for _, name := range p.drops {
		if _, declared := p.config.Tables[name]; declared {
			v.Replaced = append(v.Replaced, name)
		} else {
			v.Dropped = append(v.Dropped, name)
		}
	}
	if p.ChangesTables() {
		v.Respelled = p.respelled
		for _, name := range sortedKeys(p.releasedFields) {
			v.Changes = append(v.Changes, fmt.Sprintf("%s: imported and not declared, so left on the server: %s", name, p.releasedFields[name]))
		}
	}
	return v
}

func (s Set) judgeChanges(ctx context.Context, changes []Change, v *Verdict) {
	reports, errs := make([]evolve.Report, len(changes)), make([]error, len(changes))
	inParallel(len(changes), func(i int) {
		reports[i], errs[i] = s.formatOf(changes[i].Planned).Judge(ctx, changes[i])
	})
	for i, change := range changes {
		if err := errors.Join(errs[i], reports[i].Err()); err != nil {
			v.Errors = append(v.Errors, Fault{change.Key, err})
		}
		for _, line := range reports[i].Summary {
			v.Changes = append(v.Changes, change.Name.Object+": "+line)
		}
		for _, f := range reports[i].Findings.Of(finding.Warning) {
			v.Warnings = append(v.Warnings, Fault{change.Key, f})
		}
	}
}

func (s Set) judgeDrops(ctx context.Context, p *Plan, v *Verdict) {
	tables := s.Client.Tables(ctx, p.config.Database, p.drops)
	errs := make([]error, len(tables))
	inParallel(len(tables), func(i int) {
		if tables[i].Err == nil {
			errs[i] = s.Client.CheckDrop(ctx, tables[i].Table, p.drop(p.drops[i]).Options)
		}
	})
	for i, name := range p.drops {
		switch guard, ok := errors.AsType[finding.Finding](errs[i]); {
		case ok && guard.Provisional:
			v.Warnings = append(v.Warnings, Fault{name, fmt.Errorf("it cannot be dropped as it is now: %w", guard)})
		case ok:
			v.Errors = append(v.Errors, Fault{name, guard})
		}
	}
}

func (p *Plan) drop(name string) catalog.TableDrop {
	return catalog.TableDrop{
		Name:    meta.NewName(p.config.Database, name),
		Options: catalog.DropOptions{Force: p.config.ForceDestroy.Has(name), Memory: p.state.Tables[name].Memory},
	}
}

// work is a plan's creates and updates once it is known which of the new names the server has already.
type work struct {
	creates, updates []Change
	// adopted has the entries of the tables that join the set as they are. Those that differ are among the updates.
	adopted map[string]Entry
	taken   []string
	faults  []Fault
}

func (s Set) findWork(ctx context.Context, p *Plan) (work, error) {
	w := work{updates: slices.Clone(p.updates), adopted: map[string]Entry{}}
	for _, change := range p.creates {
		name := change.Name.Object
		_, replaced := p.state.Tables[name]
		switch exists, err := s.Client.HasTable(ctx, change.Name); {
		case err != nil:
			return w, err
		case !exists || replaced:
			w.creates = append(w.creates, change)
		case !p.config.Adopt.Has(name):
			w.taken = append(w.taken, name)
		default:
			if err := s.addAdoption(ctx, change, &w); err != nil {
				if outage := s.Client.ErrIfServerDown(ctx, err); outage != nil {
					return w, outage
				}
				w.faults = append(w.faults, Fault{change.Key, err})
			}
		}
	}
	return w, nil
}

func (s Set) addAdoption(ctx context.Context, change Change, w *work) error {
	database, err := s.Client.Database(ctx, change.Name.Database)
	if err != nil {
		return err
	}
	table, err := s.Client.Table(ctx, change.Name)
	if err != nil {
		return err
	}
	entry, err := s.adopt(ctx, table, database)
	if err != nil {
		return err
	}
	if change, err = change.from(*entry); err != nil {
		return err
	}
	comparison, err := s.compare(change)
	if err != nil {
		return err
	}
	if w.adopted[change.Name.Object] = *entry; comparison.Differs {
		w.updates = append(w.updates, change)
	}
	return nil
}

func namesOf(changes []Change) []string {
	names := make([]string, len(changes))
	for i, change := range changes {
		names[i] = change.Name.Object
	}
	return names
}
