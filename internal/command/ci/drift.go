package ci

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/command/doctor"
	"terraform-provider-metastore/internal/command/pull"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/project/source"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/report"
)

// Drift plans the folders, writes what changed on their servers into their files, and reports what no folder declares.
func Drift(ctx context.Context, options Options) (Result, error) {
	return run(ctx, "drift", options, changesToRead, (*job).drift)
}

func (j *job) drift(ctx context.Context) error {
	plans := j.planAll(ctx, j.folders, false)
	for _, p := range plans {
		j.fail(p.failures...)
	}
	plans = slices.DeleteFunc(plans, func(p *plan) bool { return p.Plan == nil })
	all := slices.Concat(plans, j.planNeighbours(ctx, plans))
	if err := context.Cause(ctx); err != nil {
		return err
	}
	open, unnamed := j.connect(ctx, all)
	defer open.close()
	for _, p := range unnamed {
		j.fail(report.Finding{
			Finding: finding.Finding{Code: finding.CodeServerNotRead, Object: p.Name(), Message: "Its server was not searched for undeclared objects"},
			Advice:  nameTheServer,
		})
	}
	declared, pulled := j.declarationsOf(all), 0
	for _, p := range plans {
		if j.pull(ctx, p, open, declared) {
			pulled++
		}
	}
	j.reportUndeclared(ctx, open, declared)
	if j.Doctor {
		for _, server := range slices.Sorted(maps.Keys(open)) {
			j.unlessRead("The tables for doctor", j.examine(ctx, open[server], declared.databases[server]))
		}
	}
	j.result.HasPulled = pulled > 0
	j.result.Report.Summary = fmt.Sprintf("Planned %s, and pulled drift into %d.", j.scope(), pulled)
	for _, p := range all {
		j.result.Report.Redact(p.Secrets, planfile.Withheld)
	}
	return context.Cause(ctx)
}

// pull reports whether it changed a file of the folder.
func (j *job) pull(ctx context.Context, p *plan, open servers, declared *declarations) bool {
	options := pull.Options{Folder: p.Path, PlanSaved: p.finished, Dropped: j.Dropped, Progress: func(int, int) {}}
	// A pull asks one server. What another has undeclared is reported, and not written.
	if i := slices.IndexFunc(p.Resources, func(r *planfile.Resource) bool { return open[r.Server].Client != nil }); i >= 0 {
		options.Server = p.Resources[i].Server
		options.Env, options.Undeclared, options.Comments = open[options.Server], true, true
		options.Env.Ignore = planfile.Texts(source.Open(p.Path, p.Plan).Provider(p.Resources[i]), "ignore_properties")
		options.Elsewhere = func(name meta.Name) bool { return declared.accountsFor(options.Server, name) }
	}
	result, err := pull.Run(ctx, p.Plan, options)
	if err != nil {
		j.fail(report.Finding{Finding: finding.Finding{Code: finding.CodeServerNotRead, Object: p.Name(), Message: "Nothing was pulled: " + err.Error()}})
		return false
	}
	j.include(result.Report)
	j.result.IsIncomplete = j.result.IsIncomplete || result.Refused > 0

	entries, hasDrift := result.Report.Sections[0].Entries, map[string]bool{}
	for _, entry := range entries {
		hasDrift[entry.Address], declared.objects[options.Server+entry.Object] = true, true
	}
	for _, f := range result.Report.Findings {
		hasDrift[f.Address], declared.objects[options.Server+f.Object] = true, true
	}
	j.reportUnapplied(p, hasDrift)
	// pull does not realign the lines around a key that comes or goes.
	if len(entries) > 0 && p.terraform.FormatWrite(ctx) != nil {
		j.note("The files of %s could not be formatted.", p.Name())
	}
	return len(entries) > 0
}

// examine adds doctor's findings on those of the databases that exist.
func (j *job) examine(ctx context.Context, env reconcile.Env, declared []string) error {
	existing, err := env.Client.DatabaseNames(ctx)
	options := doctor.Options{Env: env, StaleDays: doctor.DefaultStaleDays, Declarations: []string{j.Dir}}
	options.Databases = slices.DeleteFunc(existing, func(name string) bool { return !slices.Contains(declared, name) })
	if err != nil || len(options.Databases) == 0 {
		return err
	}
	if options.Rules, err = j.Rules(j.Dir); err != nil {
		return err
	}
	found, err := doctor.Run(driver.WithPatience(ctx), options)
	if err == nil {
		j.include(found)
	}
	return err
}

// reportUnapplied lists the changes of a plan that no drift explains, as after an apply that failed.
func (j *job) reportUnapplied(p *plan, hasDrift map[string]bool) {
	var addresses []string
	level := finding.Warning
	for _, r := range p.Resources {
		if (r.Action != planfile.Keep || r.Importing) && !hasDrift[r.Address] {
			addresses = append(addresses, r.OwnAddress())
			if r.Action != planfile.Keep {
				level = finding.Error
			}
		}
	}
	if addresses != nil {
		j.add(report.Finding{
			Finding: finding.Finding{
				Code: finding.CodeNotApplied, Level: level, Object: p.Name(), Message: "It has changes that were not applied: " + catalog.SomeNames(addresses),
			},
			Advice: "ci review lists them, and ci apply makes them",
		})
	}
}
