// Package robots owns the meaning of a robots.txt file, by RFC 9309. It does no I/O.
//
// Crawl-delay and Sitemap values go through temoto/robotstxt. Groups and path
// rules are read here, because version 1.1.2 of that library departs from the RFC:
//
//   - It matches a rule with * or $ anywhere in the path, ranks it by the length of its regular
//     expression, and gives a tie to the first rule.
//   - It ignores "Disallow: *", and compares escapes as they are spelled.
//   - It applies "User-agent: bo" to bot, but not "User-agent: bot/1.0".
//   - It drops a group without rules, ends a group at Crawl-delay, and fails a file for one bad line.
package robots

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is how much of a file counts (RFC 9309, section 2.5).
const MaxSize = 500 << 10

// Rules is what a robots.txt says to one agent. The zero value allows all.
type Rules struct {
	Delay    time.Duration // from Crawl-delay
	Sitemaps []string      // in the file's order; they may be relative

	rules []rule // the one that takes precedence comes first
}

// Parse reads the first MaxSize bytes of text for the agent with that product
// token. It skips a line that it cannot read.
func Parse(text []byte, agent string) *Rules {
	p := parser{agent: token(agent)}
	for line := range strings.FieldsFuncSeq(decode(text), isLineEnd) {
		p.read(line)
	}
	r := &p.everyone
	if p.named {
		r = &p.own
	}
	slices.SortStableFunc(r.rules, precedence)
	return &Rules{Delay: r.Delay, Sitemaps: p.sitemaps, rules: r.rules}
}

// Check reports whether target, a path and query, may be requested, and the
// line that says so, such as "Disallow: /private". It is "" if none matches.
func (r *Rules) Check(target string) (allowed bool, rule string) {
	if len(r.rules) == 0 || target == "/robots.txt" {
		return true, ""
	}
	target = normalize(cmp.Or(target, "/"))
	for i := range r.rules {
		if r.rules[i].matches(target) {
			return r.rules[i].allow, r.rules[i].line
		}
	}
	return true, ""
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }

// decode drops a line that the size limit cuts: the start of a rule covers more than the rule.
func decode(text []byte) string {
	if len(text) >= MaxSize {
		text = text[:bytes.LastIndexFunc(text[:MaxSize], isLineEnd)+1]
	}
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // neither decoder fails
	return string(text)
}

// An audience says whether a line applies to the agent by name, to "*", or to both.
type audience struct{ own, everyone bool }

// A parser gathers the agent's own groups and the "*" groups in one pass.
//
// Only a path rule ends a group's list of agents (section 2.2.4). A
// Crawl-delay, which the RFC does not define, is for the agents just above it.
type parser struct {
	agent         string
	named         bool // some group names the agent
	own, everyone Rules
	sitemaps      []string

	group, above          audience
	afterRule, afterDelay bool
}

func (p *parser) read(line string) {
	line, _, _ = strings.Cut(line, "#")
	line = strings.TrimSpace(line)
	key, value := split(line)
	if slices.Contains(disallowKeys, key) {
		p.addRule(line, value, false)
	}
	switch key {
	case "useragent":
		p.addAgent(value)
	case "allow":
		p.addRule(line, value, true)
	case "crawldelay":
		p.afterDelay = true
		p.addTo(p.above, func(r *Rules) { r.Delay = max(r.Delay, crawlDelay(value)) })
	case "sitemap":
		p.sitemaps = append(p.sitemaps, sitemapURLs(value)...)
	}
}

var disallowKeys = []string{"disallow", "dissallow", "disalow", "dissalow"}

var keySeparators = strings.NewReplacer("-", "", "_", "", " ", "", "\t", "")

// split returns a line's key, in lower case and as one word, and its value.
func split(line string) (key, value string) {
	key, value, found := strings.Cut(line, ":")
	if !found {
		if words := strings.Fields(line); len(words) == 2 { // the colon was forgotten
			key, value = words[0], words[1]
		} else {
			return "", ""
		}
	}
	return keySeparators.Replace(strings.ToLower(key)), strings.TrimSpace(value)
}

func (p *parser) addAgent(value string) {
	if p.afterRule {
		p.group = audience{}
	}
	if p.afterRule || p.afterDelay {
		p.above = audience{}
	}
	p.afterRule, p.afterDelay = false, false
	switch name := token(value); {
	case name == "*":
		p.group.everyone, p.above.everyone = true, true
	case name != "" && name == p.agent:
		p.group.own, p.above.own, p.named = true, true, true
	}
}

func (p *parser) addRule(line, pattern string, allow bool) {
	p.afterRule = true
	if pattern != "" {
		p.addTo(p.group, func(r *Rules) { r.rules = append(r.rules, newRule(line, pattern, allow)) })
	}
}

func (p *parser) addTo(to audience, add func(*Rules)) {
	if to.own {
		add(&p.own)
	}
	if to.everyone {
		add(&p.everyone)
	}
}

// token returns the product token that starts an agent's name: "bot" for "Bot/1.0".
func token(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	if end := strings.IndexAny(name, " \t/(;,"); end >= 0 {
		name = name[:end]
	}
	if name == "*" {
		return name
	}
	return strings.TrimRight(name, "*")
}
