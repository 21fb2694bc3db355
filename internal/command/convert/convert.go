// Package convert is the work of the command convert: it makes Hive tables Iceberg tables in place, says which could be, or
// takes that back.
package convert

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/conversion"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/parallel"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/reconcile/dependents"
	"terraform-provider-metastore/internal/report"
)

// parallelTables is how many tables are worked on at once.
const parallelTables = 4

// Options say which tables to convert.
type Options struct {
	Env reconcile.Env
	// Databases and Names are patterns. Without Names, every table is meant.
	Databases, Names []string
	// Allowed has entries as allow_changes does. A code alone allows all of its findings.
	Allowed        []string
	DryRun, Revert bool
	Progress       func(work string, done, total int)
}

// result is what has become of one table.
type result struct {
	name meta.Name
	// skipped is why the table is none of the command's business. If it is empty, the table is done unless it has an error.
	skipped string
	evolve.Report
}

// Run goes on past a table that is refused or fails, unless the catalog is down.
func Run(ctx context.Context, o Options) (*report.Report, error) {
	client := o.Env.Client
	if !client.StoresEntries() {
		return nil, errors.New("a REST catalog has no Hive tables. Convert them in their metastore or in Glue, and then move them here with copy")
	}
	o.Env.Views = &dependents.Run{}
	results, err := o.restoreCutOff(ctx)
	if err != nil {
		return nil, err
	}
	names, err := client.MatchTables(ctx, o.Databases, o.Names)
	if err != nil && len(results) > 0 {
		return nil, fmt.Errorf("%w. A run that was cut short has dropped the entry of %s: run without --dry-run to restore it", err, results[0].name)
	} else if err != nil {
		return nil, err
	}
	var done atomic.Int64
	for step := range catalog.InSteps(names) {
		entries, err := client.SurveyEntries(ctx, step)
		if err != nil {
			return nil, err
		}
		own, err := parallel.Try(ctx, parallelTables, step, func(ctx context.Context, name meta.Name) (result, error) {
			defer func() { o.Progress("Tables", int(done.Add(1)), len(names)) }()
			return o.table(ctx, name, entries[slices.Index(step, name)])
		})
		if err != nil {
			return nil, fmt.Errorf("%w\nRun the same again to go on: it passes over the tables that are done", err)
		}
		results = append(results, own...)
	}
	return o.report(results), nil
}

// restoreCutOff brings back the entries that a killed run has dropped in order to create them again. A dry run only lists them.
func (o Options) restoreCutOff(ctx context.Context) (waiting []result, _ error) {
	client := o.Env.Client
	databases, err := client.MatchDatabases(ctx, o.Databases)
	if err != nil {
		return nil, err
	}
	for _, database := range databases {
		restores, err := client.CutOffSwitches(ctx, database)
		if err != nil {
			return nil, err
		}
		for _, restore := range restores {
			switch {
			case len(o.Names) > 0 && !slices.ContainsFunc(o.Names, func(pattern string) bool { return meta.MatchPattern(pattern, restore.To.Object) }):
			case o.DryRun:
				waiting = append(waiting, result{name: restore.To, Report: evolve.Report{Summary: []string{"restore its entry, which a run that was cut short has dropped"}}})
			default:
				if err := client.Restore(ctx, restore); err != nil {
					return nil, err
				}
				if err := client.FinishRestore(ctx, restore); err != nil {
					return nil, err
				}
			}
		}
	}
	return waiting, nil
}

// table returns an error only for an outage.
func (o Options) table(ctx context.Context, name meta.Name, read catalog.TableResult) (result, error) {
	r, err := result{name: name}, read.Err
	var notes finding.List
	ctx = finding.Listen(ctx, func(f finding.Finding) { notes = append(notes, f) })
	switch {
	case errors.Is(err, driver.ErrNotFound):
		r.skipped, err = "it was dropped meanwhile", nil
	case err != nil:
	case o.Revert && catalog.WasConverted(read.Table):
		r.Report, err = o.revert(ctx, name)
	case o.Revert:
		r.skipped = "it is no converted table"
	case catalog.IsConverting(read.Table):
		r.Report, err = o.finish(ctx, read.Table)
	case conversion.IsHive(read.Table):
		r.Report, err = o.convert(ctx, name)
	default:
		r.skipped = "it is a table of " + engine.KindOf(read.Table).Title()
	}
	r.Findings = append(r.Findings, notes...)
	if errors.Is(err, driver.ErrNoAccessToStorage) {
		err = finding.Finding{Code: finding.CodeFilesNotChecked, Message: "Its files cannot be read from here: " + err.Error(), Cause: err}
	}
	if r.Findings.Add(err); errors.Is(err, catalog.ErrStorageDown) {
		return r, nil // Other tables may be on other storage.
	}
	return r, o.Env.Client.ErrIfServerDown(ctx, err)
}

func (o Options) permits(f finding.Finding) bool {
	allowances := reconcile.Allowances{Entries: o.Allowed}
	return allowances.Names(f.Entry()) || allowances.Names(f.Code)
}

func (o Options) convert(ctx context.Context, name meta.Name) (evolve.Report, error) {
	views := evolve.Report{Findings: reconcile.ViewsBrokenByConversion(ctx, o.Env, name)}.Allow(o.permits).Findings
	c := catalog.Conversion{
		Name: name, By: catalog.ByCommand, Allowed: o.permits, TakesOver: o.permits(finding.Finding{Code: finding.CodeTakenOver}),
		Progress: func(done, total int) { o.Progress("Files of "+name.String(), done, total) },
	}
	work := o.Env.Client.Iceberg(o.Env.Files).Convert
	if o.DryRun || views.Err() != nil {
		work = o.Env.Client.Iceberg(o.Env.Files).PreviewConversion
	}
	verdict, err := work(ctx, c)
	verdict.Findings = append(verdict.Findings, views...)
	return verdict, err
}

func (o Options) checkManager(entry *meta.Table) error {
	if o.permits(finding.Finding{Code: finding.CodeTakenOver}) {
		return nil
	}
	return o.Env.Client.CheckManager(catalog.ManagerOf(entry))
}

func (o Options) finish(ctx context.Context, entry *meta.Table) (evolve.Report, error) {
	verdict := evolve.Report{Summary: []string{"finish the conversion, which was cut short"}}
	if err := o.checkManager(entry); err != nil || o.DryRun {
		return verdict, err
	}
	err := o.Env.Client.Iceberg(o.Env.Files).FinishConversion(ctx, entry.FullName())
	if errors.Is(err, catalog.ErrStillWritten) {
		return o.convert(ctx, entry.FullName())
	}
	return verdict, err
}

func (o Options) revert(ctx context.Context, name meta.Name) (verdict evolve.Report, _ error) {
	tables := o.Env.Client.Iceberg(o.Env.Files)
	check := func(r *catalog.Reversal) error {
		verdict.Summary = r.Summary()
		return o.checkManager(r.Hive)
	}
	if !o.DryRun {
		err := tables.Revert(ctx, name, check)
		return verdict, err
	}
	reversal, err := tables.PreviewRevert(ctx, name)
	if err == nil {
		err = check(reversal)
	}
	return verdict, err
}

func (o Options) report(results []result) *report.Report {
	action := map[bool]string{false: "converted", true: "reverted"}[o.Revert]
	if o.DryRun {
		action = "ready"
	}
	r := &report.Report{Command: "convert"}
	done := report.Section{ID: action, Title: strings.ToUpper(action[:1]) + action[1:]}
	skipped, failed := report.Section{ID: "skipped", Title: "Passed over"}, 0
	for _, table := range results {
		entry, found := report.Entry{Object: table.name.String(), Action: action, Lines: table.Summary}, table.Findings
		switch {
		case table.skipped != "":
			skipped.Entries = append(skipped.Entries, report.Entry{Object: entry.Object, Lines: []string{table.skipped}})
		case table.Err() == nil:
			done.Entries = append(done.Entries, entry)
		default:
			// The warnings describe a change that is not made.
			failed, found = failed+1, found.Of(finding.Error)
		}
		for _, f := range found {
			f.Object = entry.Object
			r.Findings = append(r.Findings, report.Finding{Finding: f, Advice: advice(f)})
		}
	}
	r.Sections = []report.Section{done, skipped}
	r.Summary = fmt.Sprintf("%s: %d %s, %d not, %d passed over.", report.Count(len(results), "table"), len(done.Entries), action, failed, len(skipped.Entries))
	if o.DryRun {
		r.Summary += " Nothing was written."
	} else if len(done.Entries) > 0 {
		r.Summary += " If Terraform declares them, run pull to bring their files up to date."
	}
	return r
}

func advice(f finding.Finding) string {
	switch f.Remedy.Action {
	case finding.Allow:
		return "To go on all the same, add --allow " + f.Entry()
	case finding.TakeOver:
		return "Make the change in that configuration, or give its mark as --managed-by"
	case finding.Configure:
		if f.Remedy.Target == "undo_location" {
			return "Set --undo-location"
		}
	case finding.SkipLocks:
		return "To write without locks, add --locking none"
	case finding.UseLocks:
		return "Leave out --locking none"
	case finding.Retry, finding.Replan:
		return "Run the same again"
	}
	return ""
}
