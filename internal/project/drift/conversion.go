package drift

import (
	"slices"
	"strings"

	"terraform-provider-metastore/internal/ddl"
	"terraform-provider-metastore/internal/reconcile/format"
	"terraform-provider-metastore/internal/syntax/lex"
)

// converted gives the statement of a table that someone else has converted to another table format. It has the declared
// name and columns where the new format reads them, the server's clauses, and every comment of the declared text.
func converted(sides Sides[*ddl.Statement]) Patched {
	declared, server, own := sides.Declared, sides.Server, format.OfStatement(sides.Declared)
	if !sides.NoEdits && own == format.OfStatement(sides.Base) && Edited(sides.Base, declared) {
		return Patched{Text: declared.Text, InPlace: true, Conflicts: []string{"the table, which has another table format now,"}}
	}
	text, from, to := declared.Text, partsOf(declared.Text), partsOf(server.Text)
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	printed := func(start, end int) string { return strings.ReplaceAll(server.Text[start:end], "\n", newline) }
	comments := func(start, end int) (lines string) {
		for token := range lex.AllTokens(text[start:end]) {
			if token.Kind == lex.Comment {
				lines += token.Text + newline
			}
		}
		return lines
	}
	before, clauses, after := text[:from.create], strings.TrimSpace(printed(to.columnsEnd, to.end)), text[from.end:]
	joined := before + comments(from.create, from.name) + printed(to.create, to.name) + text[from.name:from.columnsEnd] + newline +
		comments(from.columnsEnd, from.end) + clauses + after
	if statement, err := declared.Reparse(joined); err == nil && format.OfStatement(statement) == format.OfStatement(server) {
		if edited, inPlace := format.OfStatement(server).Merge(format.Merge{Base: server, Server: server, Declared: statement}); inPlace {
			return Patched{Text: edited, InPlace: true}
		}
	}
	return Patched{Text: before + comments(from.create, from.end) + printed(to.create, to.end) + after, InPlace: true}
}

// parts has offsets in the text of a table: of CREATE, of what follows TABLE, and of the ends of the list of columns and of
// the last statement.
type parts struct{ create, name, columnsEnd, end int }

func partsOf(text string) (p parts) {
	tokens := lex.Tokens(text)
	end := func(token lex.Token) int { return token.Offset + len(token.Text) }
	find := func(word string) int {
		return max(slices.IndexFunc(tokens, func(token lex.Token) bool { return strings.EqualFold(token.Text, word) }), 0)
	}
	tokens = tokens[find("CREATE"):]
	p.create, p.name, p.end = tokens[0].Offset, end(tokens[find("TABLE")]), end(tokens[len(tokens)-1])
	depth := 0
	for _, token := range tokens {
		if depth += map[string]int{"(": 1, ")": -1}[token.Text]; depth == 0 && token.Text == ")" {
			p.columnsEnd = end(token)
			return p
		}
	}
	p.columnsEnd = p.name
	return p
}
