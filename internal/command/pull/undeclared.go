package pull

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/project/drift"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/project/source"
	"terraform-provider-metastore/internal/reconcile/tableset"
	"terraform-provider-metastore/internal/report"
	"terraform-provider-metastore/internal/syntax/lex"
	"terraform-provider-metastore/internal/syntax/textlist"
)

// undeclared declares each table or view that nothing declares beside the set's others, and adds its name to adopt.
func (p *puller) undeclared(ctx context.Context, r *planfile.Resource, d *source.Declaration) error {
	if !p.Undeclared || r.Server != p.Server {
		p.mentionUndeclared(r, placeOf(d, ""))
		return ctx.Err()
	}
	database, err := p.Env.Client.Database(ctx, strings.ToLower(planfile.Text(r.Before, "database")))
	if err != nil {
		return fmt.Errorf("cannot read the database of %s: %w", r.Address, err)
	}
	names, err := p.undeclaredNames(ctx, r, database.Name)
	if err != nil || len(names) == 0 {
		return err
	}
	tables, err := p.Env.Client.SurveyTables(ctx, database.Name, names)
	if err != nil {
		return err
	}
	homes := map[string]home{"tables": p.homeOf(r, d, "tables"), "views": p.homeOf(r, d, "views")}
	ownMark := planfile.Text(p.configuration.Provider(r), "managed_by")
	var added []string
	for i, read := range tables {
		s := subject{r, r.EntryName(names[i])}
		attribute, entry, err := p.describe(ctx, r, read, database)
		if outage := p.Env.Client.ErrIfServerDown(ctx, err); err != nil && outage != nil {
			return outage
		}
		if err != nil {
			p.leave(s, finding.CodePullUndeclared, placeOf(d, ""), "Declare it as a resource, or add it to release", "A set cannot hold it: %v", err)
			continue
		}
		if mark := catalog.ManagerOf(read.Table); mark != "" && mark != ownMark {
			p.leave(s, finding.CodePullUndeclared, placeOf(d, ""), "To leave it to that state, add it to release", "It is managed by %q", mark)
			continue
		}
		advice := "Declare it, and add it to adopt: " + onOneLine(entry.Text)
		if proposed, found := homes[attribute].propose(entry); found {
			proposed.subject, proposed.advice = s, advice
			p.proposals, added = append(p.proposals, proposed), append(added, names[i])
			p.mentionSecrets(s, entry)
		} else {
			p.leave(s, finding.CodePullUndeclared, placeOf(d, attribute), advice, "The set does not read its %s from one folder or one script of its own", attribute)
		}
	}
	p.adopt(r, d, added)
	return nil
}

// describe gives a stored table's or view's statement, and the attribute of the set that it belongs in.
func (p *puller) describe(
	ctx context.Context, r *planfile.Resource, read catalog.TableResult, database *meta.Database,
) (attribute string, entry tableset.Entry, err error) {
	set := tableset.Set{Env: p.Env}
	switch {
	case read.Err != nil:
		return "", entry, read.Err
	case read.Table.IsView():
		entry, err = set.DescribeView(read.Table, strings.ToLower(cmp.Or(planfile.Text(r.After, "view_dialect"), meta.DialectSpark)))
		return "views", entry, err
	}
	entry, err = set.Describe(ctx, read.Table, database)
	return "tables", entry, err
}

func (p *puller) mentionUndeclared(r *planfile.Resource, place report.Place) {
	isSettled := tableset.NewNames(slices.Concat(planfile.Texts(r.After, "release"), planfile.Texts(r.After, "drop"))...).Has
	declared := attrs.Merged(planfile.Entries(r.After, "tables"), planfile.Entries(r.After, "views"))
	for _, name := range planfile.Texts(r.Before, "undeclared") {
		if s := (subject{r, r.EntryName(name)}); p.picks(s) && !declared.Has(name) && !isSettled(name) {
			p.leave(s, finding.CodePullUndeclared, place, "To add its file, pull with --undeclared", "The set does not declare it")
		}
	}
}

// undeclaredNames has views only for a set that declares views.
func (p *puller) undeclaredNames(ctx context.Context, set *planfile.Resource, database string) ([]string, error) {
	claimed := map[string]bool{}
	for _, r := range p.plan.Resources {
		for _, name := range r.TableNames() {
			claimed[name.Object] = claimed[name.Object] || name.Database == database && r.Server == set.Server
		}
	}
	list := p.Env.Client.TableNamesWithoutViews
	if set.Expressions.Has("views") {
		list = p.Env.Client.TableNames
	}
	left := tableset.NewNames(slices.Concat(planfile.Texts(set.After, "release"), planfile.Texts(set.After, "drop"))...)
	names, err := list(ctx, database)
	return slices.DeleteFunc(names, func(name string) bool {
		isElsewhere := p.Elsewhere != nil && p.Elsewhere(meta.NewName(database, name))
		return claimed[name] || isElsewhere || left.Has(name) || !p.picks(subject{set, set.EntryName(name)})
	}), err
}

// home is where a set's new tables or views go: into the folder that it lists, or to the end of the script that it reads.
// The zero value is nowhere.
type home struct {
	glob   *source.Glob
	script *source.File
}

func (p *puller) homeOf(r *planfile.Resource, d *source.Declaration, attribute string) home {
	if d == nil {
		return home{}
	}
	globs, scripts := d.Globs(attribute), d.Scripts(attribute)
	switch {
	case len(globs) == 1 && len(scripts) == 0 && !p.isShared(r, globs[0]):
		return home{glob: &globs[0]}
	case len(scripts) == 1 && !p.isShared(r, scripts[0]):
		return home{script: scripts[0]}
	}
	return home{}
}

func (h home) propose(entry tableset.Entry) (proposal, bool) {
	if h.script != nil {
		text, newline, end := h.script.Text, h.script.Newline(), len(h.script.Text)
		gap := newline
		if tokens := lex.Tokens(text); len(tokens) > 0 && tokens[len(tokens)-1].Text != ";" {
			return proposal{}, false
		} else if !strings.HasSuffix(text, "\n") {
			gap += newline
		}
		added := edit{textlist.Span{Start: end, End: end}, gap + strings.ReplaceAll(entry.Text, "\n", newline)}
		return proposal{site: site{file: h.script, offset: -1}, edit: added}, true
	}
	for _, name := range []string{entry.Key + ".sql", entry.Key + ".hql"} {
		if h.glob != nil && h.glob.Matches(name) && meta.CheckObjectName(entry.Key) == nil {
			file := &source.File{Path: filepath.Join(h.glob.Folder, name)}
			return proposal{site: site{file: file}, edit: edit{text: entry.Text}, newFile: true}, true
		}
	}
	return proposal{}, false
}

func (p *puller) adopt(r *planfile.Resource, d *source.Declaration, names []string) {
	adopted := planfile.Texts(r.After, "adopt")
	names = slices.DeleteFunc(names, tableset.NewNames(adopted...).Has)
	if len(names) == 0 {
		return
	}
	declared := listed(adopted)
	if attribute, ok := d.Attributes["adopt"]; ok {
		declared, _ = drift.Completed(d.Value(attribute.Expr), declared).([]any)
	}
	wanted := slices.Concat(declared, listed(names))
	proposed := proposal{
		subject: subject{r, r.ObjectName()}, site: blockSite(d, "adopt"), stale: isStale(r, d),
		advice: "Set adopt = " + source.Render(wanted),
	}
	p.attribute(proposed, d, declared, wanted)
}

// isShared reports whether another set reads the same folder or script, and so would create a table that is added there.
func (p *puller) isShared(set *planfile.Resource, place any) bool {
	if p.setsReading == nil {
		p.setsReading = map[any][]*planfile.Resource{}
		for _, r := range p.plan.Resources {
			if d, _ := p.configuration.Declaration(r); d != nil && r.Kind == "table_set" {
				for _, attribute := range []string{"tables", "views"} {
					for _, glob := range d.Globs(attribute) {
						p.setsReading[glob] = append(p.setsReading[glob], r)
					}
					for _, script := range d.Scripts(attribute) {
						p.setsReading[script] = append(p.setsReading[script], r)
					}
				}
			}
		}
	}
	return slices.ContainsFunc(p.setsReading[place], func(r *planfile.Resource) bool { return r != set })
}
