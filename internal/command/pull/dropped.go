package pull

import (
	"regexp"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/project/drift"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/project/source"
	"terraform-provider-metastore/internal/report"
	"terraform-provider-metastore/internal/syntax/lex"
	"terraform-provider-metastore/internal/syntax/textlist"
)

const droppedAdvice = "An apply creates it again. To remove its declaration instead, pull with --dropped"

func (p *puller) leaveEdited(s subject, place report.Place) {
	p.leave(s, finding.CodePullConflict, place, "Apply to create it again as it is declared now. To remove the declaration with its edits, add --all",
		"It was dropped on the server, and its declaration has edits that were never applied")
}

// droppedResource handles a resource whose object was dropped outside.
func (p *puller) droppedResource(s subject, d *source.Declaration) {
	if d == nil {
		p.leave(s, finding.CodePullDropped, report.Place{}, "Remove its resource, or apply to create it again", "It was dropped on the server")
		return
	}
	block := spanOf(d.Range())
	switch place := d.File.Place(block.Start); {
	case !p.Dropped:
		p.leave(s, finding.CodePullDropped, place, droppedAdvice, "It was dropped on the server")
	case s.resource.Key != nil || len(d.References()) > 0:
		p.leave(s, finding.CodePullDropped, place, "Remove it yourself, or apply to create it again",
			"It was dropped on the server, and its block repeats or other blocks refer to it")
	case !p.All && hasEdits(s.resource, d):
		p.leaveEdited(s, place)
	default:
		p.proposals = append(p.proposals, proposal{
			subject: s, site: blockSite(d, ""), edit: removal(d.File.Text, block), stale: isStale(s.resource, d), advice: "Remove it",
		})
	}
}

// hasEdits compares a block with the state. A refresh-only plan has no planned values, so the files must tell.
func hasEdits(r *planfile.Resource, d *source.Declaration) bool {
	for name := range r.Expressions {
		declared, isPlanned := r.After[name]
		if attribute, isSet := d.Attributes[name]; isSet && !isPlanned {
			declared, isPlanned = drift.Completed(d.Value(attribute.Expr), r.Recorded[name]), true
		}
		if isPlanned && declared != attrs.Unknown && !drift.Same(name, declared, r.Recorded[name]) {
			return true
		}
	}
	return false
}

func (p *puller) droppedStatement(s statement) {
	switch {
	case !p.Dropped:
		p.leave(s.subject, finding.CodePullDropped, s.place, droppedAdvice, "It was dropped on the server")
	case !s.isEditable() || !s.origin.InScript && !s.origin.Listed || s.isSensitive() && s.origin.InScript:
		p.leave(s.subject, finding.CodePullDropped, s.place, "Remove its entry yourself, or apply to create it again", "It was dropped on the server")
	case !p.All && s.hasEdits():
		p.leaveEdited(s.subject, s.place)
	case s.origin.InScript:
		for _, span := range s.inScript() {
			proposed := s.proposal()
			proposed.edit, proposed.advice = removal(s.origin.File.Text, span), "Remove it"
			p.proposals = append(p.proposals, proposed)
		}
	default:
		proposed := s.proposal()
		proposed.edit, proposed.removesFile, proposed.advice = edit{Span: textlist.Span{End: len(s.origin.Text)}}, true, "Remove the file"
		p.proposals = append(p.proposals, proposed)
	}
}

// hasEdits goes by meaning, since the state keeps an older spelling of a statement until some table changes.
func (s statement) hasEdits() bool {
	if source.Normalized(s.base) == source.Normalized(s.declared()) {
		return false
	}
	if s.attribute == "views" {
		base, baseErr := planfile.ParseView(s.resource.Before, s.base, s.table)
		declared, err := planfile.ParseView(s.resource.Before, s.declared(), s.table)
		return baseErr != nil || err != nil || !sameView(base, declared)
	}
	options := planfile.Statements(s.resource.Before)
	base, baseErr := options.ParseRecorded(s.base, s.table)
	declared, err := options.ParseRecorded(s.declared(), s.table)
	return baseErr != nil || err != nil || drift.Edited(base, declared)
}

var emptyLine = regexp.MustCompile(`(?s)^.*\n[ \t]*\r?\n`)

// inScript finds the statements of an object in its script, each with the comments directly above it. The SET statements
// that its text has too belong to the whole script. A DROP before the definition goes, since it would be refused without one.
func (s statement) inScript() (spans []textlist.Span) {
	own, script := map[int]bool{}, s.origin.File.Text
	for _, token := range lex.Tokens(s.origin.Text) {
		own[s.origin.FileOffset(token.Offset)] = true
	}
	drop := regexp.MustCompile(`(?i)^DROP (TABLE|VIEW) (IF EXISTS )?(.* \. )?` + regexp.QuoteMeta(s.table.Object) + `( |$)`)
	for _, span := range statementSpans(script) {
		tokens := lex.Tokens(script[span.Start:span.End])
		words := strings.Join(attrs.Convert(tokens, func(t lex.Token) string { return strings.Trim(t.Text, "`") }), " ")
		first := span.Start + tokens[0].Offset
		if own[first] && !strings.EqualFold(tokens[0].Text, "SET") || drop.MatchString(words) {
			span.Start += len(emptyLine.FindString(script[span.Start:first]))
			if last := len(spans) - 1; last >= 0 && strings.TrimSpace(script[spans[last].End:span.Start]) == "" {
				span.Start, spans = spans[last].Start, spans[:last]
			}
			spans = append(spans, span)
		}
	}
	return spans
}

// statementSpans splits a text at its semicolons. A span starts at the comments above its statement, and ends after the
// comment on its last line.
func statementSpans(text string) (spans []textlist.Span) {
	open, hasCode := textlist.Span{Start: -1}, false
	for token := range lex.AllTokens(text) {
		end, last := token.Offset+len(token.Text), len(spans)-1
		if token.Kind == lex.Comment && open.Start < 0 && last >= 0 && !strings.ContainsAny(text[spans[last].End:token.Offset], "\r\n") {
			spans[last].End = end
			continue
		}
		if open.Start < 0 {
			open.Start = token.Offset
		}
		if token.Kind != lex.Comment {
			open.End, hasCode = end, true
		}
		if token.Text == ";" {
			spans, open, hasCode = append(spans, open), textlist.Span{Start: -1}, false
		}
	}
	if hasCode {
		spans = append(spans, open)
	}
	return spans
}

// removal deletes a span. If that has its lines to itself, they go, and so does an empty line after them.
func removal(text string, span textlist.Span) edit {
	isBlank := func(start, end int) bool { return strings.Trim(text[start:end], " \t\r\n\ufeff") == "" }
	if start := lineStart(text, span.Start); isBlank(start, span.Start) && isBlank(span.End, lineEnd(text, span.End)) {
		span = textlist.Span{Start: len(strings.TrimRight(text[:span.Start], " \t")), End: lineEnd(text, span.End)}
		if next := lineEnd(text, span.End); isBlank(span.End, next) && (start == 0 || isBlank(lineStart(text, start-1), start)) {
			span.End = next
		}
	}
	return edit{Span: span}
}
