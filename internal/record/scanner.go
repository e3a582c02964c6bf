package record

import (
	"pipecrawl/internal/simd"
)

// A scanner takes compact JSON apart for the fast paths. It never explains: on
// anything unexpected it sets failed, and the plain path has the last word.
type scanner struct {
	rest   string
	failed bool
	wide   bool // a string so far may have more than ASCII
}

func (s *scanner) fail() { s.rest, s.failed = "", true }

func (s *scanner) take(token string) bool {
	if len(s.rest) < len(token) || s.rest[:len(token)] != token {
		return false
	}
	s.rest = s.rest[len(token):]
	return true
}

func (s *scanner) expect(token string) {
	if !s.take(token) {
		s.fail()
	}
}

// name allows a space on either side, as Python writes.
func (s *scanner) name() string {
	s.take(" ")
	name := s.text()
	s.expect(":")
	s.take(" ")
	return name
}

func (s *scanner) text() string {
	s.expect(`"`)
	return s.opened()
}

// opened reads a string whose opening quote has been taken.
func (s *scanner) opened() string {
	if text, ok := s.unescaped(); ok {
		return text
	}
	rest := s.rest
	text, n := appendUnquoted(nil, view(rest))
	if n < 0 {
		s.fail()
		return ""
	}
	s.rest = rest[n:]
	return string(text)
}

// unescaped is opened for a string without escapes. It takes nothing of any other.
func (s *scanner) unescaped() (text string, ok bool) {
	n, ascii := simd.Ordinary(view(s.rest))
	if n == len(s.rest) || s.rest[n] != '"' {
		return "", false
	}
	text, s.rest, s.wide = s.rest[:n], s.rest[n+1:], s.wide || !ascii
	return text, true
}

// optional returns the string that follows key, if that is next. It must be as Append writes it, without escapes.
func (s *scanner) optional(key string) string {
	if !s.take(key) {
		return ""
	}
	return s.required()
}

func (s *scanner) required() string {
	text, _ := s.unescaped()
	if text == "" {
		s.fail()
	}
	return text
}

func (s *scanner) number() int {
	n, i := 0, 0
	for ; i < len(s.rest) && s.rest[i]-'0' <= 9; i++ {
		n = n*10 + int(s.rest[i]-'0')
	}
	if i == 0 || i > 9 || i > 1 && s.rest[0] == '0' {
		s.fail()
		return 0
	}
	s.rest = s.rest[i:]
	return n
}

func (s *scanner) table(m *map[string]string) {
	if *m == nil {
		*m = map[string]string{}
	}
	s.expect("{")
	for more := true; more; more = s.take(",") {
		name := s.name()
		(*m)[name] = s.text()
	}
	s.expect("}")
}
