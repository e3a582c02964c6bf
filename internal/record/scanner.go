package record

import (
	"encoding/binary"

	"pipecrawl/internal/simd"
)

// A scanner takes compact JSON apart for decodeFast. It never explains: on
// anything unexpected it sets failed, and the plain path has the last word.
type scanner struct {
	rest   string
	failed bool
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
	rest, i := s.rest, 0
	for n := 8; n == 8 && i+8 <= len(rest); i += n {
		n = ordinary(binary.LittleEndian.Uint64(view(rest)[i:]))
	}
	for i < len(rest) && !simd.Special(rest[i]) {
		i++
	}
	if i < len(rest) && rest[i] == '"' {
		s.rest = rest[i+1:]
		return rest[:i]
	}
	text, n := appendUnquoted(nil, view(rest))
	if n < 0 {
		s.fail()
		return ""
	}
	s.rest = rest[n:]
	return string(text)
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
