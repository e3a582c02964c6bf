package weburl

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// ScopeOptions say which links a crawl follows. The zero value follows those within each page's own site.
type ScopeOptions struct {
	Sites       []string // URLs as typed
	Subdomains  bool
	Include     []string
	Exclude     []string
	MaxDepth    *int
	StripParams []string
	KeepParams  bool

	sharedSites pflag.SliceValue
}

// Register defines the scope flags. In a tool that also has the client's
// flags, register those first: the two then share --site.
func (o *ScopeOptions) Register(flags *pflag.FlagSet) {
	if site := flags.Lookup("site"); site != nil {
		o.sharedSites, _ = site.Value.(pflag.SliceValue)
	} else {
		flags.StringArrayVar(&o.Sites, "site", nil, "follow links to this `URL`'s site, or to those in @FILE (repeatable; default: the page's own)")
	}
	flags.BoolVar(&o.Subdomains, "subdomains", false, "also follow links to the other hosts of a site's domain")
	flags.StringArrayVar(&o.Include, "include", nil, "follow only URLs in which this `RE` matches (repeatable)")
	flags.StringArrayVar(&o.Exclude, "exclude", nil, "follow no URL in which this `RE` matches (repeatable; wins over --include)")
	flags.Func("max-depth", "follow no link more than `N` hops from a start URL", o.setMaxDepth)
	flags.StringArrayVar(&o.StripParams, "strip-param", nil, "also strip the parameter `NAME`, or all that start as NAME* does, from internal links (repeatable)")
	flags.BoolVar(&o.KeepParams, "keep-params", false, "keep the session and tracking parameters that are stripped by default")
}

func (o *ScopeOptions) setMaxDepth(s string) error {
	n, err := strconv.Atoi(s)
	if err != nil || n < 0 {
		return errors.New("want a whole number, 0 or more")
	}
	o.MaxDepth = &n
	return nil
}

// A Scope classifies links. It is safe for concurrent use.
type Scope struct {
	sites            map[string]bool
	domains          map[string][]string // with the ports of their sites
	stems            []string            // a host in the scope contains one
	subdomains       bool
	include, exclude []*regexp.Regexp
	maxDepth         *int
	strip            parameters
}

// Scope checks the options; an error is one of usage. Expand, which may be
// nil, is cli.Expand: it reads the sites given as @FILE.
func (o *ScopeOptions) Scope(expand func([]string) ([]string, error)) (s *Scope, err error) {
	s = &Scope{subdomains: o.Subdomains, maxDepth: o.MaxDepth, strip: newParameters(o.StripParams, !o.KeepParams)}
	if s.include, err = compile("--include", o.Include); err != nil {
		return nil, err
	}
	if s.exclude, err = compile("--exclude", o.Exclude); err != nil {
		return nil, err
	}
	sites := o.Sites
	if o.sharedSites != nil {
		sites = slices.Concat(sites, o.sharedSites.GetSlice())
	}
	if expand != nil {
		if sites, err = expand(sites); err != nil {
			return nil, fmt.Errorf("--site: %w", err)
		}
	}
	for _, site := range sites {
		url, _, err := Typed(site)
		if err != nil {
			return nil, fmt.Errorf("--site: %w", err)
		}
		s.add(url)
	}
	return s, nil
}

func compile(flag string, patterns []string) ([]*regexp.Regexp, error) {
	var all []*regexp.Regexp
	for _, pattern := range patterns {
		re, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; it takes a regular expression (RE2), not a shell pattern", flag, err)
		}
		all = append(all, re)
	}
	return all, nil
}

func (s *Scope) add(url string) {
	if s.sites == nil {
		s.sites, s.domains = map[string]bool{}, map[string][]string{}
	}
	s.sites[Site(url)] = true
	if domain := Domain(url); !slices.Contains(s.domains[domain], port(url)) {
		s.domains[domain] = append(s.domains[domain], port(url))
		s.stems = append(s.stems, strings.TrimPrefix(domain, "www."))
	}
}

// For returns the scope of the links found at a canonical URL: s itself if it
// names sites, else one whose site is that URL's.
func (s *Scope) For(url string) *Scope {
	if s.sites != nil {
		return s
	}
	own := *s
	own.add(url)
	return &own
}

// Classify takes the canonical URL of a link and the depth that it would have,
// and returns a link record's URL, External and Skip. The URL of a link within
// the domain comes back without session and tracking parameters.
//
// The scope must have sites; see For.
func (s *Scope) Classify(url string, depth int) (stripped string, external bool, skip string) {
	host := Host(url)
	if s.surelyOutbound(host) {
		return url, true, ""
	}
	followed := s.sites[siteOf(host)]
	if !followed {
		ports := s.portsOfDomain(url)
		if ports == nil {
			return url, true, ""
		}
		followed = s.subdomains && slices.Contains(ports, port(url))
	}
	// These words are record's Skip constants; that package imports this one.
	switch url = s.strip.from(url); {
	case !followed:
		skip = "other-host"
	case matches(s.exclude, url), s.include != nil && !matches(s.include, url):
		skip = "excluded"
	case isTrap(url):
		skip = "trap"
	case s.maxDepth != nil && depth > *s.maxDepth:
		skip = "depth"
	}
	return url, false, skip
}

// surelyOutbound recognises most outbound links, of which there are millions, without a look-up.
func (s *Scope) surelyOutbound(host string) bool {
	if len(s.stems) > 8 {
		return false
	}
	for _, stem := range s.stems {
		if strings.Contains(host, stem) {
			return false
		}
	}
	return true
}

// portsOfDomain returns nil for an outbound link. It asks the public suffix
// list only about a host that ends as a site's does.
func (s *Scope) portsOfDomain(url string) []string {
	for name, more := strings.TrimSuffix(Hostname(url), "."), true; more; _, name, more = strings.Cut(name, ".") {
		if s.domains[name] != nil {
			return s.domains[Domain(url)]
		}
	}
	return nil
}

func matches(patterns []*regexp.Regexp, url string) bool {
	return slices.ContainsFunc(patterns, func(re *regexp.Regexp) bool { return re.MatchString(url) })
}
