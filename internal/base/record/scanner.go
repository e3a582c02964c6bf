package record

import "pipecrawl/internal/base/simd"

// A scanner takes compact JSON apart for the fast paths. It never explains: on
// anything unexpected it sets failed, and the plain path decides.
type scanner struct {
	rest   string
	failed bool
	wide   bool // a string so far may have more than ASCII
	loose  bool // so far there was a space, an empty string or an escape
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

// name allows a space before it, as Python writes.
func (s *scanner) name() string {
	s.take(" ")
	name := s.text()
	s.expect(":")
	return name
}

// ordered reads a URL, and the fields after it for as long as they stand in the order of the table.
func (s *scanner) ordered(r *Record, fields []Field) bool {
	if !s.take(`"url":`) {
		return false
	}
	s.value(r, &fields[0])
	s.following(r, fields[1:])
	return true
}

func (s *scanner) following(r *Record, fields []Field) {
	for i := 0; i < len(fields) && len(s.rest) > len(`,"x`); i++ {
		if f := &fields[i]; s.rest[2] == f.key[2] && s.take(f.key) {
			s.value(r, f)
		}
	}
}

func (s *scanner) value(r *Record, f *Field) {
	if s.take(" ") {
		s.loose = true
	}
	switch f.Type {
	case Text:
		*in[string](r, f) = s.text()
	case Number:
		*in[int](r, f), r.Counted = s.number(), r.Counted || f.marksCounted()
	case Flag:
		*in[bool](r, f) = true
		s.expect("true")
	case Table:
		s.table(in[map[string]string](r, f))
	case List:
		*in[[]string](r, f) = s.list()
	case Object:
		if in[JSON](r, f).UnmarshalJSON(view(s.raw())) != nil {
			s.fail()
		}
	}
}

func (s *scanner) text() string {
	s.expect(`"`)
	rest := s.rest
	if n, ascii := simd.Ordinary(view(rest)); n < len(rest) && rest[n] == '"' {
		s.rest, s.wide, s.loose = rest[n+1:], s.wide || !ascii, s.loose || n == 0
		return rest[:n]
	}
	text, n := appendUnquoted(nil, view(rest[:quotedLength(rest)]))
	if n < 0 {
		s.fail()
		return ""
	}
	s.rest, s.loose = rest[n:], true
	return string(text)
}

// quotedLength measures a string up to its closing quote, so that a short one in a long line is unquoted in little memory.
func quotedLength(s string) int {
	for i := 0; i < len(s); i++ {
		if s[i] == '"' {
			return i + 1
		} else if s[i] == '\\' {
			i++
		}
	}
	return len(s)
}

// raw returns the text up to the comma that ends a value of any type, unchecked.
func (s *scanner) raw() string {
	start := s.rest
	for depth := 0; s.rest != "" && (depth > 0 || s.rest[0] != ','); {
		switch s.rest[0] {
		case '"':
			s.text()
			continue
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		s.rest = s.rest[1:]
	}
	return start[:len(start)-len(s.rest)]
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
		s.take(" ")
		(*m)[name] = s.text()
	}
	s.expect("}")
}

func (s *scanner) list() (list []string) {
	s.expect("[")
	for more := true; more; more = s.take(",") {
		s.take(" ")
		list = append(list, s.text())
	}
	s.expect("]")
	return list
}
