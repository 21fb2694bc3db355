package meta

import (
	"regexp"
	"strings"
)

// Dialects disagree on whether a backslash escapes a quote, so a quoted text with one (or an unclosed one) runs to the
// end of the statement, where every byte counts.
var sqlToken = regexp.MustCompile(`(?s)(--[^\r\n]*|/\*.*?\*/|(?:'[^'\\]*')+|(?:"[^"\\]*")+|(?:` + "`[^`]*`)+|['\"`]" + `.*)|[\pL\pN_]+|\S`)

// CanonicalSQL is SQL without what no engine reads: spacing, letter case outside quotes and comments, and a final
// semicolon or leading byte-order mark. It is for comparing, and is never sent.
func CanonicalSQL(text string) string {
	text = TrimSQL(text)
	var tokens []string
	for _, match := range sqlToken.FindAllStringSubmatch(text, -1) {
		switch token := match[0]; {
		case match[1] == "":
			tokens = append(tokens, strings.ToLower(token))
		case strings.HasPrefix(token, "--"):
			tokens = append(tokens, strings.TrimSpace(token)+"\n")
		default:
			tokens = append(tokens, token)
		}
	}
	return strings.Join(tokens, " ")
}

// TrimSQL removes what a .sql file has around a query and a view must not: a byte-order mark, outer space and a final
// semicolon. Line ends become "\n".
func TrimSQL(text string) string {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	return strings.TrimRight(strings.TrimSpace(text), "; \t\r\n")
}
