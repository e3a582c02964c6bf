package folder

import (
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
)

// rulesFile has a rule a line, as Netlify reads it: FROM [NAME=VALUE...] TO [STATUS[!]] [CONDITION...]
const rulesFile = "_redirects"

type rule struct {
	from   []string // the segments of a path; ":name" takes any one, and a last "*" the rest
	site   string   // "" is any
	query  []string
	to     string
	status int
	forced bool // it holds even where there is a file
}

// readRules passes over what the host would not apply to a crawler: a line that is no rule, and one with conditions.
func readRules(dir string) (rules []rule, _ error) {
	lines, err := record.ReadLines(filepath.Join(dir, rulesFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, line := range lines {
		line, _, _ = strings.Cut(line, " #")
		if r, ok := parseRule(strings.Fields(line)); ok {
			rules = append(rules, r)
		}
	}
	return rules, err
}

func isDestination(word string) bool {
	return strings.HasPrefix(word, "/") || strings.HasPrefix(word, "http://") || strings.HasPrefix(word, "https://")
}

func parseRule(words []string) (r rule, ok bool) {
	if len(words) < 2 || !isDestination(words[0]) {
		return r, false
	}
	from, rest := words[0], words[1:]
	if !strings.HasPrefix(from, "/") {
		r.site, from = weburl.Origin(from), weburl.Target(from)
	}
	for len(rest) > 1 && !isDestination(rest[0]) {
		r.query, rest = append(r.query, rest[0]), rest[1:]
	}
	r.from, r.to, r.status = segments(from), rest[0], http.StatusMovedPermanently
	if len(rest) > 1 {
		var status string
		status, r.forced = strings.CutSuffix(rest[1], "!")
		r.status, _ = strconv.Atoi(status)
	}
	return r, isDestination(r.to) && r.status >= http.StatusOK && len(rest) <= 2
}

func segments(path string) []string {
	return strings.FieldsFunc(path, func(c rune) bool { return c == '/' })
}

// match returns the values of a rule's placeholders, or nil if it is not for a canonical URL.
func (r *rule) match(canonical string) map[string]string {
	path, query, _ := strings.Cut(weburl.Target(canonical), "?")
	asked, values := segments(path), map[string]string{}
	if r.site != "" && r.site != weburl.Origin(canonical) {
		return nil
	}
	for i, want := range r.from {
		prefix, takesRest := strings.CutSuffix(want, "*")
		switch rest := strings.Join(asked[min(i, len(asked)):], "/"); {
		case takesRest && strings.HasPrefix(rest, prefix):
			if rest != "" && strings.HasSuffix(path, "/") {
				rest += "/"
			}
			values[":splat"], asked = rest[len(prefix):], r.from
		case i >= len(asked):
			return nil
		case strings.HasPrefix(want, ":"):
			values[want] = asked[i]
		case unescape(want) != unescape(asked[i]):
			return nil
		}
	}
	params, _ := url.ParseQuery(query) // what it can read
	for _, pair := range r.query {
		name, want, _ := strings.Cut(pair, "=")
		if !params.Has(name) || !strings.HasPrefix(want, ":") && want != params.Get(name) {
			return nil
		}
		values[want] = url.QueryEscape(params.Get(name))
	}
	if len(asked) != len(r.from) {
		return nil
	}
	return values
}

var placeholder = regexp.MustCompile(`:[A-Za-z]\w*`)

// destination returns where a rule sends a canonical URL, as it is written, or "" if the rule is not for that URL.
func (r *rule) destination(canonical string) string {
	values := r.match(canonical)
	if values == nil {
		return ""
	}
	to := placeholder.ReplaceAllStringFunc(r.to, func(name string) string {
		if value, known := values[name]; known {
			return value
		}
		return name
	})
	if _, query, has := strings.Cut(canonical, "?"); has && r.query == nil && !strings.ContainsAny(to, "?#") {
		to += "?" + query
	}
	return to
}
