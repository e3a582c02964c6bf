package robots

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/dev/testbin"
)

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestCases(t *testing.T) {
	var file string
	for line := range strings.Lines(string(readFile(t, "testdata/cases.txt"))) {
		switch words := strings.Fields(line); {
		case len(words) == 0 || line[0] == '#':
		case line[0] != '\t':
			file = line
		case !holds(Parse([]byte(strings.ReplaceAll(file, "|", "\n")), "bot"), words[0], words[1:]):
			t.Errorf("%swant:%s", file, line)
		}
	}
}

func holds(r *Rules, claim string, args []string) bool {
	switch claim {
	case "delay":
		return r.Delay.String() == args[0]
	case "sitemaps":
		return slices.Equal(r.Sitemaps, args)
	case "allows", "forbids":
		return !slices.ContainsFunc(args, func(target string) bool {
			allowed, _ := r.Check(target)
			return allowed != (claim == "allows")
		})
	}
	return false
}

func TestGooglesCases(t *testing.T) {
	for line := range bytes.Lines(readFile(t, testbin.Shared(t, "robotstxt/cases.jsonl"))) {
		var c struct {
			Text    []byte `json:"robots_b64"`
			Agent   string `json:"user_agent"`
			URL     string
			Allowed bool
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if allowed, rule := Parse(c.Text, c.Agent).Check(weburl.Target(c.URL)); allowed != c.Allowed {
			t.Errorf("%q: %s for %s: allowed is %v by %q", c.Text, c.URL, c.Agent, allowed, rule)
		}
	}
}

func TestCheckNamesTheRuleInAnyEncoding(t *testing.T) {
	text := []byte("User-agent: *\r\nDisallow: /\r\n  disallow: /é # why\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	for _, file := range [][]byte{text, wide} {
		if allowed, rule := Parse(file, "bot").Check("/%C3%A9/x"); allowed || rule != "disallow: /é" {
			t.Errorf("%q: got %v, %q", file, allowed, rule)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	head, tail := "User-agent: *\n#", "\nDisallow: /in\nDisallow: /"
	text := head + strings.Repeat("x", MaxSize-len(head+tail)) + tail + "cut\nDisallow: /out\n"
	r := Parse([]byte(text), "bot")
	if !holds(r, "forbids", []string{"/in"}) || !holds(r, "allows", []string{"/", "/cut", "/out"}) {
		t.Errorf("rules: %v", r.rules)
	}
}

// A matcher that backtracks would not finish this.
func TestManyStars(t *testing.T) {
	r := Parse([]byte("User-agent: *\nDisallow: /"+strings.Repeat("*a", 500)+"*b*$"), "bot")
	path := "/" + strings.Repeat("a", 4000)
	if !holds(r, "allows", []string{path}) || !holds(r, "forbids", []string{path + "b"}) {
		t.Error("wrong verdict")
	}
}

func FuzzParse(f *testing.F) {
	for line := range strings.Lines(string(readFile(f, "testdata/cases.txt"))) {
		if strings.Contains(line, "|") {
			f.Add([]byte(strings.ReplaceAll(line, "|", "\n")), "/a")
		}
	}
	f.Fuzz(func(t *testing.T, text []byte, target string) {
		r := Parse(text, "bot")
		if allowed, rule := r.Check(target); !allowed && rule == "" {
			t.Error("forbidden by no rule")
		}
		if r.Delay < 0 || r.Delay > maxDelay {
			t.Errorf("delay %v", r.Delay)
		}
	})
}

func FuzzMatchEqualsRegexp(f *testing.F) {
	f.Add("/*a*ab$", "/aab")
	f.Add("/a**$", "/a")
	f.Add("/%2a$é*%", "/*$%c3%a9%25")
	f.Fuzz(func(t *testing.T, pattern, target string) {
		body, anchored := strings.CutSuffix(pattern, "$")
		literals := strings.Split(body, "*")
		for i := range literals {
			literals[i] = regexp.QuoteMeta(normalize(literals[i]))
		}
		expr := "^" + strings.Join(literals, ".*")
		if anchored {
			expr += "$"
		}
		r, target := newRule("", pattern, true), normalize(target)
		if got, want := r.matches(target), regexp.MustCompile(expr).MatchString(target); got != want {
			t.Errorf("%q on %q: got %v", pattern, target, got)
		}
	})
}
