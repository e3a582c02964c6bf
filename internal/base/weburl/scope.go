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
	Sites        []string // URLs as typed
	Subdomains   bool
	Include      []string
	Exclude      []string
	Under        []string // paths as typed
	RestOutbound bool
	MaxDepth     *int
	StripParams  []string
	KeepParams   bool

	sharedSites pflag.SliceValue
	preview     pflag.Value
}

// Register defines the scope flags. In a tool that also has the client's
// flags, register those first: the two then share --site and --preview.
func (o *ScopeOptions) Register(flags *pflag.FlagSet) {
	if site := flags.Lookup("site"); site != nil {
		o.sharedSites, _ = site.Value.(pflag.SliceValue)
	} else {
		flags.StringArrayVar(&o.Sites, "site", nil, "follow links to this `URL`'s site, or to those in @FILE (repeatable; default: the page's own)")
	}
	if flags.Lookup("preview") == nil {
		flags.String("preview", "", PreviewHelp)
	}
	o.preview = flags.Lookup("preview").Value
	flags.BoolVar(&o.Subdomains, "subdomains", false, "also follow links to the other hosts of a site's domain")
	flags.StringArrayVar(&o.Include, "include", nil, "follow only URLs in which this `RE` matches, or any line of @FILE (repeatable)")
	flags.StringArrayVar(&o.Exclude, "exclude", nil, "follow no URL in which this `RE` matches, or any line of @FILE (repeatable; wins over --include)")
	flags.StringArrayVar(&o.Under, "under", nil, "follow links only below this `PATH`; other pages of the site that they link to are checked, but not read (repeatable)")
	flags.BoolVar(&o.RestOutbound, "rest-outbound", false, "count what is not below --under as outbound")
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
	under            []string // paths without their last slash
	restOutbound     bool
	maxDepth         *int
	strip            parameters
	preview          Preview // of the first site
}

// ReadPatterns replaces each @FILE of --include and --exclude by its lines. Expand is cli.Expand.
func (o *ScopeOptions) ReadPatterns(expand func([]string) ([]string, error)) error {
	const hint = `a pattern that begins with @ is written \@`
	include, err := expand(o.Include)
	if err != nil {
		return fmt.Errorf("--include: %w; %s", err, hint)
	}
	if len(include) == 0 && len(o.Include) > 0 { // every URL would be followed
		return fmt.Errorf("--include: %s holds no pattern", o.Include[0])
	}
	exclude, err := expand(o.Exclude)
	if err != nil {
		return fmt.Errorf("--exclude: %w; %s", err, hint)
	}
	o.Include, o.Exclude = include, exclude
	return nil
}

// Scope checks the options; an error is one of usage. Expand, which may be
// nil, is cli.Expand: it reads the sites and patterns given as @FILE.
func (o *ScopeOptions) Scope(expand func([]string) ([]string, error)) (s *Scope, err error) {
	s = &Scope{subdomains: o.Subdomains, restOutbound: o.RestOutbound, maxDepth: o.MaxDepth, strip: newParameters(o.StripParams, !o.KeepParams)}
	patterns := *o
	if expand != nil {
		if err := patterns.ReadPatterns(expand); err != nil {
			return nil, err
		}
	}
	if s.include, err = compile("--include", patterns.Include); err != nil {
		return nil, err
	}
	if s.exclude, err = compile("--exclude", patterns.Exclude); err != nil {
		return nil, err
	}
	for _, typed := range o.Under {
		path, err := underPath(typed)
		if err != nil {
			return nil, fmt.Errorf("--under: %w", err)
		}
		s.under = append(s.under, path)
	}
	if o.preview != nil {
		if s.preview, err = ParsePreview(o.preview.String(), ""); err != nil {
			return nil, fmt.Errorf("--preview: %w", err)
		}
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

// underPath takes a path with or without its slashes, or a whole URL.
func underPath(typed string) (string, error) {
	ref := strings.TrimFunc(typed, isBlank)
	if ref == "" || strings.ContainsAny(ref, "?#*") {
		return "", fmt.Errorf("%.80q is not a path such as /docs/; --include takes a pattern", typed)
	}
	url, err := Resolve("http://site/", ref)
	if err != nil {
		return "", fmt.Errorf("%.80q is %w", typed, err)
	}
	return unescape(strings.TrimSuffix(Target(url), "/")), nil
}

func compile(flag string, patterns []string) ([]*regexp.Regexp, error) {
	var all []*regexp.Regexp
	for _, pattern := range patterns {
		if pattern == "" {
			return nil, fmt.Errorf("%s: the pattern is empty, and would match every URL", flag)
		}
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
	s.sites[Site(url)], s.preview = true, s.preview.At(url)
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

// A Link is where one leads, in the words of a link record.
type Link struct {
	URL      string
	External bool
	Skip     string
	Check    bool // it is not below --under
}

// Classify is Link for a list of pages, in which one that is not below --under is excluded.
func (s *Scope) Classify(url string, depth int) (stripped string, external bool, skip string) {
	link := s.Link(url, depth)
	if link.Check {
		link.Skip = "excluded"
	}
	return link.URL, link.External, link.Skip
}

// Link takes the canonical URL of a link and the depth that it would have. The
// URL of a link within the domain comes back without session and tracking parameters.
//
// The scope must have sites; see For.
func (s *Scope) Link(url string, depth int) Link {
	url = s.preview.Public(url)
	host, outbound := Host(url), Link{URL: url, External: true}
	if s.surelyOutbound(host) {
		return outbound
	}
	followed := s.sites[siteOf(host)]
	if !followed {
		ports := s.portsOfDomain(url)
		if ports == nil {
			return outbound
		}
		followed = s.subdomains && slices.Contains(ports, port(url))
	}
	// These words are record's Skip constants; that package imports this one.
	document, route := CutRoute(url)
	link := Link{URL: s.strip.from(document) + route}
	url = link.URL
	switch {
	case !followed:
		link.Skip = "other-host"
	case s.restOutbound && !s.IsUnder(url):
		return outbound
	case matches(s.exclude, url), s.include != nil && !matches(s.include, url):
		link.Skip = "excluded"
	case isTrap(url):
		link.Skip = "trap"
	case s.maxDepth != nil && depth > *s.maxDepth:
		link.Skip = "depth"
	default:
		link.Check = !s.IsUnder(url)
	}
	return link
}

// IsUnder reports whether a URL's path is one of --under or lies below one. Without that option, all do.
func (s *Scope) IsUnder(url string) bool {
	if s.under == nil {
		return true
	}
	path, _, _ := strings.Cut(Target(Document(url)), "?")
	path = unescape(path)
	return slices.ContainsFunc(s.under, func(under string) bool {
		rest, ok := strings.CutPrefix(path, under)
		return ok && (rest == "" || rest[0] == '/')
	})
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
