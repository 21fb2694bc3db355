package iceberg

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"terraform-provider-metastore/internal/sql/hivetype"
	"terraform-provider-metastore/internal/sql/lex"
)

// scanner reads the tokens of types and terms. It keeps its first fault, and finds no token after that.
type scanner struct {
	text  string
	at    int
	fault *hivetype.Error
}

func (s *scanner) fail(offset int, format string, args ...any) {
	if s.fault == nil {
		s.fault = &hivetype.Error{Offset: offset, Character: utf8.RuneCountInString(s.text[:offset]) + 1, Reason: fmt.Sprintf(format, args...)}
	}
}

func (s *scanner) err() error {
	if s.fault == nil {
		return nil
	}
	return s.fault
}

// next is the offset of the next token.
func (s *scanner) next() int {
	if s.fault != nil {
		return len(s.text)
	}
	return len(s.text) - len(strings.TrimLeftFunc(s.text[s.at:], unicode.IsSpace))
}

func (s *scanner) rest() string { return s.text[s.next():] }

func (s *scanner) expected(what string) {
	if s.rest() == "" {
		s.fail(s.next(), "expected %s, but the text ends", what)
	} else {
		s.fail(s.next(), "expected %s, found %.20q", what, s.rest())
	}
}

// end returns the first fault, which may be that more text follows.
func (s *scanner) end() error {
	if s.rest() != "" {
		s.expected("nothing more")
	}
	return s.err()
}

func (s *scanner) word() string {
	word := s.rest()[:lex.WordLength(s.rest())]
	if word != "" {
		s.at = s.next() + len(word)
	}
	return word
}

// accept reads all the keywords of a phrase, or none.
func (s *scanner) accept(phrase string) bool {
	start := s.at
	for keyword := range strings.SplitSeq(phrase, " ") {
		if !strings.EqualFold(s.word(), keyword) {
			s.at = start
			return false
		}
	}
	return true
}

func (s *scanner) symbol(symbol string) bool {
	found := strings.HasPrefix(s.rest(), symbol)
	if found {
		s.at = s.next() + len(symbol)
	}
	return found
}

func (s *scanner) expect(symbol string) {
	if !s.symbol(symbol) {
		s.expected(`"` + symbol + `"`)
	}
}

func (s *scanner) quoted(scan func(string) (string, int, error)) string {
	start := s.next()
	value, length, err := scan(s.rest())
	if err != nil {
		s.fail(start, "%v", err)
	}
	s.at = start + length
	return value
}

func (s *scanner) name() string {
	if strings.HasPrefix(s.rest(), "`") {
		return s.quoted(lex.ScanName)
	}
	name := s.word()
	if r, _ := utf8.DecodeRuneInString(s.text[s.at:]); name == "" || r == '-' || unicode.IsLetter(r) {
		s.expected("a name, in backticks unless it is only ASCII letters, digits and _")
	}
	return name
}

func (s *scanner) path() fieldPath {
	path := fieldPath{s.name()}
	for s.symbol(".") {
		path = append(path, s.name())
	}
	return path
}
