package pull

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/ddl"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/secret"
	"terraform-provider-metastore/internal/project/drift"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/project/source"
	"terraform-provider-metastore/internal/reconcile/format"
	"terraform-provider-metastore/internal/report"
	"terraform-provider-metastore/internal/syntax/lex"
	"terraform-provider-metastore/internal/syntax/textlist"
)

// statement is one entry of a set, with the three texts that a plan has of it.
type statement struct {
	subject
	attribute string
	table     meta.Name
	// server is empty if the table is gone.
	base, server, planned string
	// configured is set if planned is the configuration's text. A plan that changes no table keeps the state's.
	configured bool
	held       []drift.Hold
	// origin is nil if the text could not be traced to a file. Place is then the attribute's, if the block was found.
	origin *source.Origin
	place  report.Place
}

func (p *puller) set(ctx context.Context, r *planfile.Resource, d *source.Declaration, missing error) error {
	if r.Before == nil {
		return nil
	}
	holds := drift.Holds(r)
	for _, attribute := range []string{"tables", "views"} {
		base, server, planned := planfile.Entries(r.Recorded, attribute), planfile.Entries(r.Before, attribute),
			planfile.Entries(r.After, attribute)
		configured := !reflect.DeepEqual(server, planned)
		for _, key := range slices.Sorted(maps.Keys(base)) {
			s := statement{
				attribute: attribute, table: meta.NewName(planfile.Text(r.Before, "database"), key), configured: configured,
				held: holds[key],
				base: planfile.Text(base, key), server: planfile.Text(server, key), planned: planfile.Text(planned, key),
			}
			s.subject = subject{r, r.EntryName(key)}
			if d != nil {
				_, s.place = d.Locate([]any{attribute, key})
				s.origin = d.Origins(attribute)[key]
			}
			if s.origin != nil {
				s.place = s.origin.File.Place(s.origin.FileOffset(0))
				p.readers[s.site()]++
			}
			stillDeclared := s.planned != "" || r.Unplanned
			if p.picks(s.subject) && stillDeclared && (s.base != s.server || len(s.held) > 0 || p.All && s.planned != s.server) {
				p.statement(ctx, s, missing)
			}
		}
	}
	p.picks(subject{r, r.ObjectName()}) // A set without tables is still something that a name can mean.
	return p.undeclared(ctx, r, d)
}

func (s statement) site() site {
	return site{file: s.origin.File, offset: s.origin.FileOffset(len(s.origin.Text))}
}

func (s statement) isSensitive() bool {
	return s.resource.SensitiveEntry(s.attribute, s.table.Object, s.base+s.server)
}

func (s statement) isEditable() bool { return s.origin != nil && !s.origin.Derived }

// declared is the configuration's text, as well as it is known.
func (s statement) declared() string {
	switch {
	case s.isEditable():
		return s.origin.Text
	case s.configured:
		return s.planned
	}
	return s.base
}

func (s statement) proposal() proposal {
	// Terraform normalizes the text of a file, and a configuration may trim it.
	matches := func(text string) bool { return source.Normalized(text) == source.Normalized(s.origin.Text) }
	return proposal{
		subject: s.subject, site: s.site(), stale: s.configured && !matches(s.planned),
		verified: s.origin.Literal == nil && !s.origin.InScript && s.configured && matches(s.planned),
	}
}

func (p *puller) statement(ctx context.Context, s statement, missing error) {
	if s.server == "" {
		p.droppedStatement(s)
		return
	}
	if s.isSensitive() {
		p.leave(s.subject, finding.CodePullNotEditable, s.place, "Compare it with the server's", "It has drifted, and its statement is sensitive")
		return
	}
	if strings.Count(s.server, secret.Mask) > strings.Count(s.base, secret.Mask) {
		p.leaveSecret(s.subject, s.place, "Its statement")
	}
	patched, err := p.patch(ctx, s)
	if tableFormat, isConverted := conversionOf(s.held); isConverted && !slices.ContainsFunc(format.All, func(f format.Format) bool { return f.Name() == tableFormat }) {
		p.leave(s.subject, finding.CodePullNotEditable, s.place, "Add it to release", "It has been converted to %s, which no statement can describe", tableFormat)
		return
	}
	advice := "The statement should be: " + onOneLine(patched.Text)
	if err != nil || len(patched.Conflicts) > 0 || patched.Text == s.declared() {
		advice = "The server has: " + onOneLine(s.server)
	}
	if len(patched.Conflicts) > 0 {
		p.leave(s.subject, finding.CodePullConflict, s.place, advice, "Both the server and the statement have changed %s since the last apply",
			strings.Join(patched.Conflicts, " and "))
	}
	switch {
	case s.isEditable() && s.proposal().stale:
		p.proposals = append(p.proposals, s.proposal())
	case err != nil:
		p.leave(s.subject, finding.CodePullNotEditable, s.place, advice, "It has drifted, but %v", err)
	case patched.Text == s.declared() && (s.isEditable() || s.configured):
	case missing != nil:
		p.leave(s.subject, finding.CodePullNotEditable, s.place, advice, "It has drifted, but %v", missing)
	case !s.isEditable():
		p.leave(s.subject, finding.CodePullComputed, s.place, advice, "It has drifted, and its statement comes from a template or an expression")
	case !patched.InPlace:
		p.leave(s.subject, finding.CodePullNotEditable, s.place, advice, "It has drifted in a way that needs the statement to be written anew")
	case (ddl.Options{}).Conceal(patched.Text, s.declared()) != patched.Text:
		p.leaveSecret(s.subject, s.place, "Its statement")
	default:
		p.proposeText(s, patched.Text, advice)
	}
}

func (p *puller) patch(ctx context.Context, s statement) (drift.Patched, error) {
	if s.attribute == "views" {
		return patchView(s, p.All)
	}
	recorded, configured := planfile.Statements(s.resource.Before), planfile.Statements(s.resource.After)
	base, baseErr := recorded.ParseRecorded(s.base, s.table)
	server, serverErr := recorded.ParseRecorded(s.server, s.table)
	declared, declaredErr := configured.ParseRecorded(s.declared(), s.table)
	if err := errors.Join(baseErr, serverErr, declaredErr); err != nil {
		return drift.Patched{}, err
	}
	noEdits := p.All || !s.configured && !s.resource.Unplanned
	patched := drift.Statement(drift.Sides[*ddl.Statement]{Base: base, Server: server, Declared: declared, Held: s.held, NoEdits: noEdits})
	if !patched.InPlace || patched.Text == declared.Text {
		return patched, nil
	}
	if pulled, err := declared.Reparse(patched.Text); err == nil {
		patched.Text = withTagsOnPulledColumns(declared, pulled)
	}
	losesVariable := func() bool { return strings.Count(patched.Text, "${") < strings.Count(declared.Text, "${") }
	if losesVariable() {
		patched.Text = configured.Unfill(patched.Text, declared.Text)
	}
	if losesVariable() {
		return patched, errors.New("the value comes from a variable of the set")
	}
	if edited, err := declared.Reparse(patched.Text); err == nil {
		patched.Text = edited.CommentNewColumns(declared, p.comments(ctx, s.resource, s.table))
	}
	return patched, nil
}

func (p *puller) proposeText(s statement, text, advice string) {
	proposed, origin := s.proposal(), s.origin
	proposed.advice = advice
	if origin.Literal != nil {
		editor := hclEditor{file: origin.File}
		proposed.edit = edit{spanOf(origin.Literal.Range()), editor.rewrite(origin.Literal, s.attribute, origin.Text, text)}
		p.proposals = append(p.proposals, proposed)
		return
	}
	// The statements of a table can stand apart in a script, so each gets an edit of its own where that is possible.
	from, to := statementSpans(origin.Text), statementSpans(text)
	if !origin.InScript || len(from) != len(to) {
		from, to = []textlist.Span{{End: len(origin.Text)}}, []textlist.Span{{End: len(text)}}
	}
	var proposals []proposal
	for i, old := range from {
		changed := narrowed(origin.Text[old.Start:old.End], text[to[i].Start:to[i].End])
		start, end := old.Start+changed.Start, old.Start+changed.End
		proposed.edit = edit{textlist.Span{Start: origin.FileOffset(start), End: origin.FileOffset(end)}, changed.text}
		if proposed.edit.End < proposed.edit.Start || origin.File.Text[proposed.edit.Start:proposed.edit.End] != origin.Text[start:end] {
			p.leave(s.subject, finding.CodePullNotEditable, s.place, advice, "It has drifted in several statements, which stand apart in the script")
			return
		}
		if start < end || changed.text != "" {
			proposals = append(proposals, proposed)
		}
	}
	p.proposals = append(p.proposals, proposals...)
}

// narrowed is the one edit that turns a text into another, without what they have in common at both ends.
func narrowed(from, to string) edit {
	start, tail, shorter := 0, 0, min(len(from), len(to))
	for tail < shorter && from[len(from)-1-tail] == to[len(to)-1-tail] {
		tail++
	}
	for start < shorter-tail && from[start] == to[start] {
		start++
	}
	return edit{textlist.Span{Start: start, End: len(from) - tail}, to[start : len(to)-tail]}
}

// listed is a list of texts as a plan has it.
func listed(texts []string) []any { return attrs.Convert(texts, func(text string) any { return text }) }

// onOneLine is a statement without its comments, line ends and secrets, for a message.
func onOneLine(statement string) string {
	var line strings.Builder
	end := 0
	for _, token := range lex.Tokens(ddl.Options{}.Conceal(statement, "")) {
		if token.Offset > end && end > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(token.Text)
		end = token.Offset + len(token.Text)
	}
	return line.String()
}
