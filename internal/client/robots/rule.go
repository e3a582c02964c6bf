package robots

import (
	"cmp"
	"encoding/hex"
	"strings"
)

// A rule is one Allow or Disallow line.
type rule struct {
	line     string
	allow    bool
	literals []string // what stands between the pattern's stars, normalized
	anchored bool     // the pattern ends in "$"
	length   int
}

func newRule(line, pattern string, allow bool) rule {
	r := rule{line: line, allow: allow}
	pattern, r.anchored = strings.CutSuffix(pattern, "$")
	if r.anchored {
		r.length++
	}
	r.literals = strings.Split(pattern, "*")
	r.length += len(r.literals) - 1
	for i, literal := range r.literals {
		r.literals[i] = normalize(literal)
		r.length += len(r.literals[i])
	}
	return r
}

// precedence puts the longer rule first, and of two as long, Allow (section 2.2.2).
func precedence(a, b rule) int {
	switch {
	case a.length != b.length || a.allow == b.allow:
		return cmp.Compare(b.length, a.length)
	case a.allow:
		return -1
	}
	return 1
}

// matches never backtracks: the earliest place for a literal leaves the most for those after it.
func (r *rule) matches(target string) bool {
	rest, ok := strings.CutPrefix(target, r.literals[0])
	if !ok {
		return false
	}
	floating := r.literals[1:]
	if r.anchored {
		if len(floating) == 0 {
			return rest == ""
		}
		last := len(floating) - 1
		rest, ok = strings.CutSuffix(rest, floating[last])
		if !ok {
			return false
		}
		floating = floating[:last]
	}
	for _, literal := range floating {
		_, rest, ok = strings.Cut(rest, literal)
		if !ok {
			return false
		}
	}
	return true
}

// normalize gives one spelling to all that name the same path: unreserved
// characters plain, delimiters as they came, and the rest escaped in upper
// case. That includes "*" and "$", which a rule can only name in that way.
func normalize(s string) string {
	out := make([]byte, 0, len(s)+16)
	for i := 0; i < len(s); i++ {
		c, escaped := unescape(s[i:])
		if escaped {
			i += 2
		}
		if unreserved(c) || !escaped && strings.IndexByte("/?:@!&()+,;=", c) >= 0 {
			out = append(out, c)
		} else {
			out = appendEscape(out, c)
		}
	}
	return string(out)
}

// unescape returns the first byte that s stands for, and whether it is written as %XX.
func unescape(s string) (c byte, escaped bool) {
	if s[0] == '%' && len(s) >= 3 {
		if b, err := hex.DecodeString(s[1:3]); err == nil {
			return b[0], true
		}
	}
	return s[0], false
}

func appendEscape(out []byte, c byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(out, '%', digits[c>>4], digits[c&15])
}

func unreserved(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' ||
		c == '-' || c == '.' || c == '_' || c == '~'
}
