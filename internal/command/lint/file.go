package lint

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/command/rules"
	"terraform-provider-metastore/internal/ddl"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/project/source"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/reconcile/dependents"
	"terraform-provider-metastore/internal/reconcile/format"
	"terraform-provider-metastore/internal/report"
	"terraform-provider-metastore/internal/syntax/lex"
	"terraform-provider-metastore/internal/syntax/query"
)

// linter checks one file.
type linter struct {
	ddl.Options
	database string
	file     *source.File
	rules    *rules.Set
	waivers  rules.Waivers
	// own has what the file defines, for its views to read.
	own   dependents.Changes
	views []view
	// hasViews is false for most files. Their tables' columns are then not worked out.
	hasViews bool

	findings []report.Finding
	defined  []defined
	// unchecked counts the definitions that depend on something unknown.
	unchecked int
}

// defined is a table or a view that a file defines.
type defined struct {
	name  string
	place report.Place
	// isAlone is set if the file defines nothing else, and namesFile if the file is named after it.
	isAlone, namesFile bool
}

func (l *linter) check(ctx context.Context) {
	if isQuery(l.file.Text) {
		l.checkQuery()
		return
	}
	l.waivers, l.findings = l.rules.Waivers(l.file)
	l.own = dependents.Changes{Tables: map[meta.Name]*dependents.Table{}, Views: map[meta.Name]*meta.View{}}
	parts, faults := l.Split(l.file.Text)
	for _, fault := range faults {
		l.addError("", fault, func(offset int) int { return offset })
	}
	if len(parts)+len(faults) == 0 {
		l.add("", 0, finding.Finding{Message: "the file defines no table and no view"})
	}
	l.hasViews = slices.ContainsFunc(parts, func(part ddl.Part) bool { return part.Kind == ddl.ViewKind })
	stem := strings.TrimSuffix(filepath.Base(l.file.Path), filepath.Ext(l.file.Path))
	for _, part := range parts {
		part.Name.Database, part.Database = cmp.Or(l.database, part.Name.Database), cmp.Or(l.database, part.Database)
		start := part.ScriptOffset(lex.FirstCode(part.Text))
		l.defined = append(l.defined, defined{
			name: shownName(meta.NewName(part.Database, part.Name.Object)), place: l.file.Place(start), isAlone: len(parts) == 1,
			namesFile: strings.EqualFold(stem, part.Name.Object) || ddl.IsUnfilled(part.Name.Object),
		})
		if l.own.Has(nameInFile(part)) {
			l.add(shownName(part.Name), start, finding.Finding{Message: "the script defines it a second time in the database of --database"})
		}
		l.own.Tables[nameInFile(part)] = &dependents.Table{}
		if err := meta.CheckObjectName(part.Name.Object); err != nil {
			l.add(shownName(part.Name), start, finding.Finding{Message: err.Error()})
		} else if part.Kind == ddl.ViewKind {
			l.checkView(part)
		} else {
			l.checkTable(ctx, part)
		}
	}
	l.checkQueries(ctx)
}

func shownName(name meta.Name) string { return strings.TrimPrefix(name.String(), ".") }

// nameInFile has a database, since a query needs one to find a table by its bare name.
func nameInFile(part ddl.Part) meta.Name {
	return meta.NewName(cmp.Or(part.Database, unnamedDatabase), part.Name.Object)
}

const unnamedDatabase = "unnamed_database"

// isQuery reports whether a text starts as the sql of a view resource does.
func isQuery(text string) bool {
	rest := text[lex.FirstCode(text):]
	word := strings.ToUpper(rest[:lex.WordLength(rest)])
	return word == "SELECT" || word == "WITH" || word == "VALUES" || strings.HasPrefix(rest, "(")
}

func (l *linter) checkQuery() {
	filled := ddl.Options{Variables: l.Variables, Dialect: l.Dialect}.Fill(l.file.Text)
	_, err := query.Parse(filled, query.Dialect(l.Dialect))
	if strings.Contains(filled, "${") {
		err = ddl.ErrUnknownVariable
	}
	l.addError("", err, func(offset int) int { return offset })
}

func (l *linter) add(object string, offset int, f finding.Finding) {
	f.Object = object
	l.findings = append(l.findings, report.Finding{Finding: f, Place: l.file.Place(offset)})
}

// addError reports whether there was one.
func (l *linter) addError(object string, err error, fileOffset func(int) int) bool {
	fault, hasPlace := errors.AsType[*lex.Error](err)
	switch {
	case err == nil:
		return false
	case errors.Is(err, ddl.ErrUnknownVariable), hasPlace && fault.Reason == ddl.ErrUnknownVariable.Error():
		l.unchecked++
	case hasPlace:
		l.add(object, fileOffset(fault.Offset), finding.Finding{Message: fault.Reason})
	default:
		l.add(object, fileOffset(0), finding.Finding{Message: err.Error()})
	}
	return true
}

// checkTable asks the table's format what a set asks it about a new table.
func (l *linter) checkTable(ctx context.Context, part ddl.Part) {
	name := shownName(part.Name)
	statement, err := l.Parse(part.Text, part.Name)
	if faults := l.Faults(part.Text, part.Name, err); len(faults) > 0 {
		for _, fault := range faults {
			l.addError(name, fault, part.ScriptOffset)
		}
		return
	}
	own := format.OfStatement(statement)
	found := own.Problems(statement)
	if found == nil {
		found = own.Judge(ctx, reconcile.Env{}, format.Change{Name: part.Name, Planned: statement}).Findings
	}
	offsetOf := func(path finding.Path) int { return part.ScriptOffset(statement.Offset(path)) }
	isPartial := statement.IsGuess()
	for _, f := range found {
		offset := offsetOf(f.Path)
		if i := slices.IndexFunc(statement.Notes, func(note ddl.Note) bool { return note.Code == f.Code }); i >= 0 {
			offset = part.ScriptOffset(statement.Notes[i].Offset)
		}
		if statement.DependsOnUnknown(f) {
			isPartial = true
		} else {
			l.add(name, offset, f)
		}
	}
	if l.hasViews && !isPartial && found.Err() == nil {
		l.own.Tables[nameInFile(part)] = own.Shape(statement)
	}
	if !l.rules.Empty() {
		isPartial = l.checkRules(rules.Statement(statement), offsetOf) || isPartial
	}
	if isPartial {
		l.unchecked++
	}
}

// checkRules reports whether some rule depends on what is not known.
func (l *linter) checkRules(object *rules.Object, offsetOf func(finding.Path) int) bool {
	verdict := l.rules.Check(object)
	for _, f := range verdict.Broken {
		l.add(strings.TrimSuffix(object.Name+"."+f.Subject, "."), offsetOf(f.Path), f)
		added := &l.findings[len(l.findings)-1]
		added.Waiver = l.waivers.Reason(f.Code, added.Place.Line, l.file.Place(offsetOf(nil)).Line)
	}
	return verdict.Undecided
}
