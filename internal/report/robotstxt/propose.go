package robotstxt

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/robots"
	"pipecrawl/internal/report"
	"pipecrawl/internal/report/traffic"
)

// A rule is a Disallow line, and perhaps Allow lines that spare what is needed.
type rule struct {
	lines  []string
	rules  *robots.Rules
	covers map[*pattern][]string
	saved  int // requests of robots in the logs
}

func newRule(lines ...string) *rule {
	return &rule{lines: lines, rules: rulesOf(lines), covers: map[*pattern][]string{}}
}

func rulesOf(lines []string) *robots.Rules {
	return robots.Parse([]byte("User-agent: *\n"+strings.Join(lines, "\n")), "*")
}

func (r *rule) forbids(target string) bool {
	allowed, _ := r.rules.Check(target)
	return !allowed
}

// A Proposal is the rules to add to a site's robots.txt.
type Proposal struct {
	site     *Site
	patterns []*pattern
	rules    []*rule
	hasLogs  bool
}

var ruleEscapes = strings.NewReplacer("*", "%2A", "$", "%24", "#", "%23")

// candidates returns the paths for rules that forbid a target: its folders, its path with any query, and its parameters.
func candidates(target string) (all []string) {
	route, _, hasQuery := strings.Cut(ruleEscapes.Replace(target), "?")
	segments := strings.Split(route, "/")
	for i := 2; i < len(segments); i++ {
		folder := strings.Join(segments[:i], "/") + "/"
		all = append(all, folder, folder+"*/"+segments[i-1]+"/") // the second is a relative link that repeats itself
		if i > 2 {
			all = append(all, "/"+segments[1]+"/*/"+segments[i-1]+"/", "/*/"+segments[i-1]+"/")
		}
	}
	if number := strings.IndexAny(segments[len(segments)-1], "0123456789"); number > 0 { // /day-2987.html
		all = append(all, route[:len(route)-len(segments[len(segments)-1])+number])
	}
	if !hasQuery {
		return all
	}
	all = append(all, route+"?", path.Dir(route+"x")+"/*?")
	for name := range weburl.Params(ruleEscapes.Replace(target)) {
		all = append(all, route+"?*"+name+"=", "/*?*"+name+"=")
	}
	return slices.DeleteFunc(all, func(rule string) bool { return strings.HasPrefix(rule, "//") })
}

// rulesFor returns the rules for a path. Where files are not known, one that might match some comes with a line that spares them.
func (s *Site) rulesFor(rulePath, target string) []*rule {
	disallow := "Disallow: " + rulePath
	if strings.Contains(rulePath, "?") {
		return []*rule{newRule(disallow)}
	}
	route, _, _ := strings.Cut(target, "?")
	sparing := newRule(disallow, "Allow: "+rulePath+"*.")
	if extension := path.Ext(route); extension != "" {
		sparing = newRule(disallow + "*" + extension)
	}
	if !s.KnowsAssets() {
		return []*rule{sparing}
	}
	return []*rule{newRule(disallow), sparing}
}

// Propose chooses, again and again, the harmless rule that forbids most of what is left of the endless patterns.
func (s *Site) Propose() (*Proposal, error) {
	patterns, err := endlessPatterns(s.crawl, s.origin)
	if err != nil {
		return nil, err
	}
	p, all := &Proposal{site: s, patterns: patterns}, map[string]*rule{}
	for _, pat := range patterns {
		pat.all = len(pat.targets)
		for _, target := range pat.targets {
			for _, rulePath := range candidates(target) {
				for _, r := range s.rulesFor(rulePath, target) {
					all[strings.Join(r.lines, "\n")] = r
				}
			}
		}
	}
	for _, exceptions := range []int{0, mostExceptions} {
		for left := p.ranked(slices.Collect(maps.Values(all))); len(left) > 0; left = p.ranked(left[1:]) {
			if p.tryRule(left[0], exceptions) {
				delete(all, strings.Join(left[0].lines, "\n"))
			}
		}
	}
	return p, nil
}

// ranked drops the rules that forbid under a tenth of any pattern, since those fit only the URLs that the crawl met.
// It puts first the one that forbids most, and of equals the plainest, then the narrowest.
func (p *Proposal) ranked(rules []*rule) []*rule {
	scores := map[*rule]float64{}
	for _, r := range rules {
		clear(r.covers)
		for _, pat := range p.patterns {
			forbidden := slices.DeleteFunc(slices.Clone(pat.targets), func(target string) bool { return !r.forbids(target) })
			if 10*len(forbidden) > pat.all && (len(forbidden) > 1 || pat.all == 1) {
				r.covers[pat] = forbidden
				scores[r] += float64(len(forbidden)) / float64(pat.all)
			}
		}
	}
	rules = slices.DeleteFunc(rules, func(r *rule) bool { return scores[r] == 0 })
	complexity := func(r *rule) int {
		return len(r.lines) + strings.Count(r.lines[0], "*") + strings.Count(r.lines[0], " /*")
	}
	slices.SortFunc(rules, func(a, b *rule) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), complexity(a)-complexity(b), len(b.lines[0])-len(a.lines[0]), slices.Compare(a.lines, b.lines))
	})
	return rules
}

// mostExceptions is how many URLs a rule may spare by name, such as the page of a calendar that the menu links to.
const mostExceptions = 10

// tryRule takes a rule if it does no harm, once it spares at most so many URLs.
func (p *Proposal) tryRule(plain *rule, exceptions int) bool {
	r := plain
	for harm := p.firstHarm(r); harm != nil; harm = p.firstHarm(r) {
		if exceptions--; exceptions < 0 {
			for pat := range plain.covers {
				pat.obstacle = cmp.Or(pat.obstacle, harm)
			}
			return false
		}
		r = newRule(slices.Concat(r.lines, []string{"Allow: " + ruleEscapes.Replace(weburl.Target(harm.URL)) + "$"})...)
	}
	r.covers, p.rules = maps.Clone(plain.covers), append(p.rules, r)
	for pat := range r.covers {
		pat.targets = slices.DeleteFunc(pat.targets, r.forbids)
	}
	return true
}

// firstHarm tries a rule alone, since a group may get only some, and with those before it. The site's own rules do not count.
func (p *Proposal) firstHarm(r *rule) (harm *Harm) {
	lines := slices.Clone(r.lines)
	for _, earlier := range p.rules {
		lines = append(lines, earlier.lines...)
	}
	for _, next := range []*robots.Rules{r.rules, rulesOf(lines)} {
		if harm == nil {
			p.site.harms(new(robots.Rules), next, func(h Harm) bool { harm = &h; return false })
		}
	}
	return harm
}

// Count notes for each rule how many of the robots' requests in the logs it would have saved.
func (p *Proposal) Count(logs traffic.Logs) (notes []string, _ error) {
	site, err := traffic.OpenSite(p.site.crawl)
	if err != nil {
		return nil, err
	}
	p.hasLogs = true
	return site.Each(logs, func(request *traffic.Request) error {
		if request.Robot == "" || request.Origin != p.site.origin {
			return nil
		}
		if i := slices.IndexFunc(p.rules, func(r *rule) bool { return r.forbids(request.Target) }); i >= 0 {
			p.rules[i].saved++
		}
		return nil
	})
}

// Unsolved says of each pattern that stays open why it does.
func (p *Proposal) Unsolved() (notes []string) {
	for _, pat := range p.patterns {
		if 2*len(pat.targets) <= pat.all {
			continue
		}
		why := "no plain rule fits it"
		if h := pat.obstacle; h != nil {
			why = fmt.Sprintf("%q would also forbid %s, %s", h.Rule, weburl.Target(h.URL), h.words())
		}
		notes = append(notes, fmt.Sprintf("%s is endless and stays open: %s", pat.name, why))
	}
	return notes
}

func (h Harm) words() string {
	switch h.Kind {
	case isAsset:
		return "which " + weburl.Target(h.For) + " loads"
	case isWay:
		return "the only way to " + weburl.Target(h.For)
	}
	return "a page of the sitemap"
}

// String puts a harm into one line.
func (h Harm) String() string { return fmt.Sprintf("%s  %s; %s", h.URL, h.words(), h.Rule) }

func (p *Proposal) comments(r *rule) (lines []string) {
	for _, pat := range p.patterns {
		if r.covers[pat] != nil {
			lines = append(lines, comment(pat.name+" is endless: "+pat.proof+"."))
		}
	}
	if p.hasLogs {
		lines = append(lines, comment("This would have saved "+report.Count(r.saved, "request(s) of robots")+" in the logs."))
	}
	return lines
}

func comment(text string) string { return "# " + cli.Printable(weburl.Mask(text)) }

// Text returns the site's robots.txt, with the rules in each group that needs them.
func (p *Proposal) Text() []byte {
	return robots.Extend(p.site.text, func(today *robots.Rules) (lines []string) {
		for _, r := range p.rules {
			if p.isNeeded(r, today) {
				lines = slices.Concat(lines, p.comments(r), r.lines)
			}
		}
		return lines
	})
}

func (p *Proposal) isNeeded(r *rule, today *robots.Rules) bool {
	for _, targets := range r.covers {
		if slices.ContainsFunc(targets, func(target string) bool { allowed, _ := today.Check(target); return allowed }) {
			return true
		}
	}
	return false
}
