package traffic

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"maps"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/action"
	"pipecrawl/internal/report"
	"pipecrawl/internal/result"
	"pipecrawl/internal/stage/visits"
	"pipecrawl/internal/store/sortedset"
)

// The audit's checks that go by logs.
const (
	VisitedDead   = "visited-dead"
	VisitedOrphan = "visited-orphan"
	NeverVisited  = "never-visited"
)

// A Finding is a URL that one of them reports.
type Finding struct {
	Check, URL, Detail string
	Referrer           string `json:",omitempty"` // the one that sent most visitors

	requests int
}

const (
	mostFindings  = 10_000 // of URLs that were visited: those with most requests
	mostReferrers = 100    // that are counted for one URL
)

// guessed matches what scanners try on every site, and what programs ask for unbidden.
var guessed = regexp.MustCompile(`(?i)/\.|/(wp-(login|admin|config|includes|content/plugins)|xmlrpc|phpmyadmin|pma|phpinfo|cgi-bin|actuator|vendor/phpunit|` +
	`admin(er|istrator)?|boaform|owa|autodiscover|server-status|shell|config|backup|dump)\b[^/]*(/|$)|\.(env|sql|bak|old|ini|ya?ml|log|sh|map)(\?|$)|` +
	`^/(favicon|apple-touch-icon|robots\.txt|(app-)?ads\.txt|llms|humans\.txt|security\.txt|sitemap|browserconfig\.xml)`)

// A finder sorts the requests that may be findings. Under each URL it has the time, a letter and the referrer.
type finder struct {
	site   *Site
	sorted *sortedset.Sorter
}

// What a request shows of its URL.
const (
	answered = 'a'
	missed   = 'm' // by someone who had a reason to ask
	moved    = 'r'
)

func newFinder(s *Site) *finder {
	return &finder{s, sortedset.NewSorter(sortMemory, s.crawl.TempDir())}
}

func (f *finder) close() { _ = f.sorted.Close() } // only scratch space

func (f *finder) note(r *Request) error {
	isRead := r.Method == http.MethodGet || r.Method == http.MethodHead
	if r.Robot == visits.Own || r.Agent != "" && r.Agent == f.site.crawl.Settings.UserAgent || !isRead {
		return nil
	}
	url, works := r.URL, r.Status/100 == 2 || r.Status == http.StatusNotModified
	plain, _, hasQuery := strings.Cut(url, "?")
	page := f.site.urls[maphash.String(seed, plain)]
	isVariant := hasQuery && page != nil && works // a known page with further parameters
	switch {
	case r.known != nil:
		r.known.visited = true
	case isVariant:
		page.visited = true
		return nil
	default:
		url = withoutValues(url)
	}
	var shows byte
	switch {
	case r.Kind == Dead && isGone(r.Status) && f.hadReason(r):
		shows = missed
	case r.Kind == Redirect && r.known == nil:
		shows = moved
	case works && (r.known == nil && r.Kind != Endless || r.Kind == Page && r.known.orphan):
		shows = answered
	default:
		return nil
	}
	if shows == answered && (r.excluded || r.Kind != Unknown && r.Kind != Page || guessed.MatchString(r.Target) || action.InURL(r.URL)) {
		shows = moved // it is not dead, but no orphan either
	}
	return f.sorted.Add([]byte(url), fmt.Appendf(nil, "%011d%c%s", r.At.Unix(), shows, f.referrer(r)))
}

// hadReason tells a visitor from a scanner: the site links to the URL, another page does, or a search engine remembers it.
func (f *finder) hadReason(r *Request) bool {
	if r.known != nil {
		return true
	}
	return !guessed.MatchString(r.Target) && (visits.Purpose(r.Robot) == visits.Search || f.referrer(r) != "")
}

// referrer is "" for one that scanners make up: the URL itself, a bare address, or a home page that has no such link.
func (f *finder) referrer(r *Request) string {
	if r.From == "" {
		return ""
	}
	from, err := weburl.Parse(r.From)
	if err != nil || from == r.URL {
		return ""
	}
	if f.site.urls[maphash.String(seed, from)] != nil {
		if r.known == nil && weburl.Target(from) == "/" && r.Kind != Asset {
			return ""
		}
		return from
	}
	if _, err := netip.ParseAddr(weburl.Hostname(from)); err == nil && f.site.rules[weburl.Origin(from)] == nil {
		return ""
	}
	return withoutValues(from)
}

// withoutValues keeps the names of a URL's parameters. What stands alone in a query may be a secret too.
func withoutValues(url string) string {
	plain, _, hasQuery := strings.Cut(url, "?")
	plain, _, _ = strings.Cut(plain, ";")
	if !hasQuery {
		return plain
	}
	var names []string
	for name, value := range weburl.Params(url) {
		if value != "" {
			names = append(names, name+"=")
		}
	}
	return plain + "?" + strings.Join(names, "&")
}

// history is what the requests for one URL show, in order of time.
type history struct {
	url       string
	last      byte
	counts    map[byte]int
	referrers map[string]int
}

func (h *history) finding() (f Finding, ok bool) {
	f = Finding{URL: h.url, requests: h.counts[h.last]}
	switch times := report.Count(f.requests, "time(s)"); h.last {
	case answered:
		f.Check, f.Detail = VisitedOrphan, "was visited "+times+", and no link leads to it"
	case missed:
		f.Check, f.Detail = VisitedDead, "was asked for "+times+" and not found"
		from := slices.SortedFunc(maps.Keys(h.referrers), func(a, b string) int { return cmp.Or(h.referrers[b]-h.referrers[a], cmp.Compare(a, b)) })
		if len(from) > 0 {
			f.Referrer = from[0]
			f.Detail += "; visitors came from " + strings.Join(from[:min(len(from), 3)], " and ")
		}
	}
	return f, f.Check != ""
}

func (f *finder) findings(t *Traffic) (all []Finding, _ error) {
	h := history{counts: map[byte]int{}, referrers: map[string]int{}}
	keepMost := func(past int) {
		if len(all) > past {
			slices.SortStableFunc(all, func(a, b Finding) int { return b.requests - a.requests })
			all = all[:mostFindings]
		}
	}
	endURL := func() {
		if finding, ok := h.finding(); ok {
			all = append(all, finding)
		}
		keepMost(2 * mostFindings)
		clear(h.counts)
		clear(h.referrers)
	}
	err := f.sorted.Each(func(url, value []byte) error {
		if string(url) != h.url {
			endURL()
			h.url = string(url)
		}
		const timeSize = 11
		h.last = value[timeSize]
		h.counts[h.last]++
		if from := string(value[timeSize+1:]); from != "" && (h.referrers[from] > 0 || len(h.referrers) < mostReferrers) {
			h.referrers[from]++
		}
		return nil
	})
	endURL()
	keepMost(mostFindings)
	if err != nil || !t.SpansAWeek() {
		return all, err
	}
	err = f.site.result.Each(func(e *result.Entry) error {
		if page := f.site.urls[maphash.String(seed, e.URL)]; page != nil && !page.visited && e.InSitemap() {
			all = append(all, Finding{Check: NeverVisited, URL: strings.Clone(e.URL), Detail: "nobody asked for it " + t.Period()})
		}
		return nil
	})
	return all, err
}
