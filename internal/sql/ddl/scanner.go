package ddl

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"terraform-provider-metastore/internal/sql/lex"
)

const byteOrderMark = "\ufeff"

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// scanner reads tokens on demand. It reports a fault by panicking with an *Error, which parse recovers.
type scanner struct {
	text string
	// code is the text with spaces in place of comments, so that offsets hold for both.
	code string
	// at is the end of the last token read.
	at int
}

// blankComments also finds any quote that is not closed, so that the methods below meet none.
func (s *scanner) blankComments() {
	var blanked []byte
	blank := func(start, end int) int {
		if blanked == nil {
			blanked = []byte(s.text)
		}
		for i := start; i < end; i++ {
			blanked[i] = ' '
		}
		return end - start
	}
	if strings.HasPrefix(s.text, byteOrderMark) {
		blank(0, len(byteOrderMark))
	}
	for i := 0; i < len(s.text); {
		length, rest := 1, s.text[i:]
		var err error
		switch c := rest[0]; {
		case c == '\'' || c == '"':
			_, length, err = lex.ScanString(rest)
		case c == '`':
			_, length, err = lex.ScanName(rest)
		case c == '-' && strings.HasPrefix(rest, "--"):
			if length = strings.IndexAny(rest, "\r\n"); length < 0 {
				length = len(rest)
			}
			blank(i, i+length)
		case c == '/' && strings.HasPrefix(rest, "/*"):
			length = blank(i, s.commentEnd(i))
		}
		if err != nil {
			s.fail(i, "%v", err)
		}
		i += length
	}
	if s.code = s.text; blanked != nil {
		s.code = string(blanked)
	}
}

// commentEnd lets comments nest, as Spark does.
func (s *scanner) commentEnd(start int) int {
	depth := 0
	for i := start; i+1 < len(s.text); i++ {
		switch s.text[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		}
	}
	s.fail(start, "this comment has no closing */ (a /* inside a comment needs its own)")
	return 0
}

// next is the offset of the next token.
func (s *scanner) next() int {
	i := s.at
	for i < len(s.code) && (s.code[i] == ' ' || s.code[i] == '\n') {
		i++
	}
	if i < len(s.code) && s.code[i] > ' ' && s.code[i] < utf8.RuneSelf {
		return i
	}
	return len(s.code) - len(strings.TrimLeftFunc(s.code[i:], unicode.IsSpace))
}

// peek is the next token's first byte, or 0 at the end.
func (s *scanner) peek() byte {
	if i := s.next(); i < len(s.code) {
		return s.code[i]
	}
	return 0
}

func (s *scanner) atEnd() bool { return s.next() == len(s.code) }

func (s *scanner) atString() bool { return s.peek() == '\'' || s.peek() == '"' }

// word reads an unquoted name, keyword or number, if one is next.
func (s *scanner) word() string {
	start := s.next()
	length := lex.WordLength(s.code[start:])
	if length > 0 {
		s.at = start + length
	}
	return s.code[start : start+length]
}

// accept reads all the keywords of a phrase such as "STORED AS", or none.
func (s *scanner) accept(phrase string) bool {
	if s.peek()&^0x20 != phrase[0] {
		return false
	}
	start := s.at
	for keyword := range strings.SplitSeq(phrase, " ") {
		if !strings.EqualFold(s.word(), keyword) {
			s.at = start
			return false
		}
	}
	return true
}

// sees reports whether one of the phrases is next, and reads nothing.
func (s *scanner) sees(phrases ...string) bool {
	start := s.at
	for _, phrase := range phrases {
		if s.accept(phrase) {
			s.at = start
			return true
		}
	}
	return false
}

func (s *scanner) expect(phrase string) {
	if !s.accept(phrase) {
		s.expected(phrase)
	}
}

func (s *scanner) symbol(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at = s.next() + 1
	return true
}

// list reads items in parentheses.
func (s *scanner) list(item func()) {
	if !s.symbol('(') {
		s.expected(`"("`)
	}
	if s.symbol(')') {
		return
	}
	for item(); s.symbol(','); {
		item()
	}
	if !s.symbol(')') {
		s.expected(`"," or ")"`)
	}
}

func (s *scanner) name(what string) string {
	if s.peek() == '`' {
		start := s.next()
		name, length, _ := lex.ScanName(s.code[start:])
		s.at = start + length
		return name
	}
	start := s.next()
	name := s.word()
	if r, _ := utf8.DecodeRuneInString(s.code[start+len(name):]); name == "" && !s.atString() && !unicode.IsLetter(r) {
		s.expected(what)
	} else if name == "" || r == '-' || r == '$' || unicode.IsLetter(r) {
		s.fail(s.next(), "expected %s; unless it is only ASCII letters, digits and _, put it in backticks", what)
	}
	return name
}

// dottedName reads a name of one or more parts.
func (s *scanner) dottedName(what string) string {
	parts := []string{s.name(what)}
	for s.symbol('.') {
		parts = append(parts, s.name(what))
	}
	return strings.Join(parts, ".")
}

func (s *scanner) names() []string {
	var names []string
	s.list(func() { names = append(names, s.name("a column name")) })
	return names
}

// literal reads one string. A line end in it is "\n" however the file was saved.
func (s *scanner) literal(what string) string {
	if !s.atString() {
		s.expected(what + " in quotes")
	}
	start := s.next()
	value, length, _ := lex.ScanString(s.code[start:])
	s.at = start + length
	if source := s.code[start:s.at]; strings.Contains(source, "\r") {
		value, _, _ = lex.ScanString(lineEnds.Replace(source))
	}
	return value
}

// strings joins strings that follow one another, as both engines do.
func (s *scanner) strings(what string) (string, span) {
	start := s.next()
	parts := []string{s.literal(what)}
	for s.atString() {
		parts = append(parts, s.literal(what))
	}
	return strings.Join(parts, ""), s.since(start)
}

// expression reads SQL up to a comma, a closing parenthesis or one of the phrases, outside any parentheses of its own.
func (s *scanner) expression(enders ...string) string {
	start := s.next()
	for depth := 0; !s.atEnd(); {
		c := s.peek()
		if depth == 0 && (c == ',' || c == ')' || c == ';' || s.at > start && s.sees(enders...)) {
			break
		}
		depth += s.skipToken()
	}
	if s.at <= start {
		s.expected("an expression")
	}
	return strings.ReplaceAll(s.code[start:s.at], "\r\n", "\n")
}

// skipToken passes over any one token, and returns by how much it changes the depth of parentheses.
func (s *scanner) skipToken() int {
	switch {
	case s.atString():
		s.literal("")
	case s.peek() == '`':
		s.name("")
	case s.symbol('('):
		return 1
	case s.symbol(')'):
		return -1
	case s.word() == "":
		s.at = s.next() + 1
	}
	return 0
}

func (s *scanner) since(start int) span { return span{start, s.at} }

func (s *scanner) expected(what string) {
	start := s.next()
	if s.atEnd() {
		s.fail(s.at, "expected %s, but the statement ends", what)
	}
	_, size := utf8.DecodeRuneInString(s.code[start:])
	s.fail(start, "expected %s, found %.40q", what, s.code[start:start+max(size, lex.WordLength(s.code[start:]))])
}

func (s *scanner) fail(offset int, format string, args ...any) {
	before := strings.TrimPrefix(s.text[:offset], byteOrderMark)
	before = lineEnds.Replace(before)
	panic(&Error{
		Line:   strings.Count(before, "\n") + 1,
		Column: utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1,
		Reason: fmt.Sprintf(format, args...),
	})
}
