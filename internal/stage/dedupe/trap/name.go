package trap

import (
	"slices"
	"strings"

	"pipecrawl/internal/base/weburl"
)

const (
	mostSegments = 4  // after the first; deeper paths have one shape
	mostNames    = 12 // of parameters; longer queries have one shape
	longestName  = 40 // of a segment or parameter that is spelled out
	tokenLength  = 16 // the least that a session id has
	anyDeeper    = "/**"
	anyQuery     = "?*"
)

// roles are words that say what kind of page follows. Other segments are
// masked, since a trap could make any number of shapes out of them.
var roles = []string{
	"archive", "article", "calendar", "category", "filter", "item", "list",
	"p", "page", "post", "product", "search", "tag", "thread", "topic",
}

// nameOf returns the shape of a URL, such as "example.com/shop/*/#?colour&size".
func nameOf(url string) string {
	path, query, _ := strings.Cut(weburl.Target(url), "?")
	name := append(make([]byte, 0, 128), weburl.Site(url)...)
	parameters, session := parametersOf(query)
	if session != "" {
		return string(name) + anyDeeper + "?" + session
	}
	name = appendPath(name, strings.TrimPrefix(path, "/"), query != "")
	if len(parameters) > mostNames {
		return string(name) + anyQuery
	}
	for i, p := range parameters {
		name = append(append(name, "?&"[min(i, 1)]), p...)
	}
	return string(name)
}

func appendPath(name []byte, path string, hasQuery bool) []byte {
	first, rest, folder := strings.Cut(path, "/")
	if folder && isLanguage(first) {
		name = append(name, "/{lang}"...)
		first, rest, _ = strings.Cut(rest, "/")
	}
	name = append(name, '/')
	if word, numbered := stem(first); numbered {
		name = append(append(name, word...), '#')
	} else if word != first || len(first) > longestName || first != "" && rest == "" && !hasQuery {
		name = append(name, '*') // random, or one of the many pages at the top of a site
	} else {
		name = append(name, first...)
	}
	for n, spelled := 0, 0; rest != ""; n++ {
		if n == mostSegments {
			return append(name, anyDeeper...)
		}
		first, rest, _ = strings.Cut(rest, "/")
		mask := maskOf(first, spelled < 2)
		if len(mask) > 1 {
			spelled++
		}
		name = append(append(name, '/'), mask...)
	}
	return name
}

func maskOf(segment string, spell bool) string {
	word, numbered := stem(segment)
	role := spell && slices.Contains(roles, strings.TrimRight(word, "-_s"))
	switch {
	case numbered && word == "":
		return "#"
	case numbered && role:
		return word + "#"
	case role && word == segment:
		return word
	}
	return "*"
}

// stem returns what stands before a segment's first digit. Numbered says that
// this is at most one word, and that the rest is a number or date, with or
// without a file's extension.
func stem(segment string) (word string, numbered bool) {
	i := 0
	for i < len(segment) && !isDigit(rune(segment[i])) {
		i++
	}
	if i == len(segment) {
		return segment, false
	}
	word = segment[:i]
	rest := strings.TrimLeft(segment[i:], "0123456789-_")
	oneWord := i <= longestName && !strings.ContainsFunc(strings.TrimRight(word, "-_"), notLetter)
	return word, oneWord && (rest == "" || rest[0] == '.')
}

func isLanguage(segment string) bool {
	language, region, _ := strings.Cut(segment, "-")
	return len(language) == 2 && len(region) <= 4 && !strings.ContainsFunc(language+region, notLetter)
}

// parametersOf returns a query's names, sorted, or else the one that holds a session id.
func parametersOf(query string) (names []string, session string) {
	for query != "" && len(names) <= mostNames {
		var pair string
		pair, query, _ = strings.Cut(query, "&")
		name, value, named := strings.Cut(pair, "=")
		if word, numbered := stem(name); !named || len(name) > longestName || word != name && !numbered {
			name = "*"
		} else if numbered {
			name = word + "#"
		}
		if isSession(name, value) {
			return nil, name
		}
		if i, found := slices.BinarySearch(names, name); !found {
			names = slices.Insert(names, i, name)
		}
	}
	return names, ""
}

func isSession(name, value string) bool {
	name = strings.ToLower(name)
	if name == "sid" || strings.Contains(name, "sess") {
		return true
	}
	return len(value) >= tokenLength && name != "id" && strings.Trim(value, "0123456789abcdefABCDEF") == ""
}

func isDigit(r rune) bool   { return '0' <= r && r <= '9' }
func notLetter(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' }
